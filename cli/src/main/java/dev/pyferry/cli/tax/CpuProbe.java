package dev.pyferry.cli.tax;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * Finds out whether other programs compete for the processor. A rung needs two cores, one for Java and one for Python.
 * So, while the workers are idle, the probe keeps two threads spinning and asks how much CPU time this process got.
 *
 * <p>Unlike the load average, this works on Windows, covers only the time of the run, and notices a container's CPU
 * quota. It counts the time of the whole process, so that the JVM's own compiler is not mistaken for a competitor.
 */
final class CpuProbe {
    /** Windows counts CPU time in ticks of 16 ms, so a sample has to be much longer than that. */
    private static final long SAMPLE_NANOS = 100_000_000;

    private final OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    private final int cores = Math.min(2, system.getAvailableProcessors());
    private long wantedNanos;
    private long receivedNanos;

    void sample() {
        long cpuBefore = system.getProcessCpuTime();
        long start = System.nanoTime();
        Runnable spin = () -> {
            while (System.nanoTime() - start < SAMPLE_NANOS) {
                // Asking for the time is all the work that is needed.
            }
        };
        CompletableFuture.allOf(IntStream.range(0, cores)
                        .mapToObj(core -> CompletableFuture.runAsync(spin, task -> new Thread(task).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
        wantedNanos += cores * (System.nanoTime() - start);
        receivedNanos += system.getProcessCpuTime() - cpuBefore;
    }

    /** The part of the CPU time that all samples asked for and received, from 0 to 1. */
    double share() {
        return Math.min(1, (double) receivedNanos / (double) wantedNanos);
    }
}
