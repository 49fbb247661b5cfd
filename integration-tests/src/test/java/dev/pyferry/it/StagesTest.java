package dev.pyferry.it;

import static dev.pyferry.Expression.column;
import static dev.pyferry.Expression.struct;
import static dev.pyferry.Expression.table;
import static dev.pyferry.it.Tables.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.Expression;
import dev.pyferry.Groups;
import dev.pyferry.Source;
import dev.pyferry.Udf;
import dev.pyferry.Window;
import java.io.IOException;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;

/** Calls whose results go to a function of another shape, or to or from an iterator function. */
class StagesTest extends ShapeTest {
    private static final String ROWS = "k=pa.array(['a', 'b', 'a']).dictionary_encode(), n=[1, 2, 3]";
    private static final Source MODULE = Source.text("""
            import os
            from collections.abc import Iterator
            import pandas as pd

            def square(n: int) -> int:
                return n * n

            def inverse(n: int) -> float:
                return 1 / (n - 3)

            def random(n: int) -> str:
                return os.urandom(8).hex()

            def equal(pair) -> bool:
                return pair.a == pair.b

            def total(column: list[int]) -> int:
                return sum(column)

            def running(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
                before = 0
                for batch in batches:
                    yield before + batch.cumsum()
                    before += batch.sum()

            def shown(row, n: int) -> Iterator[str]:
                yield f"{list(row)}{n}"
            """);

    private static Udf f(String name) {
        return name.equals("running") ? POOL.udf(MODULE, name).returns("long") : POOL.udf(MODULE, name);
    }

    @Test
    void aScalarCallMayBeTheArgumentOfAnyShape() throws IOException {
        Expression squares = f("total").of(f("square").of("n"));
        assertThat(lines(POOL.aggregate(
                        tables.of(ROWS),
                        Groups.by("k"),
                        squares,
                        f("total").of("n").as("plain"))))
                .containsExactly("k total plain", "a 10 4", "b 4 2");
        assertThat(lines(POOL.window(
                        tables.of(ROWS), Window.over(Groups.by().orderBy("n")).range(-1, 0), squares)))
                .containsExactly("k n total", "a 1 1", "b 2 5", "a 3 13");
        assertThat(lines(f("shown")
                        .lateral(tables.of("n=[3]"), table(), f("square").of("n"))))
                .containsExactly("n result", "3 ['n']9");
    }

    @Test
    void iteratorFunctionsChainWithEachOtherAndWithScalarOnes() throws IOException {
        Expression running = f("running").of("n");
        assertThat(lines(POOL.select(
                        tables.of(ROWS),
                        f("running").of(f("square").of(running)).as("chain"),
                        running,
                        running.as("again"))))
                .containsExactly("chain running again", "1 1 1", "10 3 3", "46 6 6");
    }

    @Test
    void appendingKeepsDictionariesAndReplacesOnlyAtTheEnd() throws IOException {
        try (ArrowReader out = POOL.append(
                tables.of(ROWS), f("running").of("n").as("n"), f("square").of("n"))) {
            assertThat(out.loadNextBatch()).isTrue();
            assertThat(out.getVectorSchemaRoot().contentToTSVString()).isEqualTo("k\tn\tsquare\n0\t1\t1\n1\t3\t4\n");
            long id = out.getVectorSchemaRoot()
                    .getVector("k")
                    .getField()
                    .getDictionary()
                    .getId();
            assertThat(out.lookup(id).getVector().getObject(1)).hasToString("b");
        }
    }

    @Test
    void anExpressionThatIsUsedTwiceRunsOnce() throws IOException {
        Expression random = f("random").of("n");
        assertThat(lines(POOL.select(tables.of("n=[1]"), f("equal").of(struct(random.as("a"), random.as("b"))))))
                .containsExactly("equal", "true");
    }

    @Test
    void errorsNameTheInputsOwnRowsAndColumns() throws IOException {
        assertThatThrownBy(() -> lines(POOL.aggregate(
                        tables.of(ROWS), Groups.by(), f("total").of(f("inverse").of("n")))))
                .hasMessageContaining("inverse raised ZeroDivisionError for row 2");
        try (ArrowReader rows = tables.of(ROWS)) {
            assertThatThrownBy(() -> POOL.aggregate(
                            rows,
                            Groups.by(),
                            f("total").of(f("square").of("n")),
                            f("total").of(column("z")).as("z")))
                    .hasMessageEndingWith("Its columns are [k, n].");
            assertThatThrownBy(() -> POOL.aggregate(
                            rows, Groups.by("z"), f("total").of(f("square").of("n"))))
                    .hasMessageEndingWith("Its columns are [k, n].");
        }
    }
}
