package dev.pyferry.cli.tax;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;

/** The drawings in SVG. Their colours can be told apart with any common kind of colour blindness. */
final class Charts {
    private static final List<String> LINE_COLOURS = List.of("#d55e00", "#009e73", "#0072b2");

    private static final int WIDTH = 820;
    private static final int BARS_LEFT = 190;
    private static final int BARS_WIDTH = 550;
    private static final int LINE = 22;

    private Charts() {}

    /** Draws every job's ladder, as a file of its own. */
    static String ladder(Report report) {
        Scale scale = report.ladderScale();
        Markup body = new Markup();
        int y = 30;
        body.add("<text x='16' y='%d' font-size='18' font-weight='bold'>Rows per second, logarithmic scale</text>", y);
        for (Report.Climb climb : report.climbs()) {
            y += 34;
            body.add("<text x='16' y='%d' font-weight='bold'>%s: %s</text>", y, climb.job(), climb.description());
            int bottom = y + 8 + LINE * climb.readings().size();
            for (double tick : scale.ticks()) {
                double x = BARS_LEFT + BARS_WIDTH * scale.place(tick);
                body.add("<path d='M%.1f %dV%d' stroke='#ddd'/>", x, y + 8, bottom);
                body.add(
                        "<text x='%.1f' y='%d' font-size='11' text-anchor='middle' fill='#555'>%s</text>",
                        x, bottom + 13, Figures.count(tick));
            }
            for (Reading reading : climb.readings()) {
                y += LINE;
                double length = BARS_WIDTH * scale.place(reading.rowsPerSecond());
                body.add("<text x='%d' y='%d' text-anchor='end'>%s</text>", BARS_LEFT - 8, y + 2, reading.rung());
                body.add(
                        "<rect x='%d' y='%d' width='%.1f' height='16' fill='%s'/>",
                        BARS_LEFT, y - 11, length, colour(reading));
                body.add(
                        "<text x='%.1f' y='%d'>%s</text>",
                        BARS_LEFT + length + 6, y + 2, Figures.count(reading.rowsPerSecond()));
            }
            y += 16;
        }
        String notes = report.machine()
                + report.warning().map(warning -> " " + warning).orElse("");
        for (String line : notes.split("(?<=\\.) ", -1)) {
            y += 16;
            body.add("<text x='16' y='%d' font-size='11' fill='#555'>%s</text>", y + 10, line);
        }
        return new Markup()
                .add(
                        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' viewBox='0 0 %d %d'"
                                + " font-family='sans-serif' font-size='14'>",
                        WIDTH, WIDTH, y + 24)
                .add("<rect width='100%%' height='100%%' fill='white'/>")
                .raw(body + "</svg>\n")
                .toString();
    }

    /** pyferry's rungs are blue, and those that it is compared with are grey. */
    static String colour(Reading reading) {
        return reading.steps().isEmpty() ? "#8a8a8a" : "#0072b2";
    }

    /** Draws rate against batch size for the page. The drawing is few units wide, so its text is legible on a phone. */
    static Markup sweep(Report report) {
        Scale scale = report.sweepScale();
        Markup svg = new Markup()
                .add("<figure><svg viewBox='-20 0 420 270' font-size='15' role='img' aria-label='Rate by batch size'>")
                .add("<text transform='translate(-5 117) rotate(-90)' text-anchor='middle'>rows a second</text>");
        for (double tick : scale.ticks()) {
            svg.add("<path d='M60 %.1fH385' stroke='#ddd'/>", y(scale, tick));
            svg.add("<text x='52' y='%.1f' text-anchor='end'>%s</text>", y(scale, tick) + 5, Figures.count(tick));
        }
        for (int size : report.batchSizes()) {
            svg.add("<text x='%d' y='242' text-anchor='middle'>%s</text>", x(size), Figures.count(size));
        }
        svg.add("<text x='220' y='264' text-anchor='middle'>rows in a batch</text>");
        Markup legend = new Markup().add("<ul class='legend'>");
        int line = 0;
        for (Map.Entry<String, List<Report.Point>> rung : report.sweepByRung().entrySet()) {
            String points = rung.getValue().stream()
                    .map(point -> x(point.batchRows()) + ","
                            + y(scale, point.reading().rowsPerSecond()))
                    .collect(joining(" "));
            svg.add(
                    "<polyline points='%s' fill='none' stroke='%s' stroke-width='3'><title>%s</title></polyline>",
                    points, LINE_COLOURS.get(line), rung.getKey());
            legend.add("<li><i style='background:%s'></i>%s</li>", LINE_COLOURS.get(line++), rung.getKey());
        }
        return svg.add("</svg>").raw(legend).add("</ul></figure>");
    }

    private static long x(int batchRows) {
        return Math.round(66 + 64 * Math.log10(batchRows));
    }

    private static double y(Scale scale, double rate) {
        return Math.rint(222 - 210 * scale.place(rate));
    }
}
