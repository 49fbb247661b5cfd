package dev.pyferry.internal.scheduler;

import dev.pyferry.PyFerryException;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the scheduler asks its owner to do. Those for one worker must be done in the order in which they were given. */
public sealed interface Action {
    /** An action that touches a worker's connection or process. */
    sealed interface ToWorker extends Action {
        Worker worker();
    }

    /** Starts a worker's process. Answer with {@link Scheduler#connected} or {@link Scheduler#notStarted}. */
    record Start(Worker worker) implements Action {}

    /** Sends a request. Answer with {@link Scheduler#replied}. */
    record Tell(Worker worker, long call, Definition definition) implements ToWorker {}

    /** Sends a job. Answer with {@link Scheduler#finished} or {@link Scheduler#notSent}. */
    record Send(Worker worker, Job job) implements ToWorker {}

    /** Interrupts a job. A job with no rows was never sent: it stands for ending a stream that is between two steps. */
    record Cancel(Worker worker, Job job) implements ToWorker {}

    /** Sends the worker the answer to a callback, which {@link Scheduler#calledBack} was given. */
    record Answer(Worker worker, Object answer) implements ToWorker {}

    /** Forbids the worker to begin another row of any recallable job up to this one. */
    record Recall(Worker worker, long call) implements ToWorker {}

    /** Reads how far a worker has got. Answer with {@link Scheduler#read}. */
    record ReadJournal(Worker worker, long call) implements ToWorker {}

    /** Looks whether a worker that has been silent since then is suspended. If so, answer with {@link Scheduler#condemn}. */
    record Examine(Worker worker, long since) implements Action {}

    /** Logs the stack of a job that has no timeout. */
    record ReportStuck(Job job, long nanos) implements Action {}

    /** Closes the connection, which tells the worker to exit. */
    record Stop(Worker worker, @Nullable String reason) implements ToWorker {}

    /**
     * Kills a worker's process.
     *
     * @param ifLingering whether to spare a process that the kernel is already taking down
     */
    record Kill(Worker worker, String reason, boolean ifLingering) implements Action {}

    /** Hands these rows the answers that the job brought. It comes once for each job that the worker ended. */
    record Complete(Job job, int from, int to, long workerNanos) implements Action {}

    /** Gives rows the answers that were found in the journal of a worker which hangs or has died. */
    record Recover(Input input, int from, List<byte[]> entries) implements Action {}

    /**
     * Fails some rows.
     *
     * @param lost whether only a job with these rows was lost, so that the caller's other rows may go on
     */
    record Fail(Input input, int from, int to, Supplier<PyFerryException> cause, boolean lost) implements Action {}

    /**
     * Ends a wait for a definition, for a version of the code to take over, or for a worker to be ready.
     *
     * @param everywhere false when only the first worker has the definition
     */
    record Settle(
            Object subject, boolean everywhere, @Nullable PyFerryException failure) implements Action {}

    record Warn(String message) implements Action {}
}
