package dev.pyferry.it;

import static dev.pyferry.Expression.column;
import static dev.pyferry.Expression.constant;
import static dev.pyferry.it.Support.drain;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.Broadcast;
import dev.pyferry.Groups;
import dev.pyferry.Mode;
import dev.pyferry.PythonException;
import dev.pyferry.Source;
import dev.pyferry.Udf;
import dev.pyferry.View;
import dev.pyferry.Window;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A function that writes to what it is given changes nothing for another row or another caller. */
class SharedValuesTest extends ShapeTest {
    private static final Source MODULE = Source.text("""
            from dataclasses import dataclass, field
            from heapq import heappop

            def take(skip: int, heap: list[int]) -> int:
                return heappop(heap[skip:] if skip else heap)

            def append(user: str, base: list[str]) -> list[str]:
                base.append(user)
                return base

            def extended(user: str, base: list[str]) -> list[str]:
                return base + [user] if user else base

            @dataclass
            class Limits:
                by_user: dict[str, list[int]]

            def lower(user: str, limits: Limits) -> int:
                return limits.by_user[user].pop()

            def grow(n, items) -> int:
                items.append("more")
                return len(items)

            @dataclass
            class Basket:
                n: int
                items: list[int] = field(default_factory=list)

            def fill(basket: Basket) -> int:
                basket.items.append(basket.n)
                return len(basket.items)

            def spend(values):
                total = int(sum(values))
                getattr(values, "array", values)[0] = 100
                return total
            """);

    record Limits(Map<String, List<Integer>> byUser) {}

    @Test
    void heapqWritesOnlyToAFunctionsOwnList() {
        Udf take = POOL.udf(MODULE, "take").with("heap", List.of(1, 2));
        assertThatThrownBy(() -> take.call(0)).hasMessageContaining("Change a copy");
        assertThat(take.call(1)).isEqualTo(2L);
    }

    @Test
    void aWriteToABoundValueOrABroadcastFailsAndLeavesItAsItWas() {
        try (Broadcast broadcast = POOL.broadcast(List.of("public"))) {
            for (Object base : List.of(List.of("public"), broadcast)) {
                assertThatThrownBy(() ->
                                POOL.udf(MODULE, "append").with("base", base).call("alice"))
                        .isInstanceOf(PythonException.class)
                        .hasMessageContainingAll("This list came from with() or a Broadcast", "Change a copy");
                Udf extended = POOL.udf(MODULE, "extended").with("base", base);
                assertThat(extended.call("bob")).isEqualTo(List.of("public", "bob"));
                assertThat(extended.call("")).isEqualTo(List.of("public"));
            }
        }
    }

    @Test
    void aWriteDeepInABoundRecordFails() {
        Udf lower = POOL.udf(MODULE, "lower").with("limits", new Limits(Map.of("ann", List.of(1, 2))));
        assertThatThrownBy(() -> lower.call("ann")).hasMessageContaining("All calls share it");
    }

    @ParameterizedTest
    @EnumSource
    void eachRowOwnsItsConstantItsDictionaryEntryAndItsDefault(Mode mode) throws IOException {
        Udf grow = POOL.udf(MODULE, "grow").mode(mode);
        String rows = "n=[1, 2], b=[{'n': 1}] * 2, d=pa.DictionaryArray.from_arrays([0, 0], [['a']])";
        assertThat(drain(
                        POOL.select(
                                tables.of(rows),
                                grow.of(column("n"), constant(List.of("a"))).as("result")),
                        "result"))
                .containsExactly(2L, 2L);
        assertThat(drain(grow.apply(tables.of(rows), "n", "d"), "result")).containsExactly(2L, 2L);
        assertThat(drain(POOL.udf(MODULE, "fill").mode(mode).apply(tables.of(rows), "b"), "result"))
                .containsExactly(1L, 1L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"VALUES", "NUMPY", "PANDAS"})
    void eachWindowOwnsItsRows(View view) throws IOException {
        Udf spend = POOL.udf(MODULE, "spend").returns("long").view(view);
        Window sliding = Window.over(Groups.by().orderBy("n")).rows(-1, 0);
        assertThat(drain(spend.window(tables.of("n=[1, 2, 3]"), sliding, "result", "n"), "result"))
                .containsExactly(1L, 3L, 5L);
    }
}
