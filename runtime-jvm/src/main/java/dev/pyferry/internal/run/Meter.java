package dev.pyferry.internal.run;

import dev.pyferry.internal.codec.LargeValues;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.memory.Payload;
import dev.pyferry.internal.metrics.Counters;
import dev.pyferry.internal.plan.Plan;
import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.transport.Lease;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** Encodes one job's input and decodes its results, and records their times and sizes for the statistics. */
final class Meter {

    private final Plan plan;
    private final long queuedAt;
    private final Counters.Cost cost = new Counters.Cost();

    Meter(Plan plan, long queuedAt) {
        this.plan = plan;
        this.queuedAt = queuedAt;
    }

    Lease stage(Supplier<Payload> encode, Function<Payload, Lease> link) {
        long start = System.nanoTime();
        Payload payload = encode.get();
        Lease lease = link.apply(payload);
        cost.bytesSent += payload.size();
        cost.queue += start - queuedAt;
        cost.javaEncode += System.nanoTime() - start;
        return lease;
    }

    /** Decodes a result. With {@code borrow}, the column may point into the body. Otherwise it is on the heap. */
    Column decode(Frame.Result result, Bytes body, boolean borrow) {
        long start = System.nanoTime();
        Column column = plan.codec()
                .decode(borrow || !plan.codec().borrows() ? body : body.onHeap(), plan.result(), result.rows());
        count(result, body, start);
        return column;
    }

    /** Decodes a result as one or more runs of rows, which may point into the body. */
    List<Column> borrow(Frame.Result result, Bytes body) {
        long start = System.nanoTime();
        List<Column> views = LargeValues.read(plan.codec(), body, plan.result(), result.rows());
        if (views == null) {
            return List.of(decode(result, body, true));
        }
        count(result, body, start);
        return views;
    }

    private void count(Frame.Result result, Bytes body, long start) {
        cost.javaDecode += System.nanoTime() - start;
        Frame.Times times = result.times();
        cost.bytesReceived += body.size();
        cost.pythonDecode += times.decode();
        cost.function += times.function();
        cost.pythonEncode += times.encode();
    }

    long pythonNanos() {
        return cost.pythonDecode + cost.function + cost.pythonEncode;
    }

    void publish(int rows, long workerNanos) {
        cost.transfer += Math.max(0, workerNanos - pythonNanos() - cost.javaDecode);
        plan.counters().add(rows, cost);
    }
}
