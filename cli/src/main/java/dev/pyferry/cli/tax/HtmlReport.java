package dev.pyferry.cli.tax;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The report as a lesson on one page, which has no script and loads nothing. The resource {@code page.html} has the text
 * that is true of every run, with a {@code {{slot}}} for each part that depends on the figures. This class fills them.
 */
final class HtmlReport {
    private final Report report;
    private final Report.Climb main;
    private final Map<String, Markup> slots = new HashMap<>();

    private HtmlReport(Report report) {
        this.report = report;
        main = report.mainClimb();
    }

    static String of(Report report) throws IOException {
        HtmlReport page = new HtmlReport(report);
        page.slot("style").raw(resource("page.css"));
        page.opening();
        page.ladder();
        page.sweep();
        page.picklers(resource("pyrolite.html"));
        page.otherJobs();
        page.closing();
        return Markup.fill(resource("page.html"), page.slots);
    }

    static String resource(String name) throws IOException {
        try (InputStream text = requireNonNull(HtmlReport.class.getResourceAsStream(name))) {
            return new String(text.readAllBytes(), UTF_8);
        }
    }

    private Markup slot(String name) {
        return slots.computeIfAbsent(name, unused -> new Markup());
    }

    private void opening() {
        Markup warnings = slot("warnings");
        report.warning().ifPresent(warning -> warnings.add("<p class='warning' role='alert'>%s</p>", warning));
        for (Report.Climb climb : report.climbs()) {
            if (climb.difference() != null) {
                warnings.add("<p class='warning' role='alert'>%s: %s</p>", climb.job(), climb.verdict());
            }
        }
        Reading first = main.readings().get(0);
        slot("job").add("<b>%s</b>: %s", main.job(), main.description());
        Markup python = slot("python");
        first.label().code().stream()
                .filter(listing -> listing.language().equals("Python"))
                .forEach(listing -> listing(python, listing, listing.text()));
        slot("range").add("%s", Findings.range(main));
        slot("first_rung").add("%s", Findings.quoted(first));
        slot("first_tax").add("%s", Findings.tax(first));
        for (Step step : Step.values()) {
            slot(step.key()).add("%s", Figures.time(first.step(step)));
        }
    }

    private void ladder() {
        Markup rungs = slot("rungs");
        int number = 0;
        for (Reading reading : main.onPyferry()) {
            Technique technique = reading.label().technique();
            Reading before = main.baseline(reading).orElse(null);
            rungs.add("<article><h3>Rung %d. %s</h3>", ++number, technique.heading);
            rungs.add("<p><b>%s</b> %s</p>", before == null ? "How it works." : "What changed.", technique.change);
            code(rungs, reading, before == null ? reading : before);
            if (before == null) {
                rungs.add("<p><b>What it cost.</b> A row took %s.</p>", Figures.time(reading.nanos()));
            } else {
                rungs.add("<p><b>What that saved.</b> %s</p>", Findings.saving(before, reading));
            }
            rungs.raw(Bars.times(before == null ? List.of(reading) : List.of(before, reading)));
            rungs.add("<p><b>Where the time goes now.</b> %s</p></article>", Findings.tax(reading));
        }
        for (Reading reading : main.readings()) {
            if (reading.steps().isEmpty()) {
                Technique technique = reading.label().technique();
                rungs.add("<article><h3>%s</h3><p>%s</p>", technique.heading, technique.change);
                code(rungs, reading, reading);
                main.baseline(reading).ifPresent(ours -> rungs.add("<p>%s</p>", Findings.contrast(reading, ours)));
                rungs.add("</article>");
            }
        }
        overview(slot("overview"), main);
    }

    /** Shows a rung's code, and marks the lines that the rung before it did not have. */
    private static void code(Markup out, Reading reading, Reading before) {
        String known = String.join(
                "\n", before.label().code().stream().map(Label.Listing::text).toList());
        out.add("<div class='pair'>");
        reading.label().code().forEach(listing -> listing(out, listing, known));
        out.add("</div>");
    }

    private static void listing(Markup out, Label.Listing listing, String knownCode) {
        if (listing.text().isEmpty()) {
            return;
        }
        List<String> known = knownCode.lines().toList();
        out.add("<pre data-language='%s'>", listing.language());
        listing.text().lines().forEach(line -> out.add(known.contains(line) ? "%s" : "<mark>%s</mark>", line));
        out.add("</pre>");
    }

    private void overview(Markup out, Report.Climb climb) {
        out.raw(Bars.rates(climb, report.ladderScale())).add("<p>%s</p>", climb.verdict());
        table(out, Figures.steps(climb), "The time of each step on each rung");
    }

    private void sweep() {
        Markup out = slot("sweep").raw(Charts.sweep(report)).add("<ul>");
        Findings.batchSizes(report).forEach(sentence -> out.add("<li>%s</li>", sentence));
        table(out.add("</ul>"), Figures.sweep(report), "Rows a second at each size");
    }

    private void picklers(String section) {
        Markup charts = new Markup();
        for (Report.Climb climb : report.climbs()) {
            List<Reading> pair = climb.picklers();
            if (!pair.isEmpty()) {
                charts.add("<h3>%s: %s</h3>", climb.job(), climb.description());
                charts.add("<p>%s</p>", Findings.contrast(pair.get(1), pair.get(0)));
                charts.raw(Bars.times(pair));
            }
        }
        slot("pyrolite").raw(main.picklers().isEmpty() ? "" : Markup.fill(section, Map.of("charts", charts)));
    }

    private void otherJobs() {
        Markup out = slot("other_jobs");
        for (Report.Climb climb : report.climbs().subList(1, report.climbs().size())) {
            out.add("<section><h2>Another job: %s</h2>", climb.description());
            out.add(
                    "<p>The job \"%s\" climbs the same ladder with another function. %s</p><p>The default rung is %s. %s</p>",
                    climb.job(),
                    Findings.range(climb),
                    Findings.quoted(climb.byDefault()),
                    Findings.tax(climb.byDefault()));
            overview(out, climb);
            out.add("</section>");
        }
    }

    private void closing() {
        Markup rules = slot("rules");
        if (report.warning().isPresent()) {
            rules.add("<p class='warning'>These rules rest on unreliable figures. See the top of the page.</p>");
        }
        rules.add("<ol>");
        Rules.of(report).forEach(rule -> rules.add("<li><b>%s</b> %s</li>", rule.advice(), rule.evidence()));
        rules.add("</ol>");
        Report.METHOD.forEach(note -> slot("method").add("<p>%s</p>", note));
        slot("method").add("<p>%s</p><p>%s</p>", report.cpuShareSentence(), report.machine());
    }

    private static void table(Markup out, List<List<String>> rows, String caption) {
        out.add("<details><summary>%s</summary><div class='scrolls'><table>", caption);
        String cell = "<th>%s</th>";
        for (List<String> row : rows) {
            out.add("<tr>");
            for (String text : row) {
                out.add(cell, text);
            }
            out.add("</tr>");
            cell = "<td>%s</td>";
        }
        out.add("</table></div></details>");
    }
}
