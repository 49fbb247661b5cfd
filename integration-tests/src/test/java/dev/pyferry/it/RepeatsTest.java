package dev.pyferry.it;

import static dev.pyferry.it.Support.drain;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.Mode;
import dev.pyferry.OnError;
import dev.pyferry.PythonException;
import dev.pyferry.Source;
import dev.pyferry.Udf;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A pure row function is called once for each distinct row of a series, and nothing else shows that. */
class RepeatsTest extends ShapeTest {
    private static final int ROWS = 20_000;

    private static final Map<String, Udf> FUNCTIONS = POOL.udfs(Source.text("""
            import itertools, os, pyferry
            _calls, _reused = itertools.count(), []

            def _stamp():
                "Differs for each call, and takes long enough for a repeat to be worth sparing."
                sum(range(200))
                return f"{os.getpid()} {next(_calls)}"

            def stamp(x) -> str: return _stamp()
            def shown(x, y) -> str: return f"{x} {y}/{_stamp()}"
            def in_one_list(x) -> list[str]:
                _reused[:] = str(x), _stamp()
                return _reused
            def picky(x) -> str:
                if x in (7, -1):
                    raise ValueError(x)
                return _stamp()
            def counted(x) -> str:
                if x == 3:
                    pyferry.counter("threes").add()
                return _stamp()
            """));

    private List<Object> overDigits(Udf function) throws IOException {
        return drain(function.apply(tables.of("x=pa.array([i % 10 for i in range(" + ROWS + ")])"), "x"), "result");
    }

    @ParameterizedTest
    @EnumSource(names = {"AUTO", "PICKLE_BATCH", "ARROW"})
    void resultsAreReusedWithinOneSeriesOnly(Mode mode) throws IOException {
        Udf stamp = FUNCTIONS.get("stamp").mode(mode);
        Set<Object> first = new HashSet<>(overDigits(stamp.pure()));
        assertThat(first).hasSizeBetween(10, ROWS / 2).doesNotContainAnyElementsOf(overDigits(stamp.pure()));
        assertThat(new HashSet<>(overDigits(stamp))).hasSize(ROWS);
    }

    @Test
    void valuesThatAreEqualButNotTheSameStayApart() throws IOException {
        String input = "x=pa.array([0.0, -0.0, None, nan] * 5000), y=pa.array(['', None, 'é', '', ''] * 4000)";
        List<Object> results = drain(FUNCTIONS.get("shown").pure().apply(tables.of(input), "x", "y"), "result");
        List<String> xs = List.of("0.0", "-0.0", "None", "nan");
        List<String> ys = List.of("", "None", "é", "", "");
        for (int row = 0; row < ROWS; row++) {
            assertThat(results.get(row).toString()).startsWith(xs.get(row % 4) + " " + ys.get(row % 5) + "/");
        }
        assertThat(new HashSet<>(results)).hasSizeLessThan(ROWS / 2);
    }

    @Test
    void aResultThatTheFunctionChangesLaterIsRememberedAsItWas() throws IOException {
        List<Object> results = overDigits(FUNCTIONS.get("in_one_list").pure());
        for (int row = 0; row < ROWS; row++) {
            assertThat(((List<?>) results.get(row)).get(0)).hasToString(Integer.toString(row % 10));
        }
        assertThat(new HashSet<>(results)).hasSizeLessThan(ROWS / 2);
    }

    @Test
    void eachRowThatFailsFailsByItself() throws IOException {
        Udf picky = FUNCTIONS.get("picky").pure();
        List<Object> results = overDigits(picky.onError(OnError.NULL));
        for (int row = 0; row < ROWS; row++) {
            assertThat(results.get(row) == null).isEqualTo(row % 10 == 7);
        }
        assertThatThrownBy(() -> drain(picky.apply(tables.of("x=pa.array([1, 2] * 9000 + [-1, 1])"), "x"), "result"))
                .isInstanceOf(PythonException.class)
                .hasMessageContaining("row 18,000");
    }

    @Test
    void aCounterCountsEveryRow() throws IOException {
        assertThat(new HashSet<>(overDigits(FUNCTIONS.get("counted").pure()))).hasSizeLessThan(ROWS / 2);
        assertThat(POOL.counters()).containsEntry("threes", ROWS / 10L);
    }
}
