package dev.pyferry.it;

import static dev.pyferry.it.Support.eventually;
import static dev.pyferry.it.Support.pool;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.BindingException;
import dev.pyferry.CallTimeoutException;
import dev.pyferry.PythonException;
import dev.pyferry.PythonPool;
import dev.pyferry.Source;
import dev.pyferry.WorkerCrashedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class SupervisionTest {
    @TempDir
    Path directory;

    interface Versioned {
        int version();
    }

    private void writeVersion(String body) throws IOException {
        Files.writeString(
                directory.resolve("versioned.py"), "from number import NUMBER\ndef version() -> int: return NUMBER");
        Files.writeString(directory.resolve("number.py"), body);
    }

    @Test
    void aCrashTellsTheSignalTheStackAndTheLastOutput() {
        try (PythonPool pool = pool(1).build()) {
            Plain plain = pool.bind(Plain.class, "plain");
            String cause = OS.WINDOWS.isCurrentOs() ? "exception 0xC0000005 (access violation)" : "signal 11 (SIGSEGV)";
            assertThatThrownBy(plain::segfault)
                    .isInstanceOf(WorkerCrashedException.class)
                    .hasMessageContainingAll(cause + " while running plain:segfault", "in segfault", "about to fall");
            assertThatThrownBy(() -> plain.exitWith(42)).hasMessageContaining("exited with code 42");
            assertThat(plain.add(1, 2)).isEqualTo(3);
        }
    }

    @Test
    void onlyAPureCallIsTriedAgainAfterACrash() {
        try (PythonPool pool = pool(1).build()) {
            assertThat(pool.bind(Plain.class, "plain").dieOnce(directory + "/pure"))
                    .isEqualTo(7);
            assertThatThrownBy(() -> pool.udf("plain:exit_with").pure().call(5))
                    .isInstanceOf(WorkerCrashedException.class);
            eventually("three deaths, and no more", () -> pool.health().crashes() == 3);
        }
    }

    @Test
    void restartsBackOffAndCallsFailWithTheCauseUntilOneWorks() throws IOException {
        Path broken = directory.resolve("broken");
        Files.writeString(directory.resolve("sitecustomize.py"), """
                import os
                if os.path.exists(broken := os.path.join(os.path.dirname(__file__), "broken")):
                    with open(broken, "a") as starts:
                        starts.write("x")
                    os.write(2, b"no disk")
                    os._exit(9)
                """);
        try (PythonPool pool = pool(1).env("PYTHONPATH", directory.toString()).build()) {
            Plain plain = pool.bind(Plain.class, "plain");
            Files.createFile(broken);
            assertThatThrownBy(() -> plain.exitWith(1)).isInstanceOf(WorkerCrashedException.class);
            assertThatThrownBy(plain::pid).hasMessageContainingAll("none will start", "code 9", "no disk");
            assertThat(pool.health().isHealthy()).isFalse();
            assertThat(pool.health().startFailure()).isPresent();
            assertThat(Files.size(broken)).isBetween(3L, 8L);
            Files.delete(broken);
            eventually("the pool is whole", () -> pool.health().isHealthy());
            assertThat(plain.add(1, 1)).isEqualTo(2);
        }
    }

    @Test
    void aWorkerThatNeverConnectsOrNeverFinishesAnImportIsGivenUp() {
        assertThatThrownBy(() -> pool(1).workerCommand(Support.PYTHON.toString(), "-c", "import time; time.sleep(600)")
                        .startTimeout(Duration.ofMillis(200))
                        .build())
                .hasMessageContaining("did not connect within the start timeout of 200 ms");
        try (PythonPool pool = pool(1).startTimeout(Duration.ofSeconds(4)).build()) {
            assertThatThrownBy(() -> pool.udf(Source.text("import time; time.sleep(600)"), "f"))
                    .hasMessageContainingAll("while loading text", "start timeout");
        }
    }

    @Test
    void workersAreRecycledByCallsAndByMemoryWithoutAFailedCall() {
        try (PythonPool pool = pool(1).maxCallsPerWorker(10).build()) {
            Plain plain = pool.bind(Plain.class, "plain");
            Set<Long> pids = new HashSet<>();
            eventually("three generations", () -> pids.add(plain.pid()) && pids.size() == 3);
            assertThat(pool.health().crashes()).isZero();
        }
        try (PythonPool pool = pool(1).maxWorkerMemory(100 << 20).build()) {
            Plain plain = pool.bind(Plain.class, "plain");
            long pid = plain.grow(1);
            assertThat(plain.grow(120)).isEqualTo(pid);
            eventually("it is replaced", () -> !Support.isRunning(pid));
            assertThat(plain.pid()).isNotEqualTo(pid);
        }
    }

    @Test
    void reloadSwapsCodeUnderLoadWithoutAFailedCall() throws Exception {
        writeVersion("NUMBER = 1");
        try (PythonPool pool = pool(2).path(directory).build()) {
            Versioned code = pool.bind(Versioned.class, "versioned");
            assertThat(code.version()).isEqualTo(1);
            AtomicBoolean stop = new AtomicBoolean();
            Set<Integer> seen = ConcurrentHashMap.newKeySet();
            var load = CompletableFuture.runAsync(() -> {
                while (!stop.get()) {
                    seen.add(code.version());
                }
            });
            // A request to all workers returns once both have imported the first version.
            pool.profile("versioned:version", () -> {});
            List<Long> old = pool.health().pids();
            writeVersion("NUMBER = 2");
            pool.reload();
            assertThat(code.version()).isEqualTo(2);
            assertThat(pool.health().pids()).hasSize(2).doesNotContainAnyElementsOf(old);
            stop.set(true);
            load.get();
            assertThat(seen).isSubsetOf(1, 2);
        }
    }

    @Test
    void reloadKeepsTheOldWorkersIfTheNewCodeDoesNotImportOrFit() throws IOException {
        writeVersion("NUMBER = 1");
        try (PythonPool pool = pool(1).path(directory).build()) {
            Versioned code = pool.bind(Versioned.class, "versioned");
            List<Long> pids = pool.health().pids();
            writeVersion("NUMBER = (");
            assertThatThrownBy(pool::reload)
                    .isInstanceOf(BindingException.class)
                    .hasMessageContaining("SyntaxError");
            Files.writeString(directory.resolve("versioned.py"), "def version(extra) -> int: return 2");
            assertThatThrownBy(pool::reload).hasMessageContaining("does not fit the callers of versioned:version");
            assertThat(pool.health().pids()).isEqualTo(pids);
            assertThat(code.version()).isEqualTo(1);
        }
    }

    @Test
    void aReplacementRunsTheLoadedCodeUntilAReload() throws IOException {
        writeVersion("NUMBER = 1");
        try (PythonPool pool = pool(1).path(directory).build()) {
            Versioned code = pool.bind(Versioned.class, "versioned");
            Plain plain = pool.bind(Plain.class, "plain");
            writeVersion("NUMBER = 2");
            assertThatThrownBy(plain::segfault).isInstanceOf(WorkerCrashedException.class);
            assertThat(code.version()).isEqualTo(1);
            assertThat(plain.add(1, 1)).isEqualTo(2);
            pool.reload();
            assertThat(code.version()).isEqualTo(2);
        }
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "it kills workers faster than Wine can start them")
    void everyCallEndsAndNoneRunsTwiceAmidFaults() throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (PythonPool pool = pool(3).timeout(Duration.ofSeconds(2)).build()) {
            Plain plain = pool.bind(Plain.class, "plain");
            AtomicLong keys = new AtomicLong();
            AtomicLong successes = new AtomicLong();
            Set<Class<?>> failures = ConcurrentHashMap.newKeySet();
            AtomicBoolean stop = new AtomicBoolean();
            List<Future<?>> callers = new ArrayList<>();
            for (int thread = 0; thread < 64; thread++) {
                String action = thread < 3 ? List.of("raise", "hang", "crash").get(thread) : "work";
                callers.add(threads.submit(() -> {
                    while (!stop.get()) {
                        long key = keys.incrementAndGet();
                        try {
                            assertThat(plain.chaos(directory.toString(), key, action))
                                    .isEqualTo(2 * key);
                            assertThat(directory.resolve("" + key)).exists();
                            successes.incrementAndGet();
                        } catch (PythonException e) {
                            assertThat(List.of(action, e.pythonMessage())).containsExactly("raise", "" + key);
                            failures.add(e.getClass());
                        } catch (WorkerCrashedException | CallTimeoutException e) {
                            failures.add(e.getClass());
                        }
                        Thread.sleep(action.equals("crash") ? 300 : 5);
                    }
                    return null;
                }));
            }
            Random random = new Random(1);
            for (int kills = 0; kills < 10 || failures.size() < 3 || successes.get() < 500; kills++) {
                Thread.sleep(200 + random.nextInt(400));
                List<Long> pids = pool.health().pids();
                if (kills < 10 && !pids.isEmpty()) {
                    Support.kill(pids.get(random.nextInt(pids.size())));
                }
            }
            stop.set(true);
            for (Future<?> caller : callers) {
                caller.get();
            }
            eventually(
                    "the pool is whole",
                    () -> pool.health().isHealthy() && pool.health().busy() == 0);
            try (Stream<Path> runs = Files.list(directory)) {
                assertThat(runs).allMatch(run -> run.toFile().length() <= 1);
            }
            assertThat(pool.health().queued()).isZero();
        } finally {
            threads.shutdownNow();
        }
    }
}
