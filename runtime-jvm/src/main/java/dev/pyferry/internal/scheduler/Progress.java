package dev.pyferry.internal.scheduler;

import java.util.List;

/**
 * What a worker's journal says. It can be read while the worker hangs, and after it has died.
 *
 * @param begun the id of the latest call that the worker began. Those with a higher id have not run.
 * @param call the journaled job that the entries are of
 * @param entries one for each row that has finished: its result or error, or no bytes if the function is pure
 */
public record Progress(long begun, long call, List<byte[]> entries) {}
