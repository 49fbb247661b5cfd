package dev.pyferry.it;

import static dev.pyferry.it.Support.drain;
import static dev.pyferry.it.Tables.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.BindingException;
import dev.pyferry.Groups;
import dev.pyferry.Order;
import dev.pyferry.Records;
import dev.pyferry.Source;
import dev.pyferry.Udf;
import dev.pyferry.Window;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Windows over a range of values. */
class RangeTest extends ShapeTest {
    private static final Source MODULE = Source.text("""
            def ids(column: list[int]) -> str:
                return "".join(map(str, column)) or "-"

            def total(column: list[int]) -> int:
                return sum(column)

            def token(column: list[int]) -> str:
                import uuid
                return f"{ids(column)}:{uuid.uuid4()}"
            """);
    private static final Window BY_X = Window.over(Groups.by().orderBy("x"));

    record Point(int k, Long x, long id) {}

    record Summed(int k, Long x, long id, long result) {}

    /** The ids in the window of each row, in the window's order. */
    private String windows(String values, Window window) throws IOException {
        String table = "x=" + values + ", id=range(len(" + values + "))";
        return String.join(
                " ",
                lines(POOL.udf(MODULE, "ids").window(tables.of(table), window, "x", "id")).stream()
                        .skip(1)
                        .map(line -> line.split(" ", -1)[1])
                        .toList());
    }

    @Test
    void theEndsMayBeValuesInOtherColumns() throws IOException {
        String table = "x=[1, 2, 2, 5, None], low=[0, 2, 1, None, 0], high=[2, 2, 9, 5, 9], id=range(5), f=[0.5] * 5";
        Udf ids = POOL.udf(MODULE, "ids");

        assertThat(drain(ids.window(tables.of(table), BY_X.between("low", "high"), "result", "id"), "result"))
                .hasToString("[4, 012, 12, 123, 3]");
        assertThat(drain(ids.window(tables.of(table), BY_X.between(null, "high"), "result", "id"), "result"))
                .hasToString("[4, 4012, 4012, 40123, 40123]");
        assertThatThrownBy(() -> ids.window(tables.of(table), BY_X.between("f", null), "result", "id"))
                .hasMessageContaining("same type");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            [5, 1, 2, 2, None]                        | -1   | 0   | 4 1 123 123 0
            [5, 1, 2, 2, None]                        | 1    | 3   | 4 23 0 0 -
            [5, 1, 2, 2, None]                        | -0.5 | 1.5 | 4 123 23 23 0
            [5, 1, 2, 2, None]                        | 0.25 | 0.5 | 4 - - - -
            [2**63 - 1, -2**63, 2**63 - 2]            | -1   | 1   | 1 20 20
            [nan, 1.0, 1.5, nan, None, 1e999]         | -0.5 | 0   | 4 1 12 5 03 03
            pa.array([1, 8, 7], pa.date32())          | -6   | 0   | 0 02 21
            pa.array(['1.25', '1.5', '2']).cast(pa.decimal128(4, 2)) | -0.25 | 0 | 0 01 2
            """)
    void aRangeHoldsTheRowsWhoseValuesAreNear(String values, double from, double to, String wanted) throws IOException {
        assertThat(windows(values, BY_X.range(from, to))).isEqualTo(wanted);
    }

    @Test
    void rowsWithTheSameWindowShareOneCall() throws IOException {
        String table = "k=[1, 1, 1, 2, 2], x=[7, 7, 8, 8, 8], id=range(5)";
        Window near = Window.over(Groups.by("k").orderBy("x")).range(-1, 0);

        var tokens = drain(POOL.udf(MODULE, "token").window(tables.of(table), near, "result", "id"), "result");

        assertThat(tokens)
                .extracting(token -> token.toString().split(":", 2)[0])
                .containsExactly("01", "01", "012", "34", "34");
        assertThat(tokens.stream().distinct()).hasSize(3);
    }

    @Test
    void timesAreMeasuredInDurations() throws IOException {
        Window week = BY_X.range(Duration.ofDays(-7), Duration.ZERO);
        assertThat(windows("pa.array([0, 604_800_000, 604_800_001], pa.timestamp('ms'))", week))
                .isEqualTo("0 01 12");
        assertThat(windows("pa.array([0, 7, 8], pa.date32())", week)).isEqualTo("0 01 12");
    }

    @Test
    void peersShareAWindowInAnyOrder() throws IOException {
        assertThat(windows("['b', 'a', 'b', None]", BY_X.range(Window.FIRST, 0)))
                .isEqualTo("3 31 3102 3102");
        assertThat(windows("[[nan], [1.0], [nan]]", BY_X.range(0, 0))).isEqualTo("1 02 02");
        Window falling = Window.over(Groups.by().orderBy(Order.descending("x")));
        assertThat(windows("[1.0, None, 3.0, 2.0, nan]", falling.range(-1, 0))).isEqualTo("4 2 23 30 1");
        Window nullsFirst = Window.over(Groups.by().orderBy(new Order("x", true, true)));
        assertThat(windows("['a', None, 'b']", nullsFirst.range(0, Window.LAST)))
                .isEqualTo("120 20 0");
        Window nullsLast =
                Window.over(Groups.by().orderBy(new Order("x", false, false)).sorted());
        assertThat(windows("[1, 2, None]", nullsLast.range(0, 1))).isEqualTo("01 1 2");
    }

    @Test
    void aRangeThatHasNoMeaningIsRefused() {
        assertThatThrownBy(() -> windows("['a']", BY_X.range(-1, 0)))
                .isInstanceOf(BindingException.class)
                .hasMessageContaining("cannot be measured along an order column of type string");
        assertThatThrownBy(() -> windows("[1]", BY_X.range(Duration.ofDays(-1), null)))
                .hasMessageContaining("in durations");
        assertThatThrownBy(() -> windows("[1]", Window.over(Groups.by()).range(-1, 0)))
                .hasMessageContaining("one orderBy column");
    }

    @Test
    void partitionsThatCrossFramesAgreeWithAPlainSum() {
        Random random = new Random(16);
        List<Point> points = new ArrayList<>(IntStream.range(0, 400)
                .mapToObj(id -> new Point(random.nextInt(4), (long) random.nextInt(60), id))
                .toList());
        Udf total = POOL.udf(MODULE, "total").batchRows(30);
        Window window =
                Window.over(Groups.by("k").orderBy(Order.descending("x"))).range(-3, 1);
        List<Summed> sums =
                Records.list(Summed.class, total.window(Records.of(Point.class, points), window, "result", "id"));
        assertThat(sums)
                .hasSize(400)
                .allSatisfy(row -> assertThat(row.result)
                        .isEqualTo(points.stream()
                                .filter(other -> other.k == row.k && other.x <= row.x + 3 && other.x >= row.x - 1)
                                .mapToLong(Point::id)
                                .sum()));
    }

    @ParameterizedTest
    @CsvSource({"NaN, 0", "0, NaN", "Infinity, Infinity", "0, -Infinity"})
    void anEndThatIsNowhereIsRefusedByName(double from, double to) {
        assertThatThrownBy(() -> Window.over(Groups.by()).range(from, to))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessage("a window cannot start at " + from + " and end at " + to);
    }
}
