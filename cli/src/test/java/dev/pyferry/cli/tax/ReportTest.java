package dev.pyferry.cli.tax;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.pyferry.cli.Processes;
import dev.pyferry.cli.Processes.Outcome;
import java.io.StringReader;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.xml.sax.InputSource;

/** Draws a made-up report, whose job has a name full of markup. */
class ReportTest {
    private static final String NAME =
            "</h2><img src=x><script>document.title='&lt;'</script>\"%s$1{{style}}" + "long".repeat(30);
    private static final Reading SLOW = Samples.reading(Technique.PICKLE_ROW, 40_000, 5_000);
    private static final Reading FAST = Samples.reading(Technique.SHARED_MEMORY, 4, 1);
    private static final Reading PEER = new Reading(
            new Label(Technique.SPARK, "PySpark", new Label.Listing("Python", NAME)), 900, null, null, Map.of());
    private static final Report REPORT = new Report(
            List.of(new Report.Climb(NAME, NAME, List.of(SLOW, FAST, PEER), List.of(SLOW, FAST), NAME)),
            List.of(new Report.Point(NAME, 1, SLOW), new Report.Point(NAME, 65_536, SLOW)),
            "2 cores.",
            0.5);

    /** Lays the page out in frames as wide as a phone and a projector, and prints what it finds in each. */
    private static final String PROBE = """
            <!doctype html><meta charset="utf-8"><body><script>
            const found = {};
            for (const width of [360, 1920]) {
                const frame = Object.assign(document.createElement("iframe"), {width, height: 1080, src: "tax.html"});
                frame.onload = () => {
                    const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
                    const box = element => element.getBoundingClientRect();
                    all("details").forEach(details => details.open = true);
                    found[width] = {
                        overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
                        smallestType: Math.min(
                            ...all("p, .label, li, td, pre").map(text => parseFloat(getComputedStyle(text).fontSize)),
                            ...all("svg text").map(text => box(text).height)),
                        foreign: all("script, img, link, [src], [href]").length,
                        job: all(".warning")[1].textContent,
                        ladder: all(".ladder i").map(bar => box(bar).width),
                        filled: all(".steps .bar").filter(bar => box(bar).width > 50).map(bar => (box(bar.lastElementChild).right - box(bar).left) / box(bar).width),
                    };
                    document.title = encodeURIComponent(JSON.stringify(found));
                };
                document.body.append(frame);
            }
            </script>
            """;

    @Test
    void otherAndOverlapMakeTheStepsAddUp() {
        assertThat(List.of(SLOW.other(), SLOW.overlap(), SLOW.share(10_000))).containsExactly(10_000.0, 0.0, 0.25);
        assertThat(List.of(FAST.other(), FAST.overlap(), FAST.share(3))).containsExactly(0.0, 2.0, 0.5);
    }

    @Test
    void figuresHaveThreeDigits() {
        assertThat(List.of(Figures.count(999.7), Figures.count(12_345_678), Figures.time(0.004), Figures.time(1500)))
                .containsExactly("1 k", "12.3 M", "0 ns", "1.5 µs");
        assertThat(Figures.number(1.0 / 65_536)).isEqualTo("0.000015");
        assertThat(List.of(Figures.rate(23_949), Figures.rate(999_900), Figures.times(1234), Figures.percent(0.999)))
                .containsExactly("23,900 rows a second", "1 million rows a second", "1,200 times", "more than 99%");
    }

    @Test
    void theUsersTextStaysText() throws Exception {
        var chart = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(new InputSource(new StringReader(Charts.ladder(REPORT))));
        assertThat(chart.getDocumentElement().getTextContent()).contains(NAME + ": " + NAME);
        assertThat(HtmlReport.of(REPORT))
                .contains("&lt;img src=x&gt;", "%s$1{{style}}", "one trip for 16,384 rows")
                .doesNotContain("<img", "<script");
    }

    @Test
    @EnabledIfEnvironmentVariable(named = "CHROMIUM", matches = ".+")
    void thePageFitsAPhoneAndAProjector(@TempDir Path directory) throws Exception {
        Files.writeString(directory.resolve("tax.html"), HtmlReport.of(REPORT));
        JsonNode found = titleOf(Files.writeString(directory.resolve("probe.html"), PROBE));
        Map.of("360", 12, "1920", 22).forEach((width, leastPixels) -> {
            JsonNode page = found.get(width);
            assertThat(page.get("overflow").asInt()).isZero();
            assertThat(page.get("smallestType").asDouble()).isGreaterThanOrEqualTo(leastPixels);
            assertThat(page.get("foreign").asInt()).isZero();
            assertThat(page.get("job").asText()).startsWith(NAME).endsWith(NAME);
            assertThat(List.of(0, 2, 1))
                    .map(rung -> page.get("ladder").get(rung).asDouble())
                    .isSorted()
                    .doesNotHaveDuplicates()
                    .allMatch(pixels -> pixels > 5);
            assertThat(page.get("filled")).isNotEmpty().allMatch(part -> Math.abs(part.asDouble() - 1) < 0.01);
        });
    }

    private static JsonNode titleOf(Path page) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                System.getenv("CHROMIUM"),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--allow-file-access-from-files",
                "--user-data-dir=" + page.resolveSibling("profile"),
                "--dump-dom",
                page.toUri().toString()));
        if (System.getProperty("user.name").equals("root")) {
            command.add(1, "--no-sandbox"); // Chromium does not start as root without it.
        }
        Outcome outcome = Processes.await(new ProcessBuilder(command).start());
        assertThat(outcome.out()).as(outcome.err()).contains("<title>");
        String title = outcome.out().replaceFirst("(?s).*?<title>(.*?)</title>.*", "$1");
        return new ObjectMapper().readTree(URLDecoder.decode(title, UTF_8));
    }
}
