package dev.pyferry.internal.pool;

import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.protocol.FrameType;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds one worker to its times: cancels the calls that nobody waits for, and kills the worker if it overstays. Only
 * the supervisor's thread uses it. Each step is decided under the pool's lock, and carried out after it.
 */
final class Deadlines {
    private static final Logger LOG = LoggerFactory.getLogger(Deadlines.class);

    private final Worker worker;
    private final WorkerProcess process;
    private final Dispatcher dispatcher;
    private final Settings settings;
    private final long grace;

    Deadlines(Worker worker, Dispatcher dispatcher, Settings settings) {
        this.worker = worker;
        this.dispatcher = dispatcher;
        this.settings = settings;
        process = worker.process;
        grace = settings.grace().toNanos();
    }

    void tick(long now) {
        List<Call> sent;
        long started;
        synchronized (dispatcher) {
            sent = worker.sent();
            started = sent.isEmpty() ? now : worker.startOf(sent.get(0));
        }
        // No answer can come over a closed link, so whatever still runs only delays the exit.
        boolean deaf = worker.link.closed().isDone();
        for (Call call : sent) {
            if (call instanceof Call.Work work && (work.job.isAbandoned(now) || deaf)) {
                cancel(work, now);
            }
        }
        boolean suspended = process.staysSuspended(now, started, grace);
        Runnable step;
        synchronized (dispatcher) {
            step = overdue(now, suspended);
        }
        if (step != null) {
            step.run();
        }
    }

    private void cancel(Call.Work call, long now) {
        synchronized (dispatcher) {
            if (call.cancelled || !worker.owes(call)) {
                return;
            }
            call.cancelled = true;
            call.cancelledAt = now;
        }
        // The worker reads no frames while it runs a function, so the news also goes by a way that interrupts it.
        process.interrupt(call.id);
        worker.link.queue(new Frame.Signal(FrameType.CANCEL, call.id));
        worker.link.flush();
    }

    private @Nullable Runnable overdue(long now, boolean suspended) {
        if (worker.state == Worker.State.STOPPING) {
            return now - worker.stoppedAt > grace ? this::killIfLingering : null;
        }
        Call call = worker.first();
        if (call == null) {
            return null;
        }
        long running = now - worker.startOf(call);
        if (suspended) {
            return kill(WorkerProcess.SUSPENDED);
        }
        if (!(call instanceof Call.Work work)) {
            return running > settings.startTimeout().toNanos()
                    ? kill("it took longer than the start timeout of "
                            + settings.startTimeout().toMillis() + " ms")
                    : null;
        }
        if (work.cancelled && Math.min(running, now - work.cancelledAt) > grace) {
            return kill("a cancelled call of " + work.job.description().function() + " did not stop within "
                    + settings.grace().toMillis() + " ms");
        }
        if (!work.reportedStuck
                && !work.job.description().hasDeadline()
                && running > settings.stuckAfter().toNanos()) {
            work.reportedStuck = true;
            return () -> LOG.warn(
                    "Worker {} has been {} for {} ms, and the call has no timeout.\n{}",
                    process.pid(),
                    work.activity(),
                    running / 1_000_000,
                    process.probeStack());
        }
        return null;
    }

    /** One that is dying already has a cause of its own, which the report must not hide. */
    private void killIfLingering() {
        if (!process.isExiting()) {
            process.kill("it did not exit when its connection ended");
        }
    }

    /** The worker stops taking calls at once: it may yet answer before the signal, and would then look free. */
    private Runnable kill(String because) {
        process.explain(because);
        worker.stop();
        return () -> process.kill(because);
    }
}
