package dev.pyferry.cli.tax;

import java.util.ArrayList;
import java.util.List;

/** The report for a terminal of 110 columns. */
final class TextReport {
    private static final int BAR_WIDTH = 40;

    private TextReport() {}

    static String of(Report report) {
        List<String> parts = new ArrayList<>();
        report.warning().ifPresent(warning -> parts.add(wrapped(warning)));
        for (Report.Climb climb : report.climbs()) {
            parts.add("== " + climb.job() + ": " + climb.description() + "\n" + climb.verdict());
            parts.add(table(ladder(climb, report.ladderScale())));
            parts.add(table(withHeaderOnTwoLines(Figures.steps(climb))));
            List<Reading> picklers = climb.picklers();
            if (!picklers.isEmpty()) {
                parts.add(wrapped(
                        "In Java's encoding and decoding, " + Findings.contrast(picklers.get(1), picklers.get(0))));
            }
        }
        parts.add("== " + report.sweep().get(0).job() + ": rows per second by batch size");
        parts.add(table(Figures.sweep(report)));
        Report.METHOD.forEach(note -> parts.add(wrapped(note)));
        parts.add(report.machine());
        return String.join("\n\n", parts);
    }

    private static List<List<String>> ladder(Report.Climb climb, Scale scale) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("", padded("Logarithmic scale", BAR_WIDTH), "rows/s", "speed-up", "bytes/row", "rows/trip"));
        for (Reading reading : climb.readings()) {
            int length = (int) Math.ceil(scale.place(reading.rowsPerSecond()) * BAR_WIDTH);
            Long rowsPerTrip = reading.rowsPerTrip();
            rows.add(List.of(
                    reading.rung(),
                    padded("█".repeat(length), BAR_WIDTH),
                    Figures.count(reading.rowsPerSecond()),
                    Figures.number(climb.gain(reading)) + "×",
                    Figures.number(reading.bytes()),
                    rowsPerTrip == null ? Figures.NOT_MEASURED : Figures.whole(rowsPerTrip)));
        }
        return rows;
    }

    private static List<List<String>> withHeaderOnTwoLines(List<List<String>> table) {
        List<String> upper = new ArrayList<>(List.of(""));
        List<String> lower = new ArrayList<>(table.get(0).subList(0, 1));
        for (String label : table.get(0).subList(1, table.get(0).size())) {
            int space = label.indexOf(' ');
            upper.add(label.substring(0, Math.max(0, space)));
            lower.add(label.substring(space + 1));
        }
        List<List<String>> rows = new ArrayList<>(List.of(upper, lower));
        rows.addAll(table.subList(1, table.size()));
        return rows;
    }

    /** The first column is set to the left, and the others to the right. No row is longer than the first. */
    private static String table(List<List<String>> rows) {
        int[] widths = new int[rows.get(0).size()];
        for (List<String> row : rows) {
            for (int column = 0; column < row.size(); column++) {
                widths[column] = Math.max(widths[column], row.get(column).length());
            }
        }
        List<String> lines = new ArrayList<>();
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder(padded(row.get(0), widths[0]));
            for (int column = 1; column < row.size(); column++) {
                line.append(" ".repeat(2 + widths[column] - row.get(column).length()))
                        .append(row.get(column));
            }
            lines.add(line.toString().stripTrailing());
        }
        return String.join("\n", lines);
    }

    private static String wrapped(String paragraph) {
        return paragraph.replaceAll("(.{1,105})(?: |$)", "$1\n").strip();
    }

    private static String padded(String text, int width) {
        return text + " ".repeat(width - text.length());
    }
}
