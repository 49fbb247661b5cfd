package dev.pyferry.internal.scheduler;

import dev.pyferry.PyFerryException;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A call that stays open on one worker over several jobs, such as a generator that waits for its next batch. It has
 * that worker to itself until it is done, so no other call can crash it, hold it up, or run inside its Python context.
 * An async generator is the exception: it lives on the worker's event loop, beside any number of other calls.
 */
public final class Stream {
    final JobSource source;

    @Nullable
    Worker worker;

    long call;

    /**
     * Whether it has ever waited for its caller between two steps. From then on, the caller decides how long it keeps
     * its worker.
     */
    boolean hasRested;

    /** When its latest step ended. */
    long restedAt;

    /** Why its worker is gone. The next step fails with it. */
    @Nullable
    Supplier<PyFerryException> loss;

    public Stream(JobSource source) {
        this.source = source;
    }

    boolean isGenerator() {
        return source.kind == JobSource.Kind.GENERATOR;
    }

    /** Whether the job is a step of this call. A job that was taken back from its worker no longer is. */
    boolean has(Job job) {
        return job.worker.equals(worker) && job.call() == call;
    }

    /** Binds it to the worker and the id of the job that opens it. */
    void open(Job job) {
        worker = job.worker;
        call = job.call();
        source.streams++;
        if (isGenerator()) {
            generatorsOn(job.worker).add(this);
        } else {
            job.worker.stream = this;
        }
    }

    private Set<Stream> generatorsOn(Worker host) {
        return source.traits.awaits() ? host.asyncGenerators : host.syncGenerators;
    }

    void leaveWorker() {
        if (worker != null) {
            if (!generatorsOn(worker).remove(this)) {
                worker.stream = null;
            }
            worker = null;
            source.streams--;
        }
    }

    /** The step that its worker has not ended yet. */
    @Nullable
    Job step() {
        return source.jobs.stream().filter(this::has).findFirst().orElse(null);
    }
}
