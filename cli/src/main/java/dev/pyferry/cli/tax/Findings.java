package dev.pyferry.cli.tax;

import static dev.pyferry.cli.tax.Figures.percent;
import static dev.pyferry.cli.tax.Figures.time;
import static dev.pyferry.cli.tax.Figures.times;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Puts measurements into sentences. Every claim about speed on the page is made here or in {@link Rules}, and is chosen
 * by the figures of the run, so a rung that was slower than expected is called slower.
 */
final class Findings {
    private Findings() {}

    /** Tells how far apart the rungs that run on pyferry are. */
    static String range(Report.Climb climb) {
        Reading fastest = Collections.min(climb.onPyferry(), Comparator.comparingDouble(Reading::nanos));
        Reading slowest = Collections.max(climb.onPyferry(), Comparator.comparingDouble(Reading::nanos));
        return "A row took between " + time(fastest.nanos()) + " (" + fastest.rung() + ") and "
                + time(slowest.nanos()) + " (" + slowest.rung() + "). "
                + (fastest.isClearlyFasterThan(slowest)
                        ? "The fastest way was " + ratio(slowest, fastest) + " as fast as the slowest."
                        : "That is no clear difference.");
    }

    /** Tells how a rung's work divides between the function and the tax. */
    static String tax(Reading reading) {
        Step largest = Collections.max(reading.steps().keySet(), Comparator.comparingDouble(reading::step));
        return "The function took " + time(reading.step(Step.FUNCTION)) + " a row, and the tax was "
                + percent(reading.share(reading.tax())) + " of the work."
                + (largest == Step.FUNCTION || reading.step(largest) < reading.other()
                        ? ""
                        : " The largest step was " + largest.label + ", at " + time(reading.step(largest)) + ".");
    }

    /** Tells what a change from one rung to another saved or cost, and in which step. */
    static String saving(Reading before, Reading after) {
        String against = "Compared with " + quoted(before) + ", the time for a row ";
        String from = "from " + time(before.nanos()) + " to " + time(after.nanos());
        if (after.isClearlyFasterThan(before)) {
            return against + "fell " + from + ", which is " + ratio(before, after) + " as fast."
                    + largestChange(before, after, -1);
        } else if (before.isClearlyFasterThan(after)) {
            return "Nothing. " + against + "rose " + from + ", which is " + ratio(after, before) + " as long."
                    + largestChange(before, after, 1);
        }
        return "Nothing that this run can show. " + against + "went " + from + ", which is within the noise.";
    }

    /** Compares two rungs that are alternatives, where neither builds on the other. */
    static String contrast(Reading subject, Reading other) {
        String figures = ": " + time(subject.nanos()) + " a row, against " + time(other.nanos()) + ".";
        return quoted(subject) + " was " + verdict(subject, other) + " " + quoted(other) + figures;
    }

    /** Words the comparison of two rungs, to stand between their names: "3 times as fast as". */
    static String verdict(Reading subject, Reading other) {
        if (subject.isClearlyFasterThan(other)) {
            return ratio(other, subject) + " as fast as";
        }
        return other.isClearlyFasterThan(subject)
                ? ratio(subject, other) + " as slow as"
                : "not clearly different from";
    }

    /** Tells, for each rung of the sweep, how large a batch had to be. */
    static List<String> batchSizes(Report report) {
        List<String> sentences = new ArrayList<>();
        report.sweepByRung().forEach((rung, points) -> {
            Report.Point enough = largeEnough(points);
            sentences.add(rung + ": the best rate was " + Figures.rate(bestRate(points)) + ". Batches of "
                    + Figures.rows(enough.batchRows()) + " were the smallest to reach half of that.");
        });
        return sentences;
    }

    /** Returns the smallest batch size at which a rung reached half of its best rate. */
    static Report.Point largeEnough(List<Report.Point> points) {
        return points.stream()
                .filter(point -> point.reading().rowsPerSecond() >= bestRate(points) / 2)
                .findFirst()
                .orElseThrow();
    }

    /** Describes what crosses between the processes, if the rung tells. */
    static Optional<String> traffic(Reading reading) {
        Long rows = reading.rowsPerTrip();
        return rows == null
                ? Optional.empty()
                : Optional.of("one trip for " + (rows == 1 ? "each row" : Figures.rows(rows)) + ", "
                        + Figures.number(reading.bytes()) + " bytes a row there and back");
    }

    static String quoted(Reading reading) {
        return '"' + reading.rung() + '"';
    }

    private static double bestRate(List<Report.Point> points) {
        return points.stream()
                .mapToDouble(point -> point.reading().rowsPerSecond())
                .max()
                .orElseThrow();
    }

    private static String ratio(Reading slower, Reading faster) {
        return times(slower.nanos() / faster.nanos());
    }

    /** @param sign -1 to find the step that shrank most, or 1 for the one that grew most */
    private static String largestChange(Reading before, Reading after, int sign) {
        return after.steps().keySet().stream()
                .filter(step -> sign * (after.step(step) - before.step(step)) > 0)
                .max(Comparator.comparingDouble(step -> sign * (after.step(step) - before.step(step))))
                .map(step -> " The step that " + (sign < 0 ? "shrank" : "grew") + " most was " + step.label + ", from "
                        + time(before.step(step)) + " to " + time(after.step(step)) + ".")
                .orElse("");
    }
}
