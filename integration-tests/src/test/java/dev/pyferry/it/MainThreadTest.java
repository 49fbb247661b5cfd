package dev.pyferry.it;

import static dev.pyferry.it.Support.drain;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.Groups;
import dev.pyferry.OnError;
import dev.pyferry.Source;
import java.io.IOException;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A function runs on the main thread, in the context that its import left, in every shape and at every size. */
class MainThreadTest extends ShapeTest {
    private static final Source CODE = Source.text("""
            import asyncio, decimal, queue, signal, sqlite3, threading
            from collections.abc import Iterator
            import numpy as np
            from pyferry import udf

            decimal.getcontext().rounding = decimal.ROUND_HALF_UP
            database = sqlite3.connect(":memory:")

            def cents() -> int:
                database.execute("select 1")
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                return int(decimal.Decimal("12.5").quantize(decimal.Decimal(1)))

            def with_loop() -> int:
                return asyncio.run(asyncio.sleep(0, cents()))

            async def later(x: int) -> int:
                await asyncio.sleep(0)
                return cents()

            def group(xs: np.ndarray) -> int:
                return with_loop()

            def streamed_group(batches: Iterator[np.ndarray]) -> int:
                return min(with_loop() for _ in batches)

            @udf("long")
            def iterator(batches: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
                for xs in batches:
                    yield np.full(len(xs), with_loop())

            @udf("long")
            def prefetching(batches: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
                ready = queue.Queue(2)
                threading.Thread(target=lambda: [*map(ready.put, batches), ready.put(None)]).start()
                while (xs := ready.get()) is not None:
                    yield xs

            class Table:
                def eval(self, x: int) -> Iterator[int]:
                    yield with_loop()
            """);

    @ParameterizedTest
    @ValueSource(ints = {1000, 140_000})
    void inAGroupOfAnySize(int rows) throws IOException {
        for (String name : List.of("group", "streamed_group")) {
            assertThat(drain(POOL.udf(CODE, name).aggregate(counting(rows, 50_000), Groups.by(), "x"), "result"))
                    .containsExactly(13L);
        }
    }

    @Test
    void inAsyncFunctionsIteratorsAndTableClasses() throws IOException {
        assertThat(POOL.udf(CODE, "later").call(1)).isEqualTo(13L);
        assertThat(drain(
                        POOL.udf(CODE, "later")
                                .skipNulls()
                                .onError(OnError.NULL)
                                .apply(counting(6, 2), "x"),
                        "result"))
                .hasSize(6)
                .containsOnly(13L);
        assertThat(POOL.udf(CODE, "with_loop").call()).isEqualTo(13L);
        assertThat(drain(POOL.udf(CODE, "iterator").apply(counting(6, 2), "x"), "result"))
                .hasSize(6)
                .containsOnly(13L);
        assertThat(drain(POOL.udf(CODE, "Table").flatMap(counting(6, 2), "x"), "result"))
                .hasSize(6)
                .containsOnly(13L);
    }

    @Test
    void anIteratorMayTakeItsInputOnAThreadOfItsOwn() throws IOException {
        assertThat(drain(POOL.udf(CODE, "prefetching").apply(counting(300, 3), "x"), "result"))
                .isEqualTo(LongStream.range(0, 300).boxed().toList());
    }
}
