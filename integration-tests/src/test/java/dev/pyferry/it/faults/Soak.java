package dev.pyferry.it.faults;

import static dev.pyferry.it.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.Health;
import dev.pyferry.PythonPool;
import dev.pyferry.it.Support;
import dev.pyferry.it.faults.Traffic.End;
import dev.pyferry.it.faults.Traffic.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * The soak of integration-tests/README.md. Its name keeps it out of the usual build.
 *
 * <p>The calls are cut into one slice for each kill, so that every kill lands amid traffic however fast the machine is.
 * Each slice also edits the source on disk to give wrong answers. For the first two fifths one worker is never killed,
 * since only a long life can show a leak in Python. After that each slice has a poisoned call too, and some a reload.
 */
class Soak {
    private static final int CALLERS = 8;
    /** A shorter run is still warming up at its first reading, so only the gauges that have no slack are judged. */
    private static final long ENOUGH_TO_WARM = 2_000_000;

    private final Random random = new Random(Long.getLong("soak.seed", 1));
    private final long calls;
    private final int kills;
    private PythonPool pool;
    private Ledger ledger;
    private Traffic traffic;
    private long spared;
    private long victim;
    private long made;
    private Path file;
    private String source;
    private boolean stormy;

    Soak() {
        calls = Long.getLong("soak.calls", defaultCalls());
        kills = Integer.getInteger("soak.kills", defaultKills());
    }

    long defaultCalls() {
        return 10_000_000;
    }

    int defaultKills() {
        return 1_000;
    }

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void nothingIsWrongLostRepeatedOrLeaked(@TempDir Path directory) throws Exception {
        assertThat(kills).as("soak.kills").isGreaterThanOrEqualTo(2);
        assertThat(calls).as("soak.calls").isGreaterThanOrEqualTo(kills);
        long started = System.nanoTime();
        ledger = new Ledger(directory.resolve("ledger"));
        file = directory.resolve("soak.py");
        source = Files.readString(Support.FUNCTIONS.resolve("soak.py"));
        Files.writeString(file, source);
        ExecutorService callers = Executors.newFixedThreadPool(CALLERS + 1);
        try (BufferAllocator allocator = new RootAllocator();
                PythonPool built = PythonPool.builder()
                        .python(Support.PYTHON)
                        .workers(3)
                        .path(directory)
                        .env("LEDGER", directory + "/ledger")
                        .grace(Duration.ofSeconds(30))
                        .queueLimit(Integer.MAX_VALUE)
                        .build()) {
            pool = built;
            spared = pool.health().pids().get(0);
            traffic = new Traffic(pool, allocator, ledger);
            // A short run has no time to wait for the workers that streams have added, and replaces all of them.
            stormy = calls < ENOUGH_TO_WARM;
            List<Gauge> warm = runUntil(Math.max(1, kills / 5), callers, allocator);
            List<Gauge> calm = stormy ? warm : runUntil(2 * kills / 5, callers, allocator);
            stormy = true;
            List<Gauge> last = runUntil(kills, callers, allocator);
            for (int i = 0; i < last.size(); i++) {
                last.set(i, last.get(i).name().startsWith("worker") ? calm.get(i) : last.get(i));
            }

            System.out.print(report(warm, last, Duration.ofNanos(System.nanoTime() - started)));
            ledger.checkNoneRanTwice();
            assertThat(Stream.of(Kind.values()).mapToLong(this::ended).sum()).isEqualTo(calls + ended(Kind.POISONED));
            assertThat(ended(Kind.POISONED)).isPositive();
            for (int i = 0; i < last.size(); i++) {
                if (calls >= ENOUGH_TO_WARM || last.get(i).slack() == 0) {
                    assertThat(last.get(i).isFlatSince(warm.get(i)))
                            .as("flat: " + last.get(i).beside(warm.get(i)))
                            .isTrue();
                }
            }
        } finally {
            callers.shutdownNow();
        }
    }

    /** Returns the gauges of the pool when it is whole and at rest. */
    private List<Gauge> runUntil(int killCount, ExecutorService callers, BufferAllocator allocator) throws Exception {
        while (ledger.killed.size() < killCount) {
            runSlice(calls * (ledger.killed.size() + 1) / kills - made, callers);
        }
        if (stormy) {
            reload();
        }
        eventually("the pool is at rest", () -> {
            System.gc();
            LockSupport.parkNanos(100_000_000);
            Health health = pool.health();
            return health.pids().size() == health.size() && health.busy() + health.queued() == 0;
        });
        if (!stormy) {
            assertThat(pool.health().crashes()).as("deaths").isEqualTo(killCount);
        }
        return new ArrayList<>(
                Gauge.read(allocator, stormy ? pool.health().pids().get(0) : spared));
    }

    private void reload() throws IOException {
        Files.writeString(file, source + "# " + made);
        pool.reload();
    }

    private void runSlice(long size, ExecutorService callers) throws Exception {
        long killAt = ledger.rows() + random.nextLong(size);
        List<Future<?>> bursts = new ArrayList<>();
        for (int i = 0; i < CALLERS; i++) {
            int share = Math.toIntExact((size + i) / CALLERS);
            Random own = new Random(random.nextLong());
            bursts.add(callers.submit(() -> {
                traffic.run(share, own);
                return null;
            }));
        }
        Files.writeString(file, source.replace("3 * x", "4 * x"));
        if (stormy) {
            Random own = new Random(random.nextLong());
            bursts.add(callers.submit(() -> {
                traffic.poison(own);
                return null;
            }));
        }
        while (ledger.rows() < killAt && bursts.stream().noneMatch(Future::isDone)) {
            LockSupport.parkNanos(200_000);
        }
        eventually(
                "there is a worker to kill",
                () -> (victim = victims().stream().findFirst().orElse(0L)) > 0);
        ledger.killed.add(victim);
        Support.kill(victim);
        if (stormy && ledger.killed.size() % 20 == 3) {
            reload();
        }
        for (Future<?> burst : bursts) {
            // A call that never ends is a lost one.
            burst.get(5, TimeUnit.MINUTES);
        }
        made += size;
    }

    private List<Long> victims() {
        return pool.health().pids().stream()
                .filter(pid -> pid != spared && !ledger.killed.contains(pid))
                .toList();
    }

    private long ended(Kind kind) {
        return Stream.of(End.values())
                .mapToLong(end -> traffic.count(kind, end))
                .sum();
    }

    private String report(List<Gauge> warm, List<Gauge> last, Duration time) {
        StringBuilder out = new StringBuilder(String.format(
                Locale.ROOT,
                "%n%,d calls of %,d rows, and %,d kills, in %d s%n%n%-13s",
                calls,
                ledger.rows(),
                kills,
                time.toSeconds(),
                ""));
        for (End end : End.values()) {
            out.append(String.format("%11s", end.name().toLowerCase(Locale.ROOT)));
        }
        for (Kind kind : Kind.values()) {
            out.append(String.format("%n%-13s", kind.name().toLowerCase(Locale.ROOT)));
            for (End end : End.values()) {
                out.append(String.format(Locale.ROOT, "%,11d", traffic.count(kind, end)));
            }
        }
        out.append(String.format("%n%n%-24s %10s %10s %10s%n", "", "warm", "last", "may rise"));
        for (int i = 0; i < last.size(); i++) {
            out.append(last.get(i).beside(warm.get(i))).append('\n');
        }
        return out.toString();
    }
}
