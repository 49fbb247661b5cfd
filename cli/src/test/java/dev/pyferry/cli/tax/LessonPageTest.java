package dev.pyferry.cli.tax;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.Mode;
import dev.pyferry.PythonPool;
import dev.pyferry.Source;
import dev.pyferry.Udf;
import dev.pyferry.cli.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the functions in docs/serialization-tax.md, and holds the page to what they send and return. */
class LessonPageTest {
    /** Notes the bodies as they pass through the real worker. */
    private static final Source TAP = Source.text("""
            from pyferry.worker.connection import Connection
            from pyferry.worker.shapes import scalar
            from pyferry.worker.shapes.scalar import Scalar

            bodies = []
            data, result, compile_lone = Scalar.data, Connection.result, scalar.compile_lone

            def tapped_data(self, call, body, *rest):
                bodies.append(bytes(body).hex(" "))
                return data(self, call, body, *rest)

            def tapped_result(self, call, rows, body, *rest):
                bodies.append(bytes(body).hex(" "))
                return result(self, call, rows, body, *rest)

            def tapped_lone(*plan):
                answer = compile_lone(*plan)

                def tapped_answer(call, body):
                    bodies.append(bytes(body).hex(" "))
                    head, back = answer(call, body)
                    bodies.append(back.hex(" "))
                    return [head, back]

                return tapped_answer

            Scalar.data, Connection.result, scalar.compile_lone = tapped_data, tapped_result, tapped_lone

            def trip_before() -> list[str]:
                return bodies[-3:-1]
            """);

    private static String page;
    private static PythonPool pool;

    @BeforeAll
    static void start() throws IOException {
        page = Files.readString(Processes.ROOT.resolve("docs/serialization-tax.md"));
        pool = PythonPool.builder().python(Path.of(Processes.PYTHON)).workers(1).build();
    }

    @AfterAll
    static void stop() {
        pool.close();
    }

    @ParameterizedTest
    @CsvSource({"PICKLE_ROW, 1, PICKLE_BATCH", "PICKLE_BATCH, 1, PICKLE_BATCH", "ARROW, 1, ARROW", "AUTO, 16, AUTO"})
    void theBytesAreReal(Mode mode, int rows, String shownAs) {
        Udf tap = pool.udf(TAP, "trip_before");
        Udf celsius = function("celsius").mode(mode);
        double[] input = DoubleStream.generate(() -> 212).limit(rows).toArray();
        // A row function's first batches are cut up, until the pool knows its pace.
        long before;
        do {
            before = pool.statistics().get(celsius.toString()).batches();
            assertThat(apply(celsius, input)).hasSize(rows).containsOnly(100.0);
        } while (pool.statistics().get(celsius.toString()).batches() > before + 1);
        assertThat(tap.call()).isEqualTo(List.of(bytes(shownAs + " there"), bytes(shownAs + " back")));
    }

    @Test
    void theZScoreChangesWithTheBatchSize() {
        for (int size : List.of(4, 2)) {
            String row = apply(function("z_score").returns("double").batchRows(size), 1, 3, 5, 7).stream()
                    .map(score -> String.format(Locale.ROOT, "%.2f", score))
                    .collect(joining(" | ", "| " + size + " | ", " |"));
            assertThat(page.lines()).contains(row);
        }
    }

    private static List<String> blocks(String kind) {
        return Pattern.compile("(?s)```" + kind + "\n(.*?)```")
                .matcher(page)
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    private static Udf function(String name) {
        String code = blocks("python").stream()
                .filter(block -> block.contains("def " + name))
                .findFirst()
                .orElseThrow();
        return pool.udf(Source.text(code), name);
    }

    /** On each line, two spaces part the bytes from their explanation. */
    private static String bytes(String name) {
        return blocks("text " + name)
                .get(0)
                .lines()
                .map(line -> line.replaceFirst(" {2}.*", ""))
                .map(line -> line.split(" ×", 2))
                .flatMap(parts ->
                        Collections.nCopies(parts.length == 1 ? 1 : Integer.parseInt(parts[1]), parts[0]).stream())
                .collect(joining(" "));
    }

    private static List<Double> apply(Udf udf, double... values) {
        try (RootAllocator memory = new RootAllocator();
                Float8Vector column = new Float8Vector("x", memory)) {
            IntStream.range(0, values.length).forEach(row -> column.setSafe(row, values[row]));
            column.setValueCount(values.length);
            try (VectorSchemaRoot result = udf.apply(VectorSchemaRoot.of(column), "x")) {
                return IntStream.range(0, values.length)
                        .mapToObj(((Float8Vector) result.getVector(0))::get)
                        .toList();
            }
        }
    }
}
