package dev.pyferry.cli.tax;

import java.util.List;

/** The page's bar charts. They are HTML and not SVG, so that their labels wrap on a narrow screen. */
final class Bars {
    private Bars() {}

    /** Draws the rate of each rung of a job. */
    static Markup rates(Report.Climb climb, Scale scale) {
        Markup chart = new Markup().add("<figure class='ladder'>");
        for (Reading reading : climb.readings()) {
            label(chart, reading.rung(), Figures.rate(reading.rowsPerSecond()));
            chart.add(
                    "<div class='bar' style='background-size:%.3f%%'><i style='width:%.2f%%;background:%s'></i></div>",
                    100.0 / scale.decades(), 100 * scale.place(reading.rowsPerSecond()), Charts.colour(reading));
        }
        axis(chart, scale.ticks().stream().map(Figures::count).toList());
        return chart.add("<figcaption>Rows a second, so longer is faster. Each line marks ten times the one before;"
                + " k is a thousand, M a million and G a billion.</figcaption></figure>");
    }

    /** Draws the time for a row on some rungs, to one scale. Each bar is divided in proportion to the rung's steps. */
    static Markup times(List<Reading> readings) {
        double longest = readings.stream().mapToDouble(Reading::nanos).max().orElseThrow();
        Markup chart = new Markup().add("<figure class='steps'>");
        for (Reading reading : readings) {
            label(chart, reading.rung(), Figures.time(reading.nanos()));
            chart.add("<div class='bar' style='width:%.2f%%'>", 100 * reading.nanos() / longest);
            for (Step step : Step.values()) {
                if (reading.steps().containsKey(step)) {
                    segment(chart, step.key(), step.label, reading, reading.step(step));
                }
            }
            segment(chart, "other", "other", reading, reading.other());
            chart.add("</div>");
            Findings.traffic(reading).ifPresent(traffic -> chart.add("<small>%s</small>", traffic));
        }
        axis(chart, List.of("0", Figures.time(longest / 2), Figures.time(longest)));
        chart.add("<figcaption>Time for one row, so shorter is faster.</figcaption><ul class='legend'>");
        for (Step step : Step.values()) {
            if (readings.stream().anyMatch(reading -> reading.steps().containsKey(step))) {
                chart.add("<li><i class='%s'></i>%s</li>", step.key(), step.label);
            }
        }
        if (readings.stream().anyMatch(reading -> reading.share(reading.other()) > 0.001)) {
            chart.add("<li><i class='other'></i>other</li>");
        }
        return chart.add("</ul></figure>");
    }

    private static void label(Markup chart, String rung, String figure) {
        chart.add("<div class='label'><span>%s</span><b>%s</b></div>", rung, figure);
    }

    private static void segment(Markup chart, String key, String label, Reading reading, double nanos) {
        chart.add(
                "<i class='%s' style='width:%.2f%%' title='%s: %s'></i>",
                key, 100 * reading.share(nanos), label, Figures.time(nanos));
    }

    private static void axis(Markup chart, List<String> ticks) {
        chart.add("<div class='axis'>");
        ticks.forEach(tick -> chart.add("<span>%s</span>", tick));
        chart.add("</div>");
    }
}
