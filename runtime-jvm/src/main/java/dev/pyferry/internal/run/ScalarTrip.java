package dev.pyferry.internal.run;

import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.Slice;
import dev.pyferry.internal.memory.Payload;
import dev.pyferry.internal.plan.Plan;
import dev.pyferry.internal.pool.Dialogue;
import dev.pyferry.internal.pool.Trip;
import dev.pyferry.internal.pool.Work;
import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.protocol.FrameType;
import dev.pyferry.internal.protocol.ProtocolException;
import dev.pyferry.internal.protocol.WorkerError;
import dev.pyferry.internal.scheduler.Job;
import dev.pyferry.internal.transport.Lease;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Some rows of a scalar function, on their way to a worker and back. Batches and single calls share it. */
abstract class ScalarTrip implements Trip {
    final Job job;

    /** The answers so far, in the order of the job's rows. */
    final List<Answer> answers = new ArrayList<>(1);

    /** The shared memory that lies under the answers. */
    final List<Lease> leases = new ArrayList<>(0);

    private final Plan plan;
    private final Meter meter;
    private final boolean borrows;
    private int answered;

    /** @param borrows whether the answers may stay in shared memory until the leases are closed */
    ScalarTrip(Plan plan, Job job, long queuedAt, boolean borrows) {
        this.plan = plan;
        this.job = job;
        this.borrows = borrows && plan.codec().borrows();
        meter = new Meter(plan, queuedAt);
    }

    /** Hands some of the job's rows their answers, and takes over the leases. */
    abstract void deliver(int from, int to);

    Frame stage(List<Column> columns, int from, Function<Payload, Lease> link) {
        Lease input = meter.stage(() -> plan.encode(Slice.of(columns, from, job.rows()), job.rows()), link);
        return new Frame.Data(job.call(), job.rows(), input.body(), true);
    }

    @Override
    public void result(Frame.Result result, Lease body) {
        if (borrows) {
            leases.add(body);
        }
        try (Lease unused = borrows ? null : body) {
            count(result.rows());
            List<Column> runs =
                    borrows ? meter.borrow(result, body.bytes()) : List.of(meter.decode(result, body.bytes(), false));
            runs.forEach(run -> answers.add(new Answer.Values(run)));
        }
    }

    @Override
    public void failure(int rows, WorkerError error) {
        count(rows);
        Answer.Failed failed = Answer.Failed.of(plan.label(), error, rows);
        Dialogue dialogue = ((Work) job.input()).dialogue();
        answers.add(
                dialogue == null
                        ? failed
                        : new Answer.Failed(
                                failed.rows(),
                                row -> dialogue.explain(failed.error().apply(row), error)));
        plan.counters().failed(plan.isolate() ? rows : 1);
    }

    private void count(int more) {
        if (more > job.rows() - answered) {
            throw new ProtocolException("it answered more than the " + job.rows() + " rows that it was sent");
        }
        answered += more;
    }

    @Override
    public int answered() {
        return answered;
    }

    @Override
    public int ended(FrameType reason) {
        return answered;
    }

    @Override
    public long pythonNanos() {
        return meter.pythonNanos();
    }

    @Override
    public void complete(int from, int to, long workerNanos) {
        meter.publish(to - from, workerNanos);
        deliver(from, to);
    }
}
