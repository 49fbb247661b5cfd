package dev.pyferry.cli.tax;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Numbers and tables as people read them, for the terminal and the page alike. */
final class Figures {
    static final String NOT_MEASURED = "-";

    private Figures() {}

    static String count(double value) {
        return inUnits(value, "", " k", " M", " G");
    }

    static String time(double nanos) {
        return inUnits(nanos, " ns", " µs", " ms", " s");
    }

    /** Writes a rate in words, such as "8.57 million rows a second". */
    static String rate(double rowsPerSecond) {
        double rounded = new BigDecimal(rowsPerSecond, new MathContext(3)).doubleValue();
        String amount = rounded >= 1000 && rounded < 1e6
                ? whole(Math.round(rounded))
                : inUnits(rounded, "", " thousand", " million", " billion");
        return amount + " rows a second";
    }

    static String rows(long count) {
        return count == 1 ? "one row" : whole(count) + " rows";
    }

    static String whole(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    /** Rounds a ratio to two digits, which is all that two runs agree on. */
    static String times(double ratio) {
        double rounded = new BigDecimal(ratio, new MathContext(2)).doubleValue();
        return (rounded < 10 ? number(rounded) : whole(Math.round(rounded))) + " times";
    }

    /** Never rounds a part to nothing or to the whole. */
    static String percent(double fraction) {
        if (fraction > 0 && fraction < 0.01) {
            return "less than 1%";
        }
        return fraction > 0.99 && fraction < 1 ? "more than 99%" : Math.round(100 * fraction) + "%";
    }

    /** Rounds to three digits, or to two below 1. */
    static String number(@Nullable Double value) {
        return value == null
                ? NOT_MEASURED
                : new BigDecimal(value, new MathContext(value < 1 ? 2 : 3))
                        .stripTrailingZeros()
                        .toPlainString();
    }

    /** Returns a header, and then the time for each row in each step of each rung. */
    static List<List<String>> steps(Report.Climb climb) {
        List<List<String>> table = new ArrayList<>();
        table.add(row(
                "Time for one row",
                Stream.concat(
                        Stream.of(Step.values()).map(step -> step.label), Stream.of("other", "overlap", "total"))));
        for (Reading reading : climb.readings()) {
            Stream<String> steps = Stream.of(Step.values())
                    .map(step -> reading.steps().containsKey(step)
                            ? time(reading.steps().get(step))
                            : NOT_MEASURED);
            Stream<String> rest = Stream.of(reading.other(), reading.overlap(), reading.nanos())
                    .map(Figures::time);
            table.add(row(reading.rung(), Stream.concat(steps, rest)));
        }
        return table;
    }

    /** Returns a header, and then the rate of each rung at each batch size that it reached. */
    static List<List<String>> sweep(Report report) {
        List<List<String>> table = new ArrayList<>();
        table.add(row("Rows in a batch", report.batchSizes().stream().map(Figures::whole)));
        report.sweepByRung()
                .forEach((rung, points) -> table.add(row(
                        rung, points.stream().map(point -> count(point.reading().rowsPerSecond())))));
        return table;
    }

    private static List<String> row(String name, Stream<String> cells) {
        return Stream.concat(Stream.of(name), cells).toList();
    }

    private static String inUnits(double value, String... units) {
        int unit = 0;
        for (; value >= 999.5 && unit < units.length - 1; unit++) {
            value /= 1000;
        }
        return number(value < 1 ? Math.rint(value * 100) / 100 : value) + units[unit];
    }
}
