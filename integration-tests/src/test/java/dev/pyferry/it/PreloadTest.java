package dev.pyferry.it;

import static dev.pyferry.it.Support.eventually;
import static dev.pyferry.it.Support.pool;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.BindingException;
import dev.pyferry.Bulk;
import dev.pyferry.CallTimeoutException;
import dev.pyferry.PoolBuilder;
import dev.pyferry.PythonPool;
import dev.pyferry.Source;
import dev.pyferry.Udf;
import dev.pyferry.WorkerCrashedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Workers that are forked from a template. ClosingTest kills the JVM under them. */
@EnabledOnOs(OS.LINUX)
class PreloadTest {
    interface Model extends AutoCloseable {
        CompletableFuture<Double> score(double[] features);

        @Bulk("double")
        double[] twice(double[] values);

        long pid(double seconds);

        long loader();

        List<Double> draws();

        String readOn();

        int crash(int code);

        int later(int n);

        @Override
        void close();
    }

    interface Risky {
        CompletableFuture<Integer> run(int n);
    }

    @TempDir
    Path directory;

    private PythonPool pool;

    private Model start(PoolBuilder builder, int megabytes) {
        pool = builder.preload(true).build();
        return pool.bind(Model.class, "preloaded:Model", megabytes, directory + "/notes");
    }

    private List<String> notes(String event) throws IOException {
        return Files.readAllLines(directory.resolve("notes")).stream()
                .filter(line -> line.startsWith(event))
                .toList();
    }

    /** The templates, the waiters and the workers. */
    private List<Long> processes() {
        return pool.memory().keySet().stream()
                .flatMap(pid -> ProcessHandle.of(pid).stream())
                .flatMap(process -> Stream.concat(process.descendants(), Stream.of(process)))
                .map(ProcessHandle::pid)
                .distinct()
                .toList();
    }

    @AfterEach
    void closingLeavesNoProcess() {
        if (pool != null) {
            List<Long> processes = processes();
            pool.close();
            assertThat(processes).noneMatch(Support::isRunning);
        }
    }

    @Test
    void eightWorkersShareOneModelAndAReplacementIsReadyAtOnce() throws IOException {
        Model model = start(pool(8), 200);
        double[] features = new double[125];
        features[0] = 1;
        Set<Long> served = new HashSet<>();
        while (served.size() < 8) {
            IntStream.range(0, 16)
                    .mapToObj(i -> model.score(features))
                    .toList()
                    .forEach(score -> assertThat(score.join()).isEqualTo(200_000));
            // Only a worker that has read the whole model counts.
            pool.health().pids().stream()
                    .filter(pid -> residentMegabytes(pid) > 200)
                    .forEach(served::add);
        }
        eventually("the workers without the model are gone", () -> pool.memory().size() == 9);
        long bytes = 0;
        for (long pid : processes()) {
            bytes += 1024 * kilobytes(pid, "Pss:");
        }
        assertThat(bytes).isBetween(200_000_000L, 500_000_000L);

        List<Long> millis = new ArrayList<>();
        for (int i = 0; i < 7; i++) {
            // The first worker has served a call, so the pool replaces it without a pause.
            long pid = model.pid(0);
            long started = System.nanoTime();
            Support.kill(pid);
            eventually(
                    "it is replaced",
                    () -> !pool.health().pids().contains(pid) && pool.health().isHealthy());
            millis.add((System.nanoTime() - started) / 1_000_000);
        }
        System.out.println(
                "Eight preloaded workers take " + bytes / 1_000_000 + " MB, and replacing one " + millis + " ms");
        assertThat(notes("built")).containsExactly("built " + model.loader());
        assertThat(millis).as("the quickest, since the machine may be busy").anyMatch(each -> each < 250);
    }

    private static long residentMegabytes(long pid) {
        return kilobytes(pid, "Rss:") / 1000;
    }

    private static long kilobytes(long pid, String row) {
        try {
            return Files.readAllLines(Path.of("/proc/" + pid + "/smaps_rollup")).stream()
                    .filter(line -> line.startsWith(row))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                    .sum();
        } catch (IOException ended) {
            return 0;
        }
    }

    @Test
    void aForkReportsItsCrashAndHasItsOwnRandomNumbersAndFilePositions() {
        Model model = start(pool(1), 1);
        List<Double> draws = new ArrayList<>(model.draws());
        assertThat(model.readOn()).isEqualTo("import");

        assertThatThrownBy(() -> model.crash(0))
                .isInstanceOf(WorkerCrashedException.class)
                .hasMessageContainingAll("SIGSEGV", "last words", "in crash");
        draws.addAll(model.draws());
        assertThatThrownBy(() -> model.crash(3)).hasMessageContaining("exited with code 3");
        draws.addAll(model.draws());

        assertThat(draws).hasSize(6).doesNotHaveDuplicates();
        assertThat(model.readOn()).isEqualTo("import");
    }

    @Test
    void aForkIsInterruptedAndUsesSharedMemory() {
        List<String> trace = new CopyOnWriteArrayList<>();
        Model model = start(pool(1).trace(trace::add), 1);
        Udf sleep = pool.udf(Source.text("import time\ndef sleep(s: float) -> None: time.sleep(s)"), "sleep")
                .timeout(Duration.ofMillis(200));
        long pid = model.pid(0);

        assertThatThrownBy(() -> sleep.call(60.0)).isInstanceOf(CallTimeoutException.class);
        assertThat(model.pid(0)).isEqualTo(pid);

        double[] ones = new double[100_000];
        Arrays.fill(ones, 1);
        assertThat(model.twice(ones)).hasSize(ones.length).containsOnly(2);
        assertThat(trace)
                .anyMatch(line ->
                        line.contains("RESULT") && line.toLowerCase(Locale.ROOT).contains("shared"));
    }

    @Test
    void noCallFailsWhileCodeIsLoadedAndReloadedAndWorkersAreRecycled() throws IOException {
        Path file = Files.writeString(directory.resolve("version.py"), "def get() -> int: return 1");
        Model model = start(pool(2).maxCallsPerWorker(300), 1);
        AtomicBoolean stop = new AtomicBoolean();
        CompletableFuture<Set<Long>> traffic = CompletableFuture.supplyAsync(() -> {
            Set<Long> pids = new HashSet<>();
            while (!stop.get() || pids.size() < 6) {
                pids.add(model.pid(0.001));
            }
            return pids;
        });
        try {
            Udf get = pool.udf(file + ":get");
            assertThat(get.call()).isEqualTo(1L);
            assertThat(notes("built")).hasSize(1);

            Files.writeString(file, "def get(: broken");
            assertThatThrownBy(pool::reload).hasMessageContaining("SyntaxError");
            assertThat(get.call()).isEqualTo(1L);

            long first = model.loader();
            Files.writeString(file, "def get() -> int: return 2");
            pool.reload();
            assertThat(get.call()).isEqualTo(2L);
            eventually("the old template is gone", () -> !Support.isRunning(first));
        } finally {
            stop.set(true);
        }
        assertThat(traffic.join()).hasSizeGreaterThan(5);
        assertThat(pool.health().crashes()).isZero();
        assertThat(model.readOn()).isEqualTo("import");
    }

    @Test
    void theWorkersOutliveTheirTemplateUntilTheNextHasForked() throws IOException {
        Model model = start(pool(2), 1);
        long template = model.loader();
        CompletableFuture<Long> running = CompletableFuture.supplyAsync(() -> model.pid(1));
        eventually("the call runs", () -> pool.health().busy() > 0);

        Support.kill(template);
        assertThat(running.join()).isPositive();
        eventually("a new template has forked", () -> model.loader() != template);

        assertThatThrownBy(() -> pool.udf(Source.text("import os\nos.abort()"), "f"))
                .isInstanceOf(WorkerCrashedException.class)
                .hasMessageContainingAll("The template process", "SIGABRT");
        assertThat(model.later(1)).isEqualTo(2);
        assertThat(pool.udf(Source.text("def f() -> int: return 7"), "f").call())
                .isEqualTo(7L);
        assertThat(pool.health().crashes()).isEqualTo(2);
        assertThat(notes("built")).hasSize(3);
    }

    @Test
    void aWorkerEndsWithItsWaiter() {
        Model model = start(pool(1), 1);
        long pid = model.pid(0);
        Support.kill(ProcessHandle.of(pid).orElseThrow().parent().orElseThrow().pid());

        eventually(
                "it is replaced", () -> !Support.isRunning(pid) && pool.health().crashes() == 1);
        assertThat(model.pid(0)).isNotEqualTo(pid);
    }

    @Test
    void closingAnObjectFreesItInTheTemplateAndTheWorkers() throws IOException {
        Model model = start(pool(2), 100);
        assertThat(model.later(1)).isEqualTo(2);
        Set<Long> holders = new HashSet<>(pool.health().pids());
        holders.add(model.loader());
        Map<Long, Long> before = holders.stream().collect(toMap(pid -> pid, PreloadTest::residentMegabytes));

        model.close();
        assertThat(notes("closed"))
                .containsAll(holders.stream().map(pid -> "closed " + pid).toList());
        before.forEach((pid, megabytes) ->
                assertThat(megabytes - residentMegabytes(pid)).isGreaterThan(70));

        // The template has run an event loop by now, which the next forks must not share.
        Model next = pool.bind(Model.class, "preloaded:Model", 1, directory + "/notes");
        assertThat(IntStream.range(0, 50).parallel().map(next::later).sum()).isEqualTo(50 * 51 / 2);
    }

    @Test
    void aCrashCostsOnlyItsOwnCallAmongMergedOnes() {
        pool = pool(1).preload(true).build();
        Risky risky = pool.bind(Risky.class, Source.text("""
                import os
                def run(n: int) -> int:
                    return os._exit(1) if n == 900 else n
                """));
        List<CompletableFuture<Integer>> calls =
                IntStream.range(0, 1000).mapToObj(risky::run).toList();

        for (int n = 0; n < calls.size(); n++) {
            assertThat(calls.get(n).exceptionally(crash -> -1).join()).isEqualTo(n == 900 ? -1 : n);
        }
        assertThat(pool.statistics().get("text:run").batches()).isLessThan(900);
    }

    @Test
    void aCreatedObjectKeepsItsWorkerThroughALaterLoad() {
        pool = pool(1).preload(true).build();
        try (Model session = pool.create(Model.class, "preloaded:Model", 1, directory + "/notes")) {
            long home = session.pid(0);
            assertThat(session.readOn()).isEqualTo("import");

            assertThat(pool.udf(Source.text("import os\ndef pid() -> int: return os.getpid()"), "pid")
                            .call())
                    .isNotEqualTo(home);
            assertThat(session.pid(0)).isEqualTo(home);
            assertThat(session.readOn()).isEqualTo(" os\nim");
        }
    }

    @Test
    void whatAForkCannotUseIsRefusedByName() {
        pool = pool(1).preload(true).env("OMP_NUM_THREADS", "2").build();
        Map.of(
                        "import socket; kept = socket.create_server(('127.0.0.1', 0))",
                        "a socket bound to 127.0.0.1:",
                        "import threading as t; t.Thread(target=t.Event().wait, name='poller', daemon=True).start()",
                        "the thread 'poller'",
                        "import subprocess; kept = subprocess.Popen(['sleep', '60'])",
                        "a child process (sleep 60)",
                        "import tempfile; kept = tempfile.TemporaryFile()",
                        "an open temporary file",
                        "import polars as pl; pl.DataFrame({'a': range(9999)}).lazy().sort('a').collect()",
                        "polars")
                .forEach((code, name) -> assertThatThrownBy(() -> pool.udf(Source.text(code + "\ndef f(): pass"), "f"))
                        .isInstanceOf(BindingException.class)
                        .hasMessageContainingAll("preload(true)", name));

        Udf fine = pool.udf(Source.text("""
                import io, socket
                import numpy as np, polars, pyarrow as pa, pyarrow.csv

                def work() -> float:
                    table = pa.csv.read_csv(io.BytesIO(b"a\\n" + b"1\\n" * 500))
                    square = np.ones((table.num_rows, table.num_rows))
                    return (square @ square)[0, 0]

                work()
                socket.create_server(("127.0.0.1", 0)).close()
                """), "work");
        assertThat(fine.call()).isEqualTo(500.0);
        assertThat(pool.health().crashes()).isZero();
    }

    @Test
    void anotherWorkerCannotPreload() {
        assertThatThrownBy(pool(1).preload(true).workerCommand("other")::build)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContainingAll("preload", "workerCommand");
    }
}
