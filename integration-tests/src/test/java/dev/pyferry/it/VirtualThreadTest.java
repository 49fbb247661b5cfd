package dev.pyferry.it;

import static dev.pyferry.it.Support.drain;
import static dev.pyferry.it.Support.eventually;
import static dev.pyferry.it.Support.pool;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.PythonPool;
import dev.pyferry.Udf;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.io.TempDir;

@EnabledForJreRange(minVersion = 21)
class VirtualThreadTest {
    @AutoClose
    private final PythonPool pool = pool(2).build();

    @AutoClose("shutdownNow")
    private ExecutorService threads;

    /** By reflection, since the tests are compiled for Java 17. */
    @BeforeEach
    void start() throws ReflectiveOperationException {
        threads = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    }

    @Test
    void eachOfManyCallersGetsItsOwnResult() throws Exception {
        Udf same = pool.udf("limits:same_text");
        List<Future<Object>> calls = IntStream.range(0, 10_000)
                .mapToObj(i -> threads.submit(() -> same.call("n" + i)))
                .toList();
        for (int i = 0; i < calls.size(); i++) {
            assertThat(calls.get(i).get()).isEqualTo("n" + i);
        }
    }

    @Test
    void eachOfManyStreamsGetsItsOwnRows() throws Exception {
        Udf same = pool.udf("limits:identity").returns("long");
        try (BufferAllocator allocator = new RootAllocator()) {
            List<Future<List<Object>>> streams = IntStream.range(0, 100)
                    .mapToObj(i -> threads.submit(() ->
                            drain(same.apply(new Counting(allocator, 10L * i, 64), "x"), "result")))
                    .toList();
            for (int i = 0; i < streams.size(); i++) {
                assertThat(streams.get(i).get())
                        .isEqualTo(LongStream.range(0, 10L * i).boxed().toList());
            }
        }
    }

    /** There are more callers than the JVM will ever have carriers. If they held one each, the last would never run. */
    @Test
    void aCallerThatWaitsLetsGoOfItsCarrier(@TempDir Path scratch) throws Exception {
        Udf waitFor = pool.udf("limits:wait_for");
        Path go = scratch.resolve("go");
        AtomicInteger started = new AtomicInteger();
        List<Future<Object>> calls = IntStream.range(0, 1000)
                .mapToObj(i -> threads.submit(() -> {
                    started.incrementAndGet();
                    return waitFor.call(go.toString());
                }))
                .toList();
        eventually("every caller has started", () -> started.get() == calls.size());
        Files.createFile(go);
        for (Future<Object> call : calls) {
            assertThat(call.get()).isEqualTo(1L);
        }
    }
}
