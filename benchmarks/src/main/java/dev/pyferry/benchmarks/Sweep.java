package dev.pyferry.benchmarks;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A case of {@code bench --wide}, measured at each size.
 *
 * @param thousand null if the case itself has no more rows than that
 * @param tenfoldRate pyferry's rows per second over ten times the case's rows
 */
record Sweep(Speed one, @Nullable Speed thousand, Speed full, double tenfoldRate) {
    /** How many times faster than PySpark every case should be. */
    static final double GOAL = 2;

    /** Linear growth, and a fifth more for the noise between two measurements. */
    static final double MOST_GROWTH = 12;

    static Sweep measure(Comparison comparison, Workload workload, Schedule schedule) throws IOException {
        int rows = workload.job().rows();
        // The small sizes come first, so that the peer's trial at full size finds its imports done.
        Speed one = comparison.small(workload.withRows(1), schedule.brief());
        Speed thousand = rows > 1000 ? comparison.small(workload.withRows(1000), schedule.brief()) : null;
        Speed full = comparison.run(workload, schedule);
        return new Sweep(one, thousand, full, comparison.alone(workload.withRows(10 * rows), schedule));
    }

    /** How many times longer ten times the rows take. */
    double growth() {
        return 10 * full.ours() / tenfoldRate;
    }

    boolean isLinear() {
        return growth() <= MOST_GROWTH;
    }
}
