package dev.pyferry.cli.tax;

import static dev.pyferry.cli.tax.Figures.time;
import static dev.pyferry.cli.tax.Findings.quoted;
import static dev.pyferry.cli.tax.Findings.verdict;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Draws the rules of thumb from a run. The figures choose each rule, and a rule whose rungs did not run is left out. */
final class Rules {
    record Rule(String advice, String evidence) {}

    private Rules() {}

    static List<Rule> of(Report report) {
        return Stream.of(batches(report), vectorising(report.mainClimb()), Optional.of(whenItMatters(report)))
                .flatMap(Optional::stream)
                .toList();
    }

    /** How long a function must take for a row before the rung's tax is only a tenth of the work. */
    private static double breakEvenNanos(Reading reading) {
        return 9 * reading.tax();
    }

    private static Optional<Rule> batches(Report report) {
        List<Report.Point> points = report.sweepByRung().values().iterator().next();
        Report.Point single = points.get(0);
        Report.Point enough = Findings.largeEnough(points);
        if (points.size() == 1) {
            return Optional.empty();
        } else if (enough.equals(single)) {
            return Optional.of(new Rule(
                    "This function gains little from batches.",
                    "On " + quoted(single.reading()) + ", single rows already reached half of the best rate."));
        }
        // A rung with a smaller cost for each row needs larger batches before its fixed cost stops mattering.
        String larger = report.sweepByRung().values().stream()
                .map(Findings::largeEnough)
                .filter(point -> point.batchRows() > enough.batchRows())
                .max(Comparator.comparingInt(Report.Point::batchRows))
                .map(point -> ", and " + Figures.rows(point.batchRows()) + " for " + quoted(point.reading()))
                .orElse("");
        return Optional.of(new Rule(
                "Send at least " + Figures.rows(enough.batchRows()) + " in a trip" + larger + ".",
                "On " + quoted(single.reading()) + ", batches of that size were "
                        + verdict(enough.reading(), single.reading())
                        + " single rows, and reached at least half of the best rate."));
    }

    private static Optional<Rule> vectorising(Report.Climb climb) {
        Reading pickle = climb.find(Technique.PICKLE_BATCH).orElse(null);
        Reading arrow = climb.find(Technique.ARROW_ROW).orElse(null);
        Reading vectorised = climb.find(Technique.ARROW_VECTORISED).orElse(null);
        if (pickle == null || arrow == null || vectorised == null) {
            return Optional.empty();
        }
        double formatGain = arrow.isClearlyFasterThan(pickle) ? pickle.nanos() / arrow.nanos() : 1;
        double functionGain = vectorised.isClearlyFasterThan(arrow) ? arrow.nanos() / vectorised.nanos() : 1;
        String advice;
        if (functionGain > formatGain) {
            advice = "Vectorise the function, which gains more than a change of format.";
        } else if (formatGain > 1) {
            advice = "Change the format first, which gains more here than vectorising.";
        } else {
            advice = "Keep the row function, since neither Arrow nor vectorising gained here.";
        }
        return Optional.of(new Rule(
                advice,
                "With the row function, Arrow was " + verdict(arrow, pickle) + " pickle. On Arrow, the vectorised"
                        + " function was " + verdict(vectorised, arrow) + " the row function."));
    }

    private static Rule whenItMatters(Report report) {
        Reading usual = report.mainClimb().byDefault();
        StringBuilder evidence = new StringBuilder("On pyferry's default, " + quoted(usual) + ", the tax was "
                + time(usual.tax()) + " a row. Beside a function that takes nine times as long, it is a tenth of the"
                + " work.");
        report.mainClimb()
                .find(Technique.PICKLE_ROW)
                .ifPresent(single -> evidence.append(" With one trip for each row, the function would have to take "
                        + time(breakEvenNanos(single)) + "."));
        for (Report.Climb climb : report.climbs()) {
            Reading reading = climb.byDefault();
            evidence.append(
                    " In the job \"" + climb.job() + "\", the function took " + time(reading.step(Step.FUNCTION))
                            + " and the tax was " + Figures.percent(reading.share(reading.tax())) + ".");
        }
        return new Rule(
                "Stop thinking about the tax once the function takes " + time(breakEvenNanos(usual)) + " a row.",
                evidence.toString());
    }
}
