package dev.pyferry.micrometer;

import dev.pyferry.FunctionStatistics;
import dev.pyferry.Health;
import dev.pyferry.PythonPool;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Publishes {@link PythonPool#health} as {@code pyferry.workers.*} and {@code pyferry.calls.queued}, {@link
 * PythonPool#memory} as {@code pyferry.workers.memory} and, with the tag {@code worker}, {@code pyferry.worker.memory}, and
 * {@link PythonPool#statistics} as {@code pyferry.function.*} with the tag {@code function}. Functions that are loaded
 * later are added as they come. The meters read the pool when they are scraped, so they cost a call nothing.
 */
public final class PyFerryMetrics implements MeterBinder {
    private final PythonPool pool;
    private final Tags tags;
    private Map<Long, Long> memory = Map.of();
    private long measuredAt;

    /** @param tags added to every meter; pools that share a registry must differ in them */
    public PyFerryMetrics(PythonPool pool, Tag... tags) {
        this.pool = pool;
        this.tags = Tags.of(tags);
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        gauge(registry, "workers.wanted", "The size of the pool", Health::size);
        gauge(
                registry,
                "workers.up",
                "Workers that take calls",
                health -> health.pids().size());
        gauge(registry, "workers.busy", "Workers that are at work", Health::busy);
        gauge(registry, "calls.queued", "Calls that count against the queue limit", Health::queued);
        FunctionCounter.builder(
                        "pyferry.workers.crashes", pool, it -> it.health().crashes())
                .description("Workers that died or were killed")
                .tags(tags)
                .register(registry);
        registerMemory(registry);
        pool.onFunction(function -> new FunctionMeters(registry, function).register());
    }

    /** Workers are numbered by their place in {@link Health#pids}, since a tag for each process id would grow for ever. */
    private void registerMemory(MeterRegistry registry) {
        Gauge.builder(
                        "pyferry.workers.memory",
                        () -> memory().values().stream().reduce(Long::sum).orElse(null))
                .description("The proportional memory of all the pool's processes")
                .baseUnit("bytes")
                .tags(tags)
                .register(registry);
        IntStream.range(0, pool.health().size())
                .forEach(place -> Gauge.builder("pyferry.worker.memory", () -> {
                            List<Long> pids = pool.health().pids();
                            return place < pids.size() ? memory().get(pids.get(place)) : null;
                        })
                        .description("The proportional memory of one worker")
                        .baseUnit("bytes")
                        .tags(tags.and("worker", Integer.toString(place)))
                        .register(registry));
    }

    /** Measuring walks each process's page tables, so the gauges of one scrape share one reading. */
    private synchronized Map<Long, Long> memory() {
        if (memory.isEmpty() || System.nanoTime() - measuredAt > TimeUnit.SECONDS.toNanos(1)) {
            memory = pool.memory();
            measuredAt = System.nanoTime();
        }
        return memory;
    }

    private void gauge(MeterRegistry registry, String name, String description, ToDoubleFunction<Health> value) {
        Gauge.builder("pyferry." + name, pool, it -> value.applyAsDouble(it.health()))
                .description(description)
                .tags(tags)
                .register(registry);
    }

    private final class FunctionMeters {
        private final MeterRegistry registry;
        private final String function;

        FunctionMeters(MeterRegistry registry, String function) {
            this.registry = registry;
            this.function = function;
        }

        void register() {
            counter("rows", "Rows and single calls sent to Python", FunctionStatistics::rows);
            counter("batches", "Round trips to Python", FunctionStatistics::batches);
            counter("errors", "Calls, batches and rows that failed", FunctionStatistics::errors);
            counter("sent.bytes", "Bytes of arguments", FunctionStatistics::bytesSent);
            counter("received.bytes", "Bytes of results", FunctionStatistics::bytesReceived);
            timer("queue", FunctionStatistics::queue);
            timer("java-encode", FunctionStatistics::javaEncode);
            timer("transfer", FunctionStatistics::transfer);
            timer("python-decode", FunctionStatistics::pythonDecode);
            timer("function", FunctionStatistics::function);
            timer("python-encode", FunctionStatistics::pythonEncode);
            timer("java-decode", FunctionStatistics::javaDecode);
        }

        private void counter(String name, String description, ToDoubleFunction<FunctionStatistics> value) {
            FunctionCounter.builder("pyferry.function." + name, pool, it -> value.applyAsDouble(totals(it)))
                    .description(description)
                    .tags(tags.and("function", function))
                    .register(registry);
        }

        private void timer(String step, Function<FunctionStatistics, Duration> time) {
            FunctionTimer.builder(
                            "pyferry.function.time",
                            pool,
                            it -> totals(it).batches(),
                            it -> time.apply(totals(it)).toNanos(),
                            TimeUnit.NANOSECONDS)
                    .description("The time that batches spent in one step")
                    .tags(tags.and("function", function, "step", step))
                    .register(registry);
        }

        private FunctionStatistics totals(PythonPool source) {
            return Objects.requireNonNull(source.statistics().get(function));
        }
    }
}
