package dev.pyferry.micrometer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.pyferry.FunctionStatistics;
import dev.pyferry.PythonException;
import dev.pyferry.PythonPool;
import dev.pyferry.Source;
import dev.pyferry.Udf;
import dev.pyferry.WorkerCrashedException;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class PyFerryMetricsTest {
    private static final Source CODE = Source.text("""
            import os

            def share(n: int) -> int:
                return 12 // n

            def crash(n: int) -> int:
                os._exit(n)
            """);

    private final MeterRegistry registry = new SimpleMeterRegistry();

    @AutoClose
    private final PythonPool pool = pool(1);

    private static PythonPool pool(int workers) {
        return PythonPool.builder()
                .python(Path.of(System.getProperty("test.python")))
                .workers(workers)
                .build();
    }

    private double count(String name, String function) {
        return registry.get("pyferry.function." + name)
                .tag("function", function)
                .functionCounter()
                .count();
    }

    @Test
    void publishesTheTotalsOfAFunction() {
        Udf share = pool.udf(CODE, "share");
        new PyFerryMetrics(pool).bindTo(registry);
        share.call(3L);
        share.call(4L);
        assertThatThrownBy(() -> share.call(0L)).isInstanceOf(PythonException.class);

        FunctionStatistics totals = pool.statistics().get("text:share");
        assertThat(count("rows", "text:share")).isEqualTo(3);
        assertThat(count("batches", "text:share")).isEqualTo(3);
        assertThat(count("errors", "text:share")).isEqualTo(1);
        assertThat(count("sent.bytes", "text:share")).isPositive().isEqualTo((double) totals.bytesSent());
        assertThat(count("received.bytes", "text:share")).isPositive().isEqualTo((double) totals.bytesReceived());
        Map.of(
                        "queue",
                        totals.queue(),
                        "java-encode",
                        totals.javaEncode(),
                        "transfer",
                        totals.transfer(),
                        "python-decode",
                        totals.pythonDecode(),
                        "function",
                        totals.function(),
                        "python-encode",
                        totals.pythonEncode(),
                        "java-decode",
                        totals.javaDecode())
                .forEach((step, time) -> {
                    var timer = registry.get("pyferry.function.time")
                            .tag("step", step)
                            .functionTimer();
                    assertThat(timer.count()).isEqualTo(3);
                    assertThat(timer.totalTime(NANOSECONDS)).isCloseTo((double) time.toNanos(), within(1.0));
                });
    }

    @Test
    void addsAFunctionThatIsLoadedLater() {
        new PyFerryMetrics(pool).bindTo(registry);
        assertThat(registry.find("pyferry.function.rows").meters()).isEmpty();

        pool.udf(CODE, "share").call(3L);

        assertThat(count("rows", "text:share")).isEqualTo(1);
    }

    @Test
    void aListenerHearsOfEachFunctionOnce() {
        List<String> heard = new ArrayList<>();
        pool.udf(CODE, "share");
        pool.onFunction(heard::add);
        pool.udf(CODE, "crash");
        pool.udf(Source.text("def share(n: int) -> int: return n"), "share");

        assertThat(heard).containsExactly("text:share", "text:crash", "text:share#2");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void publishesEachWorkersMemory() {
        new PyFerryMetrics(pool).bindTo(registry);
        pool.udf(Source.text("kept = b'x' * 50_000_000\ndef f(): pass"), "f");

        double bytes =
                registry.get("pyferry.worker.memory").tag("worker", "0").gauge().value();
        assertThat(bytes).isBetween(50e6, 120e6);
        assertThat(registry.get("pyferry.workers.memory").gauge().value()).isCloseTo(bytes, within(1e7));
        assertThat(pool.memory()).containsOnlyKeys(pool.health().pids());
    }

    @Test
    void countsCrashes() {
        new PyFerryMetrics(pool).bindTo(registry);
        Udf share = pool.udf(CODE, "share");

        assertThatThrownBy(() -> pool.udf(CODE, "crash").call(1L)).isInstanceOf(WorkerCrashedException.class);
        share.call(3L); // Answered by the replacement.

        assertThat(registry.get("pyferry.workers.crashes").functionCounter().count())
                .isEqualTo(1);
    }

    @Test
    void tellsPoolsApartByTheirTags() {
        try (PythonPool larger = pool(2)) {
            new PyFerryMetrics(pool, Tag.of("pool", "small")).bindTo(registry);
            new PyFerryMetrics(larger, Tag.of("pool", "large")).bindTo(registry);

            for (String name : List.of("pyferry.workers.wanted", "pyferry.workers.up")) {
                assertThat(registry.get(name).tag("pool", "small").gauge().value())
                        .isEqualTo(1);
                assertThat(registry.get(name).tag("pool", "large").gauge().value())
                        .isEqualTo(2);
            }
            assertThat(registry.get("pyferry.calls.queued")
                            .tag("pool", "large")
                            .gauge()
                            .value())
                    .isZero();
        }
    }
}
