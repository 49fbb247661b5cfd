package dev.pyferry.cli.tax;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.pyferry.cli.Main;
import dev.pyferry.cli.Processes;
import dev.pyferry.cli.Processes.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The whole command in a JVM of its own, with rounds too short to say anything of speed. */
@Tag("tooling")
class TaxCommandTest {
    private static final List<String> PYTHON_RUNGS = List.of(
            "Pickle, row at a time",
            "Pickle, batched",
            "Arrow, row function",
            "Arrow, pandas",
            "Arrow, shared memory",
            "Packed, row function");

    @TempDir
    Path directory;

    @BeforeEach
    void writeSamples() throws IOException {
        Files.writeString(directory.resolve("in.csv"), "Price,code\n1.5,007\n,008\n4,009\n");
        Files.writeString(directory.resolve("empty.csv"), "price,code\n");
        Files.writeString(directory.resolve("f.py"), """
                import pyferry

                @pyferry.udf("string")
                def label(price: float | None, code: str):
                    return None if price is None else f"<b>{code}"

                @pyferry.udf("string")
                def bare(price: "pd.Series", code: "pd.Series"):
                    return code

                def untyped(price, code):
                    return code
                """);
    }

    @Test
    void climbsTheLadder() throws Exception {
        Outcome outcome = tax("--json t.json --html --svg t.svg");
        assertThat(outcome.status()).as(outcome.err()).isZero();
        assertThat(outcome.out()).contains("== numeric", "== string", "== costly", "█", "same answer", "overlap");
        for (String job : List.of("numeric", "string")) {
            assertThat(rungs(job))
                    .startsWith(PYTHON_RUNGS.toArray(String[]::new))
                    .endsWith("Java lambda", "DuckDB built-in");
        }
        assertThat(rungs("costly")).containsAll(PYTHON_RUNGS).endsWith("Java lambda");

        for (JsonNode rung : figures()) {
            JsonNode steps = rung.get("nanoseconds_per_row");
            double sum = -2 * steps.get("overlap").asDouble();
            for (JsonNode step : steps) {
                sum += step.asDouble();
            }
            assertThat(sum).isCloseTo(1e9 / rung.get("rows_per_second").asDouble(), withinPercentage(0.001));
            boolean python = PYTHON_RUNGS.contains(rung.get("rung").asText());
            assertThat(steps.size()).isEqualTo(python ? 8 : 2);
            assertThat(steps.path("function").asDouble() > 0).isEqualTo(python);
            assertThat(rung.get("bytes_per_row").asDouble() > 0).isEqualTo(python);
        }
        assertThat(figures().at("/0/round_trips_per_row").asDouble()).isEqualTo(1);
        assertThat(figures().at("/3/sweep").findValuesAsText("batch_rows")).startsWith("1", "10", "100");
        assertThat(directory.resolve("tax.html"))
                .content()
                .contains(
                        "<polyline",
                        "Rung 6.",
                        "<mark>def celsius(fahrenheit: pd.Series)",
                        "<mark>  .mode(Mode.PICKLE_BATCH)</mark>",
                        "<span>Pyrolite, as in Spark</span>");
        var chart = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(directory.resolve("t.svg").toFile());
        assertThat(chart.getElementsByTagName("rect").getLength())
                .isEqualTo(1 + figures().size());
    }

    @Test
    void tellsWhereTwoFormsOfAFunctionDiffer() throws Exception {
        Outcome outcome = tax("--udf f.py:label --udf f.py:bare in.csv --json t.json");
        assertThat(outcome.status()).as(outcome.err()).isOne();
        assertThat(outcome.out())
                .contains("For row 0, \"Pickle, row at a time\" gave '<b>007' and \"Arrow, vectorised\" gave '007'.");
        assertThat(rungs("f.py:label")).hasSize(6);
        assertThat(figures().findValuesAsText("answers_agree")).containsOnly("false");
    }

    @Test
    void theExercisesWorkAsPrinted() throws Exception {
        List<String> printed = new ArrayList<>();
        for (MatchResult command : Pattern.compile(">\\./pyferry (.*)</pre>")
                .matcher(HtmlReport.resource("page.html"))
                .results()
                .toList()) {
            Outcome outcome = pyferry(Processes.ROOT, command.group(1));
            assertThat(outcome.status()).as(outcome.err()).isZero();
            printed.add(outcome.out());
        }
        assertThat(printed).hasSize(4);
        assertThat(printed.get(0)).contains("Arrow, vectorised", "Arrow, row function");
        assertThat(printed.get(3)).as("the results with small batches").isNotEqualTo(printed.get(2));
    }

    @Test
    @EnabledIfEnvironmentVariable(named = "SPARK_PYTHON", matches = ".+")
    void addsSparkWhereItIsInstalled() throws Exception {
        Outcome outcome = tax("--udf f.py:label in.csv --json t.json --python " + System.getenv("SPARK_PYTHON"));
        assertThat(outcome.status()).as(outcome.err()).isZero();
        assertThat(rungs("f.py:label")).as(outcome.err()).endsWith("PySpark, pickle UDF");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --udf f.py:label                      | needs a function and its data
            --html missing/t.html                 | Cannot write missing/t.html
            --udf f.py:label in.csv --json in.csv | in.csv is the input
            --udf f.py:label in.csv --html f.py   | f.py is the input
            --html t --json t                     | t is named for two reports
            --udf f.py:untyped --udf f.py:bare in.csv | does not say what type it returns
            --seconds 0                           | must be above 0
            --udf f.py:label empty.csv            | has no rows
            """)
    void namesAMistake(String arguments, String message) throws Exception {
        Outcome outcome = tax(arguments);
        assertThat(outcome.err()).contains(message);
        assertThat(outcome.status()).isEqualTo(2);
    }

    private JsonNode figures() throws IOException {
        return new ObjectMapper().readTree(directory.resolve("t.json").toFile());
    }

    private List<String> rungs(String job) throws IOException {
        return figures()
                .valueStream()
                .filter(rung -> rung.get("job").asText().equals(job))
                .map(rung -> rung.get("rung").asText())
                .toList();
    }

    private Outcome tax(String arguments) throws Exception {
        return pyferry(directory, "tax " + arguments);
    }

    private static Outcome pyferry(Path directory, String arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@" + Processes.ROOT.resolve("cli/jvm.options"),
                "-Dpyferry.home=" + Processes.ROOT,
                "-Dpyferry.python=" + Processes.PYTHON,
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        command.addAll(List.of(arguments.split(" ")));
        if (arguments.startsWith("tax") && !arguments.contains("--seconds")) {
            command.add("--seconds=0.002");
        }
        return Processes.await(
                new ProcessBuilder(command).directory(directory.toFile()).start());
    }
}
