package dev.pyferry.internal.pool;

import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.memory.Payload;
import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.protocol.FrameType;
import dev.pyferry.internal.protocol.WorkerError;
import dev.pyferry.internal.transport.DirectReader;
import dev.pyferry.internal.transport.Lease;
import java.util.function.Function;

/** The data of one job, on its way to a worker and back. One thread at a time works on a trip. */
public interface Trip {
    /** Encodes the input, if there is any, and returns the frame that starts the work: DATA, END or RESUME. */
    Frame stage(Function<Payload, Lease> link);

    /**
     * Takes one RESULT, and the ownership of its body's lease. Throws a ProtocolException if the result cannot be
     * right.
     */
    void result(Frame.Result result, Lease body);

    void failure(int rows, WorkerError error);

    /** How many of the job's rows have their answers. */
    int answered();

    /**
     * Returns how many of the caller's rows Python got through, for the pace.
     *
     * @param reason DONE if the call has ended, or the CREDIT or PAUSE with which a stream came to rest
     */
    int ended(FrameType reason);

    long pythonNanos();

    /**
     * Tells that some rows may be sent again, so the trip must copy what it needs of the input. The input is valid only
     * during this method.
     */
    void keep(Bytes input);

    /** Hands these rows their answers, and frees the rest. The range is empty if the job was lost. */
    void complete(int from, int to, long workerNanos);

    /** Whether the current thread is the job's only caller, and will block for a moment until it ends. */
    default boolean isLone() {
        return false;
    }

    /** Tells a lone caller that it has to read the reply itself. */
    default void readBy(DirectReader reader) {}
}
