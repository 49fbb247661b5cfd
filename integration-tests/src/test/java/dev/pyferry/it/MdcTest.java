package dev.pyferry.it;

import static dev.pyferry.it.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import dev.pyferry.Bulk;
import dev.pyferry.Pure;
import dev.pyferry.PythonPool;
import dev.pyferry.Source;
import dev.pyferry.WorkerCrashedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** Each line of Python's log has its own caller's MDC, and never a neighbour's. */
class MdcTest {
    private static final int CALLS = 300;
    private static final Source CODE = Source.text("""
            import asyncio, logging, os, sys, threading
            import numpy as np

            log = logging.getLogger("mdc")

            def row(n: int) -> int:
                log.warning("%d", n)
                return 1 // (n % 7)

            def whole(values: np.ndarray) -> int:
                return row(int(values[0]))

            async def waits(n: int) -> int:
                await asyncio.sleep(n % 3 / 1000)
                return await asyncio.to_thread(row, n) if n % 2 else row(n)

            def batch(ns: np.ndarray) -> np.ndarray:
                log.warning("%s", " ".join(map(str, ns)))
                return ns

            def items(n: int):
                try:
                    log.warning("began %d", n)
                    yield from range(10**9)
                finally:
                    log.warning("closed %d", n)

            async def async_items(n: int):
                for item in items(n):
                    yield item

            def awkward() -> None:
                sys.stderr.write("unfinished")
                log.warning("first\\n" + "x" * 9000 + "tail")
                thread = threading.Thread(target=log.warning, args=["thread"])
                thread.start()
                thread.join()

            def crash() -> None:
                log.warning("last words")
                os._exit(3)
            """);

    interface Logging {
        long row(long n);

        @Bulk("row")
        long[] rows(long[] n);

        Stream<Long> items(long n);

        Stream<Long> asyncItems(long n);

        void awkward();

        void crash();
    }

    interface Futures {
        CompletableFuture<Long> row(long n);

        CompletableFuture<Long> whole(long[] values);

        CompletableFuture<Long> waits(long n);

        @Pure
        CompletableFuture<Long> batch(long n);
    }

    @AutoClose
    private static final PythonPool POOL = Support.pool(1).build();

    private static final Logging LOGGING = POOL.bind(Logging.class, CODE);
    private static final Futures FUTURES = POOL.bind(Futures.class, CODE);

    private final Logger logger = (Logger) LoggerFactory.getLogger("dev.pyferry.python.mdc");
    private final Map<String, Map<String, String>> lines = new ConcurrentHashMap<>();
    private final ReentrantLock appending = new ReentrantLock();

    @BeforeEach
    void listen() {
        var appender = new AppenderBase<ILoggingEvent>() {
            @Override
            protected void append(ILoggingEvent event) {
                appending.lock();
                try {
                    lines.put(event.getFormattedMessage(), event.getMDCPropertyMap());
                } finally {
                    appending.unlock();
                }
            }
        };
        appender.start();
        logger.setAdditive(false);
        logger.addAppender(appender);
    }

    @AfterEach
    void stopListening() {
        logger.detachAndStopAllAppenders();
        MDC.clear();
    }

    /** Every fifth caller has no MDC. */
    private static Map<String, String> mdc(int n) {
        return n % 5 == 0 ? Map.of() : Map.of("request", "r" + n, "tenant", "acme");
    }

    private Map<String, String> mdcOf(String line) {
        eventually(line + " is logged", () -> lines.containsKey(line));
        return lines.get(line);
    }

    /** The log is held up until every call has its answer, so each line is read after its call has ended. */
    private void callAll(IntFunction<Map<String, String>> mdc, IntFunction<CompletableFuture<Long>> call) {
        List<CompletableFuture<Long>> answers = new ArrayList<>();
        appending.lock();
        try {
            for (int n = 0; n < CALLS; n++) {
                MDC.setContextMap(mdc.apply(n));
                answers.add(call.apply(n).exceptionally(failure -> 0L));
            }
            answers.forEach(CompletableFuture::join);
        } finally {
            appending.unlock();
        }
    }

    private void eachLineHasItsCallersMdc(IntFunction<CompletableFuture<Long>> call) {
        callAll(MdcTest::mdc, call);
        for (int n = 0; n < CALLS; n++) {
            assertThat(mdcOf(String.valueOf(n))).as("line %d", n).isEqualTo(mdc(n));
        }
        assertThat(POOL.counters()).isEmpty();
    }

    private static long batches(String function) {
        return POOL.statistics().get("text:" + function).batches();
    }

    @Test
    void blockingCalls() {
        eachLineHasItsCallersMdc(n -> CompletableFuture.supplyAsync(() -> LOGGING.row(n), Runnable::run));
    }

    @Test
    void mergedCallsOfWhichSomeFail() {
        long before = batches("row");
        eachLineHasItsCallersMdc(FUTURES::row);
        assertThat(batches("row") - before).isBetween(1L, CALLS - 1L);
    }

    @Test
    void callsWithWholeArrays() {
        eachLineHasItsCallersMdc(n -> FUTURES.whole(new long[] {n}));
    }

    @Test
    void coroutinesThatOverlap() {
        eachLineHasItsCallersMdc(FUTURES::waits);
    }

    @Test
    void aBulkCall() {
        MDC.setContextMap(mdc(1));
        LOGGING.rows(new long[] {1, 2, 3});
        assertThat(List.of(mdcOf("1"), mdcOf("2"), mdcOf("3"))).containsOnly(mdc(1));
    }

    @Test
    void aGeneratorHasTheMdcOfItsCallerAndNotOfItsReader() {
        MDC.setContextMap(mdc(1));
        Stream<Long> first = LOGGING.items(1);
        MDC.setContextMap(mdc(2));
        Stream<Long> second = LOGGING.asyncItems(2);
        MDC.setContextMap(mdc(3));
        for (Stream<Long> stream : List.of(first, second)) {
            try (stream) {
                assertThat(stream.skip(100).findFirst()).hasValue(100L);
            }
        }

        assertThat(List.of(mdcOf("began 1"), mdcOf("closed 1"))).containsOnly(mdc(1));
        assertThat(List.of(mdcOf("began 2"), mdcOf("closed 2"))).containsOnly(mdc(2));
    }

    @Test
    void aForkedWorker() {
        try (PythonPool preloaded = Support.pool(1).preload(true).build()) {
            eachLineHasItsCallersMdc(preloaded.bind(Futures.class, CODE)::row);
        }
    }

    @Test
    void aLineForSeveralCallersHasWhatTheyShare() {
        callAll(n -> Map.of("request", "r" + n, "tenant", "acme"), FUTURES::batch);
        eventually(
                "the last batch is logged",
                () -> lines.keySet().stream().anyMatch(line -> line.endsWith(String.valueOf(CALLS - 1))));

        assertThat(lines).hasSizeLessThan(CALLS);
        lines.forEach((line, mdc) -> assertThat(mdc)
                .isEqualTo(
                        line.contains(" ")
                                ? Map.of("tenant", "acme")
                                : Map.of("tenant", "acme", "request", "r" + line)));
    }

    @Test
    void everyPartOfAMessageHasTheMdcButAnotherThreadHasNone() {
        MDC.setContextMap(mdc(1));
        LOGGING.awkward();

        assertThat(mdcOf("thread")).isEmpty();
        lines.remove("thread");
        assertThat(lines.keySet()).hasSize(3).contains("first").anyMatch(line -> line.endsWith("tail"));
        assertThat(lines.values()).containsOnly(mdc(1));
    }

    @Test
    void theLastWordsOfAWorker() {
        MDC.setContextMap(mdc(1));
        assertThatThrownBy(LOGGING::crash)
                .isInstanceOf(WorkerCrashedException.class)
                .hasMessageContaining("WARNING:mdc:last words");
        assertThat(mdcOf("last words")).isEqualTo(mdc(1));
    }
}
