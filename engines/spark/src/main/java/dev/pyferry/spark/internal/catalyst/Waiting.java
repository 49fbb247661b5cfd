package dev.pyferry.spark.internal.catalyst;

import java.util.function.Supplier;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskInterruptListener;
import org.jspecify.annotations.Nullable;

/**
 * Wakes a killed task that is waiting for Python. Spark itself interrupts a task only if its job asks for that, since
 * some file systems take an interrupt badly. So this interrupts only the library, never the reading of its input.
 */
final class Waiting {
    private final TaskContext task;
    private @Nullable Thread waiter;
    private boolean interrupted;

    Waiting(TaskContext task) {
        this.task = task;
        task.addTaskInterruptListener((TaskInterruptListener) (context, reason) -> interrupt());
    }

    /** Runs a call of the library, which is interrupted if the task is killed. */
    <T> T forPython(Supplier<T> work) {
        return run(work, Thread.currentThread(), null);
    }

    /** Runs Spark's own code from inside {@link #forPython}, with no interrupt until it returns. */
    <T> T forSpark(Supplier<T> work) {
        return run(work, null, Thread.currentThread());
    }

    private <T> T run(Supplier<T> work, @Nullable Thread during, @Nullable Thread after) {
        try {
            become(during);
            return work.get();
        } finally {
            become(after);
        }
    }

    /**
     * Sets the thread that a kill interrupts. If the task has been killed already, this throws Spark's exception for
     * that, which replaces any exception that the interrupt has caused.
     */
    private synchronized void become(@Nullable Thread next) {
        waiter = null;
        if (interrupted) {
            Thread.interrupted();
        }
        task.killTaskIfInterrupted();
        waiter = next;
    }

    private synchronized void interrupt() {
        if (waiter != null) {
            interrupted = true;
            waiter.interrupt();
        }
    }
}
