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
        RUN,
        SQL,
        SPARK,
        BLOCKING_CALLS,
        ASYNCHRONOUS_CALLS,
        BULK_CALL,
        COLD_START;

        boolean isLatency() {
            return this == BLOCKING_CALLS || this == COLD_START;
        }
    }

    /** What pyferry is measured beside. */
    public enum Peer {
        NONE,
        PYSPARK,
        PY4J,
        JEP,
        DUCKDB
    }

    static final List<Workload> ALL = List.of(
            stream("row-int", Job.CUBE, 4),
            stream("row-string", Job.SHOUT, 4),
            stream("row-struct", Job.REVIEW, 4),
            stream("pickle-int", Job.CUBE.pickled(), 3),
            stream("pickle-string", Job.SHOUT.pickled(), 3),
            stream("pickle-struct", Job.REVIEW.pickled(), 3),
            stream("pandas-numeric", Job.CELSIUS, 20),
            stream("pandas-string", Job.SHOUT_SERIES, 10),
            stream("arrow-echo", Job.ECHO, 50),
            stream("grouped-map", Job.RANK, 3),
            stream("grouped-agg", Job.MEDIAN, 6),
            new Workload("call-latency", Style.BLOCKING_CALLS, Job.CUBE.withRows(5_000), Peer.PY4J, 2.5),
            new Workload("call-throughput", Style.ASYNCHRONOUS_CALLS, Job.CUBE.withRows(1_000_000), Peer.JEP, 2.0),
            new Workload("typed-bulk", Style.BULK_CALL, Job.CUBE.withRows(1_000_000), Peer.JEP, 5.0),
            new Workload("first-result", Style.COLD_START, Job.CUBE.withRows(1), Peer.PYSPARK, 10.0),
            new Workload("spark-row", Style.SPARK, Job.CUBE, Peer.PYSPARK, 2.0),
            new Workload("spark-pandas", Style.SPARK, Job.CELSIUS, Peer.PYSPARK, 2.0),
            new Workload("spark-grouped", Style.SPARK, Job.RANK.withRows(1_000_000), Peer.PYSPARK, 2.0),
            new Workload("sql-row", Style.SQL, Job.INCREMENT, Peer.DUCKDB, 1.0),
            new Workload("sql-arrow", Style.SQL, Job.INCREMENT_ARRAY, Peer.DUCKDB, 2.0),
            new Workload("sql-costly", Style.SQL, Job.REMAINDERS, Peer.DUCKDB, null),
            new Workload("sql-filtered", Style.SQL, Job.INCREMENT.filtered().withRows(12_000_000), Peer.DUCKDB, null));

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
