package dev.pyferry.cli.tax;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.IntStream;

/** A logarithmic axis, from one power of ten to another. */
record Scale(int low, int high) {
    /** Returns a scale that starts well below the least value, so that every bar has some length. */
    static Scale around(DoubleSummaryStatistics values) {
        return new Scale(
                (int) Math.floor(Math.log10(values.getMin() / 1.5)), (int) Math.ceil(Math.log10(values.getMax())));
    }

    /** Tells where a value lies on the axis, from 0 to 1. */
    double place(double value) {
        return (Math.log10(value) - low) / decades();
    }

    int decades() {
        return high - low;
    }

    List<Double> ticks() {
        return IntStream.rangeClosed(low, high)
                .mapToObj(power -> Math.pow(10, power))
                .toList();
    }
}
