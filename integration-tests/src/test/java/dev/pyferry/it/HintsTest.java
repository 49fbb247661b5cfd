package dev.pyferry.it;

import static dev.pyferry.it.Support.pool;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.BindingException;
import dev.pyferry.PythonPool;
import dev.pyferry.Source;
import dev.pyferry.View;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Hints whose names do not exist when the module runs. */
class HintsTest {
    public record Order(long id, String colour) {}

    private static final String MODELS = """
            import dataclasses, typing
            if typing.TYPE_CHECKING:
                from colours import Colour
            @dataclasses.dataclass
            class Order:
                id: int
                colour: Colour
            """;

    private static final String FUNCTIONS = """
            import dataclasses, typing
            if typing.TYPE_CHECKING:
                import not_installed
                from models import Order
                from only_stubs import Client, Series
                Orders = list[Order]
            def one(order: Order | None, client: Client = None) -> str: return order.colour.name
            def many(orders: Orders) -> dict[str, int]:
                return {each.colour.name.lower(): each.id for each in orders}
            def number(x: not_installed.Number) -> int: return x
            def lost(orders: list[Client]) -> int: return 0
            def result() -> list[Client]: return []
            def column(x: Series) -> int: return 0
            def batch(x: pd.Series) -> pd.Series[int]: return x
            class Shop:
                class Item(typing.NamedTuple):
                    id: int
                def id(self, item: Item) -> int: return item[0]
            nested = Shop().id
            """;

    @Test
    void aHintIsResolvedWherePossibleAndElseRefusedWhereItMatters(@TempDir Path directory) throws IOException {
        try (PythonPool pool = pool(1).path(directory).build()) {
            Source version = Source.text("import sys\ndef lazy() -> bool: return sys.version_info >= (3, 14)");
            // From Python 3.14, a module needs no import to put off its annotations.
            String future =
                    Boolean.TRUE.equals(pool.udf(version, "lazy").call()) ? "" : "from __future__ import annotations\n";
            Files.writeString(directory.resolve("colours.py"), "import enum\nColour = enum.Enum('Colour', 'RED')");
            Files.writeString(directory.resolve("models.py"), future + MODELS);
            Source source = Source.text(future + FUNCTIONS);
            Order order = new Order(7, "RED");

            assertThat(pool.udf(source, "one").call(order)).isEqualTo("RED");
            assertThat(pool.udf(source, "many").call(List.of(order))).isEqualTo(Map.of("red", 7L));
            assertThat(pool.udf(source, "nested").call(order)).isEqualTo(7L);
            assertThat(pool.udf(source, "number").call(3)).isEqualTo(3L);
            assertThat(pool.udf(source, "batch").signature().view()).contains(View.PANDAS);
            assertThatThrownBy(() -> pool.udf(source, "lost").call(List.of(order)))
                    .isInstanceOf(BindingException.class)
                    .hasMessageContainingAll("'Client'", "No module named 'only_stubs'");
            assertThatThrownBy(() -> pool.udf(source, "result").call())
                    .hasMessageContainingAll("list[Client]", "No module named 'only_stubs'");
            assertThatThrownBy(() -> pool.udf(source, "column").call(1)).hasMessageContaining("'Series'");
        }
    }
}
