package dev.pyferry.benchmarks;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row of a report.
 *
 * @param target how many times faster than the peer pyferry must be, if anything is asked
 */
public record Workload(
        String name,
        Style style,
        Job job,
        Peer peer,
        @Nullable Double target) {
    /** How the function is called. */
    public enum Style {
        ARROW,
        TYPED,
        /** A blocking call of a bound method for each row. */
        CALLS,
        RUN,
        SQL,
        SPARK,
        BLOCKING_CALLS,
        /** Blocking calls while other processes keep every core busy. */
        BUSY_CALLS,
        /** Asynchronous calls of a function that is marked pure. */
        PURE_CALLS,
        /** Asynchronous calls of a function that is not. */
        IMPURE_CALLS,
        BULK_CALL,
        ONE_CALLER,
        MANY_CALLERS,
        /** Blocking calls while a bulk call runs on the same pool. */
        MIXED,
        COLD_START;

        boolean isLatency() {
            return hasSocketFloor() || this == MIXED || this == COLD_START;
        }

        boolean hasSocketFloor() {
            return this == BLOCKING_CALLS || this == BUSY_CALLS;
        }
    }

    /** What pyferry is measured beside. */
    public enum Peer {
        NONE,
        PYSPARK,
        PY4J,
        JEP,
        DUCKDB,
        /** The fastest of several gRPC and FastAPI servers, which call the function once for each request. */
        SIDECARS,
        /** The same, with code of their own that joins the waiting requests into one call. */
        BATCHING_SIDECARS,
        /** pyferry itself, with nothing else to do. */
        IDLE_POOL
    }

    static final List<Workload> ALL = List.of(
            stream("row-int", Job.CUBE, 4),
            stream("row-string", Job.SHOUT, 4),
            stream("row-struct", Job.REVIEW, 4),
            stream("row-nulls", Job.PREFIX, 4),
            stream("row-unicode", Job.SHOUT_UNICODE, 4),
            stream("row-repeats", Job.HOST, 20),
            stream("pickle-int", Job.CUBE.pickled(), 3),
            stream("pickle-string", Job.SHOUT.pickled(), 3),
            stream("pickle-struct", Job.REVIEW.pickled(), 3),
            stream("pandas-numeric", Job.CELSIUS, 20),
            stream("pandas-string", Job.SHOUT_SERIES, 10),
            stream("arrow-echo", Job.ECHO, 50),
            stream("grouped-map", Job.RANK, 6),
            stream("grouped-agg", Job.MEDIAN, 6),
            new Workload("call-latency", Style.BLOCKING_CALLS, Job.CUBE.withRows(5_000), Peer.PY4J, 2.5),
            new Workload("call-latency-busy", Style.BUSY_CALLS, Job.CUBE.withRows(5_000), Peer.PY4J, 1.0),
            new Workload("call-throughput", Style.PURE_CALLS, Job.CUBE.withRows(1_000_000), Peer.JEP, 4.0),
            new Workload("call-throughput-impure", Style.IMPURE_CALLS, Job.CUBE.withRows(1_000_000), Peer.JEP, 1.5),
            new Workload("typed-bulk", Style.BULK_CALL, Job.CUBE.withRows(1_000_000), Peer.JEP, 2.0),
            new Workload("service-model", Style.MANY_CALLERS, Job.SCORE, Peer.SIDECARS, 15.0),
            new Workload("service-model-batched", Style.MANY_CALLERS, Job.SCORE, Peer.BATCHING_SIDECARS, null),
            new Workload("service-model-single", Style.ONE_CALLER, Job.SCORE, Peer.SIDECARS, null),
            new Workload("service-cheap", Style.MANY_CALLERS, Job.SHOUT.withRows(5_000), Peer.SIDECARS, 25.0),
            new Workload("service-cheap-single", Style.ONE_CALLER, Job.SHOUT.withRows(5_000), Peer.SIDECARS, 12.0),
            new Workload("service-mixed", Style.MIXED, Job.EMBED, Peer.IDLE_POOL, null),
            new Workload("first-result", Style.COLD_START, Job.CUBE.withRows(1), Peer.PYSPARK, 15.0),
            new Workload("spark-row", Style.SPARK, Job.CUBE, Peer.PYSPARK, 3.0),
            new Workload("spark-pandas", Style.SPARK, Job.CELSIUS, Peer.PYSPARK, 4.0),
            new Workload("spark-grouped", Style.SPARK, Job.RANK.withRows(1_000_000), Peer.PYSPARK, 4.0),
            new Workload("sql-row", Style.SQL, Job.INCREMENT, Peer.DUCKDB, 1.5),
            new Workload("sql-arrow", Style.SQL, Job.INCREMENT_ARRAY, Peer.DUCKDB, 0.6),
            new Workload("sql-costly", Style.SQL, Job.REMAINDERS, Peer.DUCKDB, 1.8),
            new Workload("sql-filtered", Style.SQL, Job.INCREMENT.filtered().withRows(12_000_000), Peer.DUCKDB, 0.25));

    static Workload named(String name) {
        return ALL.stream().filter(each -> each.name.equals(name)).findFirst().orElseThrow();
    }

    private static Workload stream(String name, Job job, double target) {
        return new Workload(name, Style.ARROW, job, Peer.PYSPARK, target);
    }

    Workload withRows(int rows) {
        return new Workload(name, style, job.withRows(rows), peer, target);
    }

    Workload scaled(double scale) {
        return withRows((int) Math.ceil(job.rows() * scale));
    }

    Workload withoutPeer() {
        return new Workload(name, style, job, Peer.NONE, target);
    }
}
