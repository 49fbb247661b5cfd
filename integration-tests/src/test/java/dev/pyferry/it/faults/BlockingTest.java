package dev.pyferry.it.faults;

import static dev.pyferry.it.Support.awaitFile;
import static dev.pyferry.it.Support.drain;
import static dev.pyferry.it.Support.eventually;
import static dev.pyferry.it.Support.pool;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.PythonPool;
import dev.pyferry.Source;
import dev.pyferry.Udf;
import dev.pyferry.WorkerCrashedException;
import dev.pyferry.it.Log;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Code of the user's that blocks, in Python or in Java, holds up no more than it must. */
class BlockingTest {
    private static final Source SLEEPY = Source.text("""
            import os, socket, time
            from collections.abc import Iterator
            import numpy as np
            from pyferry import udf

            def sleep(path: str) -> None:
                open(path, "w").close()
                while True:
                    time.sleep(0.001)

            @udf("long")
            def iterator(batches: Iterator[np.ndarray], path) -> Iterator[np.ndarray]:
                # One line of native code, so that no cancel can come between the file and the wait.
                yield os.system(f"touch '{path}'; exec sleep 600")

            class Tidy:
                def __init__(self, path: str):
                    self.path = path
                def sleep(self) -> None:
                    sleep(self.path + "/asleep")
                def close(self):
                    open(self.path + "/closed", "w").close()

            class Stubborn:
                def sleep(self) -> None:
                    socket.socket.sendall = lambda *_: bytearray(1 << 60)
                def close(self):
                    time.sleep(600)
            """);

    @TempDir
    Path directory;

    interface Sleeper {
        CompletableFuture<Void> sleep();
    }

    interface Gated {
        CompletableFuture<Long> waitFor(String path);

        CompletableFuture<Long> pid();
    }

    @Test
    void closingStopsARunningCallSoThatItsObjectIsClosed() {
        PythonPool pool = pool(1).closeTimeout(Duration.ofMillis(1))
                .grace(Duration.ofMinutes(1))
                .build();
        var call =
                pool.bind(Sleeper.class, SLEEPY, "Tidy", directory.toString()).sleep();
        awaitFile(directory + "/asleep");
        pool.close();
        assertThatThrownBy(call::join).hasMessageContainingAll("exited with code 0", "the pool was closed");
        assertThat(directory.resolve("closed")).exists();
    }

    @Test
    void aFailingWorkerIsNotWaitedForWhileItsObjectsClose() {
        try (PythonPool pool = pool(1).grace(Duration.ofMillis(30)).build()) {
            assertThatThrownBy(pool.bind(Sleeper.class, SLEEPY, "Stubborn").sleep()::join)
                    .hasCauseInstanceOf(WorkerCrashedException.class)
                    .hasMessageContaining("MemoryError");
        }
    }

    @Test
    void anIteratorThatIsCancelledInABlockingCallCostsItsWorkerAndNoMore() throws IOException {
        try (PythonPool pool = pool(1).grace(Duration.ofMillis(30)).build();
                BufferAllocator allocator = new RootAllocator()) {
            Udf udf = pool.udf(SLEEPY, "iterator").with("path", directory + "/asleep");
            var reading = new FutureTask<>(() ->
                    drain(udf.apply(new Texts(allocator, List.of("a", "b"), 1), "text"), "result"));
            Thread caller = new Thread(reading);
            caller.start();
            awaitFile(directory + "/asleep");
            caller.interrupt();
            assertThatThrownBy(reading::get).hasMessageContaining("Interrupted");
            eventually("the worker is killed", () -> pool.health().crashes() == 1);
            assertThat(pool.udf("plain:double").call(2)).isEqualTo(4L);
        }
    }

    @Test
    void aLoadThatWaitsBehindASlowImportCanBeInterrupted() throws IOException {
        Path gate = directory.resolve("gate");
        try (PythonPool pool = pool(1).env("GATE", gate.toString()).build()) {
            Source slow = Source.text("import os; from plain import pid, wait_for; wait_for(os.environ['GATE'])");
            var first = CompletableFuture.supplyAsync(() -> pool.udf(slow, "pid"));
            awaitFile(gate + ".started");
            var second = new FutureTask<>(() -> pool.udf("plain:double"));
            Thread caller = new Thread(second);
            caller.start();
            caller.interrupt();
            assertThatThrownBy(second::get).hasMessageContaining("Interrupted");
            Files.createFile(gate);
            assertThat(first.join().call()).isEqualTo(pool.health().pids().get(0));
        }
    }

    @Test
    void blockedCallbacksGetALimitedNumberOfThreadsAndNoneIsLost() throws IOException {
        CompletableFuture<Void> unblock = new CompletableFuture<>();
        AtomicInteger blocked = new AtomicInteger();
        try (Log log = new Log();
                PythonPool pool = pool(1).build()) {
            Gated gated = pool.bind(Gated.class, "plain");
            var gate = gated.waitFor(directory + "/gate");
            List<CompletableFuture<?>> callbacks = new ArrayList<>(List.of(gate));
            for (int i = 0; i < 300; i++) {
                callbacks.add(gated.pid().thenRun(() -> {
                    blocked.incrementAndGet();
                    unblock.join();
                }));
            }
            Files.createFile(directory.resolve("gate"));
            eventually(
                    "the limit is reached",
                    () -> blocked.get() >= 256
                            && !log.with("callbacks are blocked").isEmpty());
            assertThat(pool.udf("plain:double").call(2)).isEqualTo(4L);
            assertThat(blocked).hasValue(256);
            unblock.complete(null);
            callbacks.forEach(CompletableFuture::join);
        } finally {
            unblock.complete(null);
        }
    }
}
