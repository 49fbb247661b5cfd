package dev.pyferry.it;

import static dev.pyferry.it.Support.awaitFile;
import static dev.pyferry.it.Support.eventually;
import static dev.pyferry.it.Support.pool;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.CallTimeoutException;
import dev.pyferry.PoolOverloadedException;
import dev.pyferry.PyFerryException;
import dev.pyferry.PythonPool;
import dev.pyferry.Timeout;
import dev.pyferry.Udf;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class DeadlineTest {
    @TempDir
    Path directory;

    interface Hasty {
        @Timeout(millis = 500)
        long waitFor(String path);

        @Timeout(millis = 100)
        void touch(String path);
    }

    @Test
    void aTimeoutStopsPythonAndKeepsTheWorker() {
        try (PythonPool pool = pool(1).build()) {
            Plain plain = pool.bind(Plain.class, "plain");
            Hasty hasty = pool.bind(Hasty.class, "plain");
            long pid = plain.pid();
            assertThatThrownBy(() -> hasty.waitFor(directory + "/never"))
                    .isInstanceOf(CallTimeoutException.class)
                    .hasMessageContaining("plain:wait_for timed out after 500 ms, in Python (1 of 1 workers up");
            awaitFile(directory + "/never.ended");
            assertThat(plain.pid()).isEqualTo(pid);
        }
    }

    @Test
    void aCallThatTimesOutOrIsCancelledInTheQueueNeverRuns() {
        try (PythonPool pool = pool(1).build()) {
            Plain plain = pool.bind(Plain.class, "plain");
            Hasty hasty = pool.bind(Hasty.class, "plain");
            var held = plain.waitFor(directory + "/gate");
            awaitFile(directory + "/gate.started");
            assertThatThrownBy(() -> hasty.touch(directory + "/late")).hasMessageContaining("before a worker was free");
            var before = plain.touch(directory + "/before");
            plain.touch(directory + "/cancelled").cancel(true);
            var after = plain.touch(directory + "/after");
            held.cancel(true);
            CompletableFuture.allOf(before, after).join();
            assertThat(directory.resolve("late")).doesNotExist();
            assertThat(directory.resolve("cancelled")).doesNotExist();
            assertThat(pool.health().queued()).isZero();
        }
    }

    @Test
    void aWorkerThatCannotBeInterruptedIsKilledAfterTheGracePeriod() {
        try (Log log = new Log();
                PythonPool pool = pool(1).grace(Duration.ofMillis(200)).build()) {
            Plain plain = pool.bind(Plain.class, "plain");
            long pid = plain.pid();
            var stuck = plain.holdGil(directory + "/in");
            awaitFile(directory + "/in");
            eventually(
                    "it is deep in native code",
                    () -> ProcessHandle.of(pid)
                                    .orElseThrow()
                                    .info()
                                    .totalCpuDuration()
                                    .orElseThrow()
                                    .toMillis()
                            > 600);
            stuck.cancel(true);
            assertThat(plain.pid()).isNotEqualTo(pid);
            eventually(
                    "the kill is logged",
                    () -> !log.with("plain:hold_gil did not stop within 200 ms").isEmpty());
        }
    }

    @Test
    void interruptingACallerCancelsItsCall() throws Exception {
        try (PythonPool pool = pool(1).build()) {
            Udf wait = pool.udf("plain:wait_for");
            CompletableFuture<Boolean> stillInterrupted = new CompletableFuture<>();
            Thread caller = new Thread(() -> {
                try {
                    wait.call(directory + "/never");
                } catch (PyFerryException e) {
                    stillInterrupted.complete(Thread.interrupted());
                }
            });
            caller.start();
            awaitFile(directory + "/never.started");
            caller.interrupt();
            assertThat(stillInterrupted.get()).isTrue();
            awaitFile(directory + "/never.ended");
        }
    }

    @Test
    void aFullQueueRefusesAtOnce() throws IOException {
        try (PythonPool pool = pool(1).queueLimit(2).build()) {
            Plain plain = pool.bind(Plain.class, "plain");
            var held = plain.waitFor(directory + "/gate");
            awaitFile(directory + "/gate.started");
            var accepted = List.of(plain.failOn(1, 9), plain.failOn(2, 9));
            assertThatThrownBy(plain::pid)
                    .isInstanceOf(PoolOverloadedException.class)
                    .hasMessageContaining("limit of 2");
            assertThat(plain.failOn(3, 9)).isCompletedExceptionally();
            Files.createFile(directory.resolve("gate"));
            assertThat(accepted).map(CompletableFuture::join).containsExactly(1L, 2L);
            assertThat(plain.pid()).isEqualTo(held.join());
        }
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "only a signal can run while native code holds the GIL")
    void theStackIsLoggedEvenFromNativeCode() {
        Duration brief = Duration.ofMillis(1);
        try (Log log = new Log();
                PythonPool pool = pool(1).stuckAfter(Duration.ofMillis(300))
                        .closeTimeout(brief)
                        .grace(brief)
                        .build()) {
            var stuck = pool.bind(Plain.class, "plain").holdGil(directory + "/started");
            eventually("it is logged", () -> !log.with("has no timeout").isEmpty());
            assertThat(log.with("has no timeout")).singleElement().asString().contains("in hold_gil");
            assertThat(stuck).isNotDone();
        }
    }

    @Test
    void aStuckCallWithNoDeadlineHasItsStackLoggedOnceAndGoesOn() throws IOException {
        try (Log log = new Log();
                PythonPool pool = pool(1).stuckAfter(Duration.ofMillis(300)).build()) {
            var stuck = pool.bind(Plain.class, "plain").waitFor(directory + "/gate");
            eventually("it is logged", () -> !log.with("has no timeout").isEmpty());
            Files.createFile(directory.resolve("gate"));
            assertThat(stuck.join()).isPositive();
            assertThat(log.with("has no timeout")).singleElement().asString().contains("plain.py", "in wait_for");
        }
    }
}
