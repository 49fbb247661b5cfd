package dev.pyferry.internal.eval;

import dev.pyferry.PyFerryException;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.Slice;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.memory.Payload;
import dev.pyferry.internal.pool.Job;
import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.protocol.FrameType;
import dev.pyferry.internal.protocol.ProtocolException;
import dev.pyferry.internal.transport.Lease;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Some rows of a scalar function, on their way to a worker and back. It encodes them, collects the answers, and keeps
 * the accounts. Batches and single calls differ only in what they do with the answers. One thread at a time works on a
 * piece, and the pool's lock orders the hand-overs.
 */
abstract class Piece implements Job {
    final Plan plan;
    final List<Column> columns;
    final int from;
    final int rows;
    /** In order. Once the piece has ended they cover all its rows. */
    final List<Answer> answers = new ArrayList<>(1);

    private final Pace pace;
    private final Meter meter;
    private final List<Lease> leases = new ArrayList<>(1);
    private int answered;

    Piece(Plan plan, Pace pace, List<Column> columns, int from, int rows, long queuedAt) {
        this.plan = plan;
        this.pace = pace;
        this.columns = columns;
        this.from = from;
        this.rows = rows;
        meter = new Meter(plan, queuedAt);
    }

    /** Called once all rows have their answers. */
    abstract void ended();

    /** Asked only for a pure function whose worker died. Returns false if this was already the second try. */
    abstract boolean retry(Bytes input);

    /** Whether the answers may stay in shared memory until {@link #release}. */
    abstract boolean borrowsAnswers();

    Payload encode() {
        return plan.encode(Slice.of(columns, from, rows), rows);
    }

    @Override
    public Lease stage(Function<Payload, Lease> link) {
        return meter.stage(this::encode, link);
    }

    @Override
    public Frame frame(long call, @Nullable Lease input) {
        return new Frame.Data(call, rows, Objects.requireNonNull(input).body(), true);
    }

    @Override
    public void result(Frame.Result result, Lease body) {
        boolean borrowed = plan.codec().borrows() && borrowsAnswers();
        leases.add(body);
        count(result.rows());
        answers.add(new Answer.Values(meter.decode(result, body.bytes(), borrowed)));
        answered += result.rows();
        if (!borrowed) {
            release();
        }
        pace.measured(rows, meter.pythonNanos());
    }

    @Override
    public void failure(Frame.Failure failure) {
        count(failure.rows());
        String function = plan.label();
        answers.add(new Answer.Failed(
                failure.rows(), firstRow -> Failures.ofRows(function, failure.error(), firstRow, failure.rows())));
        answered += failure.rows();
        plan.counters().failed(plan.isolate() ? failure.rows() : 1);
    }

    private void count(int more) {
        if (more > rows - answered) {
            throw new ProtocolException("it answered more than the " + rows + " rows that it was sent");
        }
    }

    @Override
    public boolean isAnswered() {
        return answered == rows;
    }

    @Override
    public void finished(long workerNanos, FrameType reason) {
        end(workerNanos, Failures::cancelled);
    }

    @Override
    public void lost(Supplier<PyFerryException> cause, @Nullable Bytes input) {
        if (input != null && plan.isPure() && !isAbandoned(System.nanoTime()) && retry(input)) {
            release();
            return;
        }
        plan.counters().failed(plan.isolate() ? rows - answered : 1);
        end(0, cause);
    }

    private void end(long workerNanos, Supplier<PyFerryException> forTheRest) {
        if (answered < rows) {
            answers.add(new Answer.Failed(rows - answered, firstRow -> forTheRest.get()));
        }
        meter.publish(rows, workerNanos);
        ended();
    }

    /** Lets go of the shared memory under the answers. */
    void release() {
        leases.forEach(Lease::close);
        leases.clear();
    }
}
