package dev.pyferry.it;

import static dev.pyferry.it.Support.awaitFile;
import static dev.pyferry.it.Support.drain;
import static dev.pyferry.it.Support.eventually;
import static dev.pyferry.it.Support.pool;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.pyferry.PythonPool;
import dev.pyferry.Transport;
import dev.pyferry.internal.system.Platform;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClosingTest {
    @TempDir
    Path directory;

    private static List<String> threads() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(thread -> thread.getName() + " " + System.identityHashCode(thread))
                .filter(name -> name.startsWith("pyferry") || name.startsWith("globalEventExecutor"))
                .toList();
    }

    private static List<String> sharedMemory() throws IOException {
        Path maps = Path.of("/proc/self/maps");
        return Files.exists(maps)
                ? Files.readAllLines(maps).stream()
                        .filter(line -> line.contains("memfd:pyferry") || line.contains("/shared-memory"))
                        .toList()
                : List.of();
    }

    @ParameterizedTest
    @EnumSource
    void closeLeavesNoProcessThreadFileOrBuffer(Transport transport) throws IOException {
        assumeTrue(transport != Transport.UNIX || Platform.HAS_UNIX_SOCKETS);
        List<String> threadsBefore = threads();
        List<String> mappedBefore = sharedMemory();
        List<Long> pids = new ArrayList<>();
        try (BufferAllocator allocator = new RootAllocator();
                PythonPool pool =
                        pool(2).transport(transport).workDirectory(directory).build()) {
            pids.addAll(pool.health().pids());
            Plain plain = pool.bind(Plain.class, "plain");
            pids.add(plain.litter());
            plain.failOn(1, 2).join();
            drain(pool.udf("plain:double").apply(new Counting(allocator, 200_000, 50_000), "x"), "result");
            assertThat(directory.toFile().listFiles()).hasSize(1);
        }
        assertThat(directory).isEmptyDirectory();
        assertThat(sharedMemory()).isSubsetOf(mappedBefore);
        eventually("the processes are gone", () -> pids.stream().noneMatch(Support::isRunning));
        eventually("the threads are gone", () -> threadsBefore.containsAll(threads()));
    }

    @Test
    void closeLetsCallsFinishAndRefusesNewOnes() throws IOException {
        PythonPool pool = pool(1).build();
        Plain plain = pool.bind(Plain.class, "plain");
        var running = plain.waitFor(directory + "/gate");
        var queued = plain.failOn(1, 2);
        var closing = CompletableFuture.runAsync(pool::close);
        eventually("calls are refused", () -> plain.failOn(1, 2).isCompletedExceptionally());
        Files.createFile(directory.resolve("gate"));
        closing.join();
        assertThat(running.join()).isPositive();
        assertThat(queued.join()).isEqualTo(1);
        assertThatThrownBy(plain::pid).hasMessage("The pool is closed.");
        pool.close();
    }

    @Test
    void closeEndsCallsThatWillNotFinish() {
        PythonPool pool = pool(1).closeTimeout(Duration.ofMillis(50))
                .grace(Duration.ofMillis(50))
                .build();
        Plain plain = pool.bind(Plain.class, "plain");
        var running = plain.holdGil(directory + "/in");
        awaitFile(directory + "/in");
        var queued = plain.failOn(1, 2);
        pool.close();
        assertThatThrownBy(running::join).hasMessageContaining("the pool was closed");
        assertThatThrownBy(queued::join).hasMessageContaining("The pool is closed.");
    }

    @Test
    void aReaderThatOutlivesItsPoolFailsAndDoesNotJustEnd() throws IOException {
        try (BufferAllocator allocator = new RootAllocator()) {
            ArrowReader out;
            try (PythonPool pool = pool(1).build()) {
                out = pool.udf("vectorised:echo").apply(new Counting(allocator, 1_000_000, 50_000), "x");
                out.loadNextBatch();
            }
            assertThatThrownBy(() -> drain(out, "result")).hasMessage("The pool is closed.");
        }
    }

    @Test
    void aWorkDirectoryTooLongForASocketFallsBackToTcp() {
        Path deep = directory.resolve("x".repeat(120));
        try (PythonPool pool = pool(1).workDirectory(deep).build()) {
            assertThat(pool.udf("plain:double").call(1)).isEqualTo(2L);
        }
        assertThatThrownBy(() ->
                        pool(1).workDirectory(deep).transport(Transport.UNIX).build())
                .hasMessageContaining("Cannot listen");
        assertThat(deep).isEmptyDirectory();
    }

    @Test
    void strangersOnTheTcpPortAreDroppedAndDoNotKeepTheWorkerOut() {
        try (PythonPool pool = pool(1).transport(Transport.TCP)
                .workerCommand(Support.PYTHON.toString(), Support.FUNCTIONS + "/strangers_first.py")
                .build()) {
            assertThat(pool.udf("plain:double").call(1)).isEqualTo(2L);
        }
    }

    /** Run in a JVM of its own, with no flags. */
    public static void main(String[] arguments) {
        PythonPool pool = pool(1).workDirectory(Path.of(arguments[0]))
                .preload(Boolean.parseBoolean(arguments[1]))
                .build();
        Plain plain = pool.bind(Plain.class, "plain");
        System.out.println(plain.pid() + " " + plain.litter());
        plain.holdGil(arguments[0] + "/in").join();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void noWorkerSurvivesAKilledJvmEvenInNativeCodeAndTheNextPoolCleansUp(boolean preload) throws Exception {
        assumeTrue(!preload || Platform.LINUX);
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Dtest.python=" + Support.PYTHON,
                        "-cp",
                        System.getProperty("java.class.path"),
                        getClass().getName(),
                        directory.toString(),
                        Boolean.toString(preload))
                .start();
        try (BufferedReader output = jvm.inputReader()) {
            List<Long> pids = Stream.of(output.readLine().split(" ", -1))
                    .map(Long::valueOf)
                    .toList();
            awaitFile(directory + "/in");
            assertThat(pids).allMatch(Support::isRunning);
            pool(1).workDirectory(directory).build().close();
            assertThat(directory).isDirectoryContaining("glob:**/pyferry-*");

            List<Long> all = jvm.descendants().map(ProcessHandle::pid).toList();
            assertThat(all).containsAll(pids);
            jvm.destroyForcibly().waitFor();
            eventually("the worker and its child are gone", () -> all.stream().noneMatch(Support::isRunning));
            pool(1).workDirectory(directory).build().close();
            assertThat(directory).isDirectoryNotContaining("glob:**/pyferry-*");
        } finally {
            jvm.destroyForcibly();
        }
    }
}
