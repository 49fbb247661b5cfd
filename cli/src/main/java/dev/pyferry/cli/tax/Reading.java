package dev.pyferry.cli.tax;

import dev.pyferry.FunctionStatistics;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one row cost on one rung. The steps and {@link #other}, less {@link #overlap}, add up to its time.
 *
 * @param nanos the time by the caller's clock
 * @param low the time of the round that was next faster than this one
 * @param high the time of the round that was next slower
 * @param bytes the size of the bodies, there and back, or null if it is not known
 * @param trips the number of round trips, or null if it is not known
 * @param steps the nanoseconds of each step; empty unless the rung runs on pyferry
 */
record Reading(
        Label label,
        double nanos,
        double low,
        double high,
        @Nullable Double bytes,
        @Nullable Double trips,
        Map<Step, Double> steps) {
    /** Two runs of one rung often differ by a few percent, so a smaller ratio than this is not called a difference. */
    private static final double LEAST_RATIO = 1.1;

    /** Makes the reading of a single round. */
    Reading(Label label, double nanos, @Nullable Double bytes, @Nullable Double trips, Map<Step, Double> steps) {
        this(label, nanos, nanos, nanos, bytes, trips, steps);
    }

    static Reading between(Label label, double nanos, FunctionStatistics before, FunctionStatistics after) {
        double rows = (double) (after.rows() - before.rows());
        Map<Step, Double> steps = new EnumMap<>(Step.class);
        for (Step step : Step.values()) {
            steps.put(step, step.nanosBetween(before, after) / rows);
        }
        long bytes = after.bytesSent() - before.bytesSent() + after.bytesReceived() - before.bytesReceived();
        return new Reading(label, nanos, bytes / rows, (after.batches() - before.batches()) / rows, steps);
    }

    /** Picks the median of three or more rounds whole, because the medians of single steps would not add up. */
    static Reading median(List<Reading> rounds) {
        List<Reading> sorted = rounds.stream()
                .sorted(Comparator.comparingDouble(Reading::nanos))
                .toList();
        int middle = sorted.size() / 2;
        Reading median = sorted.get(middle);
        return new Reading(
                median.label,
                median.nanos,
                sorted.get(middle - 1).nanos,
                sorted.get(middle + 1).nanos,
                median.bytes,
                median.trips,
                median.steps);
    }

    String rung() {
        return label.name();
    }

    double rowsPerSecond() {
        return 1e9 / nanos;
    }

    /** Returns null for a rung that makes no trips, or does not tell of them. */
    @Nullable
    Long rowsPerTrip() {
        return trips == null || trips == 0 ? null : Math.round(1 / trips);
    }

    /** Whether this rung beat the other by more than the rounds of either varied. */
    boolean isClearlyFasterThan(Reading other) {
        return high < other.low && nanos * LEAST_RATIO <= other.nanos;
    }

    double step(Step step) {
        return steps.getOrDefault(step, 0.0);
    }

    /** The time that the steps do not cover. */
    double other() {
        return Math.max(0, nanos - sumOfSteps());
    }

    /** The time by which the steps exceed the clock, because Java and Python worked at once. */
    double overlap() {
        return Math.max(0, sumOfSteps() - nanos);
    }

    /** The nanoseconds of work outside the function. */
    double tax() {
        return work() - step(Step.FUNCTION);
    }

    /** Turns nanoseconds into a fraction of all the work for a row. */
    double share(double part) {
        return part / work();
    }

    private double work() {
        return Math.max(nanos, sumOfSteps());
    }

    private double sumOfSteps() {
        return steps.values().stream().mapToDouble(Double::doubleValue).sum();
    }
}
