package dev.pyferry.internal.metrics;

import dev.pyferry.FunctionStatistics;
import java.time.Duration;
import java.util.List;

/** The running totals of one function or one {@code Tally}. They are updated once per job, not per row. */
public final class Counters {
    /** The bytes and nanoseconds of one job, or a sum of them. */
    public static final class Cost {
        public long bytesSent;
        public long bytesReceived;
        public long queue;
        public long javaEncode;
        public long transfer;
        public long pythonDecode;
        public long function;
        public long pythonEncode;
        public long javaDecode;
    }

    private final Cost total = new Cost();
    private long rows;
    private long batches;
    private long errors;

    /** Whatever is added to these counters is added to each share as well. */
    private final List<Counters> shares;

    public Counters() {
        this(List.of());
    }

    private Counters(List<Counters> shares) {
        this.shares = shares;
    }

    /** Returns counters that pass every addition on to both {@code this} and {@code others}. */
    public Counters and(Counters others) {
        return new Counters(List.of(this, others));
    }

    public synchronized void add(int jobRows, Cost cost) {
        for (int i = 0; i < shares.size(); i++) {
            shares.get(i).add(jobRows, cost);
        }
        rows += jobRows;
        batches++;
        total.bytesSent += cost.bytesSent;
        total.bytesReceived += cost.bytesReceived;
        total.queue += cost.queue;
        total.javaEncode += cost.javaEncode;
        total.transfer += cost.transfer;
        total.pythonDecode += cost.pythonDecode;
        total.function += cost.function;
        total.pythonEncode += cost.pythonEncode;
        total.javaDecode += cost.javaDecode;
    }

    public synchronized void failed(int count) {
        shares.forEach(share -> share.failed(count));
        errors += count;
    }

    public synchronized FunctionStatistics snapshot() {
        return new FunctionStatistics(
                rows,
                batches,
                errors,
                total.bytesSent,
                total.bytesReceived,
                Duration.ofNanos(total.queue),
                Duration.ofNanos(total.javaEncode),
                Duration.ofNanos(total.transfer),
                Duration.ofNanos(total.pythonDecode),
                Duration.ofNanos(total.function),
                Duration.ofNanos(total.pythonEncode),
                Duration.ofNanos(total.javaDecode));
    }
}
