package dev.pyferry.cli.tax;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.Mode;
import dev.pyferry.PythonPool;
import dev.pyferry.Source;
import dev.pyferry.Udf;
import dev.pyferry.cli.Processes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Holds the bytes that the lesson shows to those that are really sent. */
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

    private static final double[] TEMPERATURES = {32, 50, 212};

    private static String page;
    private static PythonPool pool;

    @BeforeAll
    static void start() throws IOException {
        page = HtmlReport.resource("page.html") + HtmlReport.resource("pyrolite.html");
        pool = PythonPool.builder().python(Path.of(Processes.PYTHON)).workers(1).build();
    }

    @AfterAll
    static void stop() {
        pool.close();
    }

    @Test
    void thePickleIsReal() {
        assertThat(trip(Mode.PICKLE_BATCH, TEMPERATURES))
                .isEqualTo(List.of(shown("PICKLE_BATCH there"), shown("PICKLE_BATCH back")));
    }

    @Test
    void theArrowMessageIsReal() {
        assertThat(trip(Mode.ARROW, TEMPERATURES).get(0)).isEqualTo(shown("ARROW there"));
    }

    @Test
    void thePackedPickleIsReal() {
        assertThat(trip(Mode.AUTO, DoubleStream.generate(() -> 212).limit(16).toArray())
                        .get(0))
                .isEqualTo(shown("AUTO there"));
    }

    @Test
    void pyrolitesPickleIsReal() throws IOException {
        try (RootAllocator memory = new RootAllocator();
                Float8Vector column = column(memory, TEMPERATURES)) {
            byte[] pickle = new PyroliteRung(memory, null, null).encode(column, 0, TEMPERATURES.length);
            assertThat(HexFormat.ofDelimiter(" ").formatHex(pickle)).isEqualTo(shown("Pyrolite"));
        }
    }

    /** Returns the body that the worker received for the values, and the one that it sent back. */
    private static List<?> trip(Mode mode, double... values) {
        Udf tap = pool.udf(TAP, "trip_before");
        Udf celsius = pool.udf(Processes.ROOT.resolve("benchmarks/python/tax_functions.py") + ":celsius")
                .mode(mode);
        try (RootAllocator memory = new RootAllocator();
                Float8Vector column = column(memory, values)) {
            // A row function's first batches are cut up, until the pool knows its pace.
            long before;
            do {
                before = pool.statistics().get(celsius.toString()).batches();
                celsius.apply(VectorSchemaRoot.of(column), "x").close();
            } while (pool.statistics().get(celsius.toString()).batches() > before + 1);
        }
        return (List<?>) tap.call();
    }

    /** Joins the bytes of a listing, which are in the first cell of each row. */
    private static String shown(String name) {
        Matcher listing = Pattern.compile("(?s)<table data-bytes=\"" + name + "\">\n(.*?)</table>")
                .matcher(page);
        assertThat(listing.find()).as(name).isTrue();
        return listing.group(1)
                .lines()
                .map(line -> line.split("<td>", -1)[1])
                .map(line -> line.split(" ×", 2))
                .flatMap(parts ->
                        Collections.nCopies(parts.length == 1 ? 1 : Integer.parseInt(parts[1]), parts[0]).stream())
                .collect(joining(" "));
    }

    private static Float8Vector column(RootAllocator memory, double... values) {
        Float8Vector column = new Float8Vector("x", memory);
        IntStream.range(0, values.length).forEach(row -> column.setSafe(row, values[row]));
        column.setValueCount(values.length);
        return column;
    }
}
