package dev.pyferry.it;

import static dev.pyferry.Expression.column;
import static dev.pyferry.Expression.constant;
import static dev.pyferry.Expression.struct;
import static dev.pyferry.it.Support.drain;
import static dev.pyferry.it.Tables.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.Broadcast;
import dev.pyferry.Expression;
import dev.pyferry.Mode;
import dev.pyferry.OnError;
import dev.pyferry.Source;
import dev.pyferry.Udf;
import dev.pyferry.View;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExpressionTest extends ShapeTest {
    @ParameterizedTest
    @EnumSource
    void aChainInOneTripIsTheSameAsTwoTrips(Mode mode) throws IOException {
        Udf tenth = udf("tenth").mode(mode);
        Udf show = udf("show").mode(mode);
        assertThat(lines(POOL.select(counting(3, 2), show.of(tenth.of("x")).as("result"))))
                .isEqualTo(lines(show.apply(tenth.apply(counting(3, 2), "x"), "result")))
                .contains("[0.10000000149011612] {}");
    }

    @ParameterizedTest
    @EnumSource
    void aChainRefusesAValueThatDoesNotFitOnTheWay(Mode mode) {
        Udf whole = udf("tenth").returns("long").mode(mode);
        assertThatThrownBy(() -> lines(
                        POOL.select(tables.of("x=[0, 10, 20, 25]"), udf("show").of(whole.of("x")))))
                .hasMessageStartingWith("shapes:tenth returned 2.5 (float) for row 3");
    }

    @ParameterizedTest
    @EnumSource
    void aFunctionThatWritesToItsInputLeavesTheOthersAlone(Mode mode) throws IOException {
        Udf grow = udf("grow").mode(mode);
        Expression once = grow.of("x");
        assertThat(lines(POOL.append(
                        tables.of("x=[[7], [7]]"),
                        once.as("a"),
                        grow.of(once).as("b"),
                        grow.of("x").as("c"))))
                .containsExactly("x a b c", "[7] [7,1] [7,1,2] [7,1]", "[7] [7,1] [7,1,2] [7,1]");
    }

    @Test
    void aCallThatIsSharedAtEveryLevelIsPlannedOnce() throws IOException {
        Udf add = POOL.udf(Source.text("def add(a: int, b: int) -> int: return a + b"), "add");
        Expression sum = Expression.column("x");
        for (int level = 0; level < 50; level++) {
            sum = add.of(sum, sum);
        }
        assertThat(lines(POOL.select(tables.of("x=[1]"), sum))).containsExactly("add", "" + (1L << 50));
    }

    @Test
    void aTripTakesTheModeThatAllItsFunctionsCanUse() throws IOException {
        Udf same = POOL.udf(Source.text("def same(x): return x"), "same").returns("long");
        Expression rows = same.mode(Mode.PICKLE_BATCH).of("x").as("a");
        Expression batches = same.view(View.PANDAS).mode(Mode.ARROW).of("x").as("b");
        assertThat(lines(POOL.select(tables.of("x=[1]"), rows, batches))).containsExactly("a b", "1 1");
    }

    @Test
    void anExpressionThatIsUsedTwiceRunsOnce() throws IOException {
        Expression ticket = udf("ticket").of();
        List<String> lines =
                lines(POOL.select(counting(4, 2), ticket.as("a"), udf("show").of(ticket), ticket.as("b")));
        assertThat(lines.subList(1, 5)).allMatch(line -> line.matches("(\\d+) \\[\\1] \\{} \\1"));
    }

    @Test
    void aVectorisedFunctionOfNoArgumentsCanShareATrip() throws IOException {
        assertThat(lines(POOL.select(
                        counting(2, 2), udf("one").of(), udf("tenth").of("x"))))
                .containsExactly("one tenth", "1 0.0", "1 0.1");
    }

    @Test
    void functionsOfAnyViewShareATrip() throws IOException {
        Udf twice = POOL.udf("plain:double");
        assertThat(lines(POOL.append(
                        counting(2, 2),
                        twice.of("x").as("x"),
                        udf("negated").of(twice.of(twice.of("x"))),
                        udf("tenth").of("x"))))
                .containsExactly("x negated tenth", "0 0.0 0.0", "2 -4.0 0.1");
        assertThat(POOL.statistics()
                        .get("plain:double + shapes:negated + shapes:tenth")
                        .batches())
                .isEqualTo(1);
    }

    @Test
    void aFailureInAChainNamesItsOwnFunction() {
        assertThatThrownBy(() -> lines(POOL.select(
                        tables.of("x=[1, 1, 1, 0]"),
                        udf("show").of(udf("reciprocal").of("x")))))
                .hasMessageStartingWith("shapes:reciprocal raised ZeroDivisionError for row 3");
    }

    @Test
    void argumentsMayBeKeywordsConstantsAndStructs() throws IOException {
        Udf show = udf("show").with("bound", List.of(1, 2));
        assertThat(lines(POOL.select(
                        tables.of("a=[1], b=['x']"),
                        show.of(column("a").keyword("k"), struct("a", "b"), constant(null)))))
                .containsExactly("show", "[{'a': 1, 'b': 'x'}, None] {'k': 1, 'bound': [1, 2]}");
        try (Counting input = counting(1, 1)) {
            assertThatThrownBy(
                            () -> POOL.select(input, udf("tenth").of(column("x").keyword("y"))))
                    .hasMessageContaining("no parameter \"y\"");
            assertThatThrownBy(() -> udf("look_up").apply(input, "x")).hasMessageContaining("takes 2 arguments");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"reciprocal", "reciprocal_later"})
    void nullRowsCanBeSkippedAndFailedRowsForgiven(String name) throws IOException {
        String input = "x=[2, None, 0, 4]";
        Udf reciprocal = udf(name).skipNulls();
        for (Mode mode : Mode.values()) {
            assertThat(drain(reciprocal.mode(mode).onError(OnError.NULL).apply(tables.of(input), "x"), "result"))
                    .containsExactly(0.5, null, null, 0.25);
            assertThat(lines(reciprocal.mode(mode).onError(OnError.VALUE).apply(tables.of(input), "x")))
                    .containsExactly(
                            "result",
                            "{\"value\":0.5}",
                            "{}",
                            "{\"error\":\"ZeroDivisionError: division by zero\"}",
                            "{\"value\":0.25}");
        }
        assertThatThrownBy(() -> lines(reciprocal.apply(tables.of(input), "x"))).hasMessageContaining("for row 2");
    }

    @Test
    void aVectorisedFunctionNeverSeesSkippedRowsAndLosesOnlyBadOnesIfPure() throws IOException {
        assertThat(drain(udf("negated").skipNulls().apply(tables.of("x=[None, 1.0, None, None, 2.0]"), "x"), "result"))
                .containsExactly(null, -1.0, null, null, -2.0);
        Udf reject = POOL.udf("vectorised:reject_13").onError(OnError.NULL);
        assertThat(drain(reject.apply(tables.of("x=[1, 2, 3, 13]"), "x"), "result"))
                .containsExactly(1L, 2L, null, null);
        assertThat(drain(reject.pure().apply(tables.of("x=[1, 2, 3, 13]"), "x"), "result"))
                .containsExactly(1L, 2L, 3L, null);
    }

    @Test
    void aBroadcastIsOneObjectOnEachWorkerUntilItIsClosedAndCountersAddUp() throws IOException {
        Udf lookUp;
        try (Broadcast table = POOL.broadcast(Map.of(1L, "one"))) {
            lookUp = udf("look_up").with("table", table);
            List<Object> found = drain(lookUp.apply(counting(10_000, 100), "x"), "result");
            assertThat(found.get(1)).asString().startsWith("one ");
            assertThat(found.stream()
                            .map(text -> text.toString().split(" ", -1)[1])
                            .distinct())
                    .hasSizeLessThanOrEqualTo(POOL.health().pids().size());
            assertThat(POOL.counters()).containsEntry("look-ups", 10_000L);
        }
        assertThatThrownBy(() -> lookUp.call(1L)).hasMessageContaining("has been closed");
    }

    @Test
    void listsOfOneLengthAreOneMatrixInNumpy() throws IOException {
        String input = "v=pa.array([[3, 4], [6, 8], [5, 12]], pa.list_(pa.float32(), 2))";
        assertThat(drain(udf("norms").apply(tables.of(input), "v"), "result")).containsExactly(5.0, 10.0, 13.0);
        assertThat(udf("norms").call((Object) new double[] {3, 4})).isEqualTo(5.0);
    }
}
