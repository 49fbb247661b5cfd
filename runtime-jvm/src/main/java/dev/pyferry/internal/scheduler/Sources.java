package dev.pyferry.internal.scheduler;

import dev.pyferry.PyFerryException;
import dev.pyferry.internal.scheduler.JobSource.Kind;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Keeps the books on each {@link JobSource}. A source is <em>active</em> from its first waiting row until its last job
 * has ended. For that long it keeps its plan loaded, and counts as one of the callers who share the workers.
 */
final class Sources {
    private final State state;
    private final Catalog catalog;
    private final Fleet fleet;
    private final Placement placement;

    Sources(State state, Catalog catalog, Fleet fleet, Placement placement) {
        this.state = state;
        this.catalog = catalog;
        this.fleet = fleet;
        this.placement = placement;
    }

    /** @param rests whether the job was a step whose stream stays open on the worker */
    void remove(Job job, boolean rests) {
        Worker worker = job.worker;
        JobSource source = job.source;
        (job.awaits() ? worker.awaiting : worker.running).remove(job);
        source.jobs.remove(job);
        job.callbacks.clear();
        worker.changedAt = job.awaits() && !worker.isIdle() ? worker.changedAt : state.now;
        if (source.kind.isStream() || (source.kind == Kind.BATCHES && !source.hasRowsUpTo(job.owed.order()))) {
            source.turnAt = state.now;
        }
        Stream stream = job.owed.stream();
        if (stream != null && rests) {
            stream.hasRested = true;
            stream.restedAt = state.now;
        } else if (stream != null && stream.has(job)) {
            stream.leaveWorker();
        }
        deactivate(source);
    }

    /** A source with rows under way uses its plan, so closing a proxy does not cut short the calls already made. */
    void activate(JobSource source) {
        if (!source.active) {
            source.active = true;
            source.used().users += source.usesPlan ? 0 : 1;
            if (source.home != null) {
                source.home.sources.add(source);
            }
            source.usesPlan = true;
            // A timeout counts from the later of submission and turnAt, so a time long past makes it count from
            // submission.
            source.turnAt = state.now - Long.MAX_VALUE / 2;
            placement.callers += source.takesShare() ? 1 : 0;
        }
    }

    void deactivate(JobSource source) {
        if (source.active && source.spans.isEmpty() && source.jobs.isEmpty() && source.streams == 0) {
            source.active = false;
            if (source.within != null) {
                source.within.nested.remove(source);
                source.within = null;
            }
            if (source.home != null) {
                source.home.sources.remove(source);
            }
            placement.callers -= source.takesShare() ? 1 : 0;
        }
        if (source.usesPlan && !source.active && (source.kind == Kind.CALLS || source.ended)) {
            source.usesPlan = false;
            catalog.release(source.used());
        }
    }

    /** Fails the work that would wait for ever, because no worker can run it and none will start. */
    void refuseIfHopeless() {
        PyFerryException failure = fleet.startFailure;
        if (failure != null && fleet.isHopeless()) {
            Supplier<PyFerryException> cause = () -> new PyFerryException(
                    "No worker is running, and none will start. " + failure.problem(),
                    failure.remedy().orElse(null),
                    failure);
            refuseAll(
                    source -> source.home == null
                            && (source.kind != Kind.STREAMS || source.streams == 0)
                            && state.workers.stream().noneMatch(worker -> mayServe(worker, source)),
                    cause);
            if (state.serving().stream().allMatch(Worker::isKept)) {
                catalog.abortAll(cause.get());
            }
            if (state.preloads) {
                catalog.abortLoads(cause.get());
            }
        }
    }

    private boolean mayServe(Worker worker, JobSource source) {
        return !worker.isKept()
                && (placement.canRun(worker, source)
                        || (worker.state == Worker.State.SERVING
                                && source.version == null
                                && !Templates.cameBefore(worker, source.plan)));
    }

    void refuseAll(Predicate<JobSource> which, Supplier<PyFerryException> cause) {
        placement.waiting().stream().filter(which).forEach(source -> refuse(source, cause));
    }

    void refuse(JobSource source, Supplier<PyFerryException> cause) {
        while (!source.spans.isEmpty()) {
            Span span = source.take(Integer.MAX_VALUE);
            state.emit(new Action.Fail(span.input(), span.from(), span.to(), cause, false));
        }
        placement.remove(source);
        deactivate(source);
    }
}
