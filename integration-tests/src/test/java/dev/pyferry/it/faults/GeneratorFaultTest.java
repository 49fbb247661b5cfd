package dev.pyferry.it.faults;

import static dev.pyferry.it.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.PyFerryException;
import dev.pyferry.PythonPool;
import dev.pyferry.WorkerCrashedException;
import dev.pyferry.it.Recorder;
import dev.pyferry.it.Support;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Flow;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the reader of a generator sees when its worker, or its pool, goes away. */
class GeneratorFaultTest {
    interface Generators {
        Stream<Long> count(int n);

        Iterator<Long> failing(int n, String how);

        Flow.Publisher<String> endless(String mark, int size, double pause);
    }

    @TempDir
    Path directory;

    private Recorder<String> start(Generators generators, String mark, double pause, long demand) {
        Recorder<String> recorder =
                Recorder.of(generators.endless(directory.resolve(mark).toString(), 1, pause), demand);
        recorder.awaitItems(1);
        return recorder;
    }

    @ParameterizedTest
    @ValueSource(strings = {"Sync", "Async"})
    void aDeathComesAfterTheItemsBeforeItAndNothingRunsTwice(String kind) {
        try (PythonPool pool = Support.pool(1).build()) {
            Generators generators = pool.bind(Generators.class, "generators:" + kind);
            List<Long> got = new ArrayList<>();
            assertThatThrownBy(() -> generators.failing(3, "crash").forEachRemaining(got::add))
                    .isInstanceOf(WorkerCrashedException.class)
                    .hasMessageContaining("failing");
            assertThat(got).containsExactly(0L, 1L, 2L);

            Recorder<String> paused = start(generators, "paused", 0, 1);
            Support.kill(Long.parseLong(paused.items.get(0)));
            eventually("the pool notices", () -> pool.health().crashes() == 2);
            paused.request(Long.MAX_VALUE);
            assertThatThrownBy(paused.end::join).hasCauseInstanceOf(WorkerCrashedException.class);
            assertThat(paused.items).containsOnly(paused.items.get(0));
            assertThat(generators.count(2)).containsExactly(0L, 1L);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"Sync", "Async"})
    void closingThePoolStopsGeneratorsAndFailsTheirReaders(String kind) {
        PythonPool pool = Support.pool(2).closeTimeout(Duration.ofMillis(100)).build();
        Recorder<String> running;
        Recorder<String> paused;
        Stream<Long> unread;
        try (pool) {
            Generators generators = pool.bind(Generators.class, "generators:" + kind);
            running = start(generators, "running", 60, 9);
            paused = start(generators, "paused", 0, 1);
            unread = generators.count(1);
        }
        assertThat(directory.toFile().list()).containsExactlyInAnyOrder("running", "paused");
        assertThatThrownBy(running.end::join).hasMessageContaining("the pool was closed");
        paused.request(Long.MAX_VALUE);
        assertThatThrownBy(paused.end::join).hasMessageContaining("the pool was closed");
        assertThatThrownBy(unread::toList).isInstanceOf(PyFerryException.class).hasMessage("The pool is closed.");
    }

    @Test
    void aGeneratorThatIsBeingReadOutlivesAReloadAndDelaysTheClose() {
        Recorder<String> reader;
        try (PythonPool pool = Support.pool(1).build()) {
            reader = start(pool.bind(Generators.class, "generators:Async"), "mark", 0.005, 1);
            pool.reload();
            reader.request(59);
            reader.awaitItems(20);
        }
        assertThat(reader.items).hasSize(60).containsOnly(reader.items.get(0));
    }

    @Test
    void aGeneratorDoesNotWaitForAWorkerWhoseEventLoopIsBlocked() throws Exception {
        try (PythonPool pool = Support.pool(2).build()) {
            Generators generators = pool.bind(Generators.class, "generators:Async");
            Iterator<Long> blocker = generators.failing(1, "hang");
            assertThat(blocker.next()).isZero();
            Recorder<String> other = start(generators, "other", 60, 9);
            // Both workers have one generator, so this goes to the blocked one first.
            assertThat(generators.count(2)).containsExactly(0L, 1L);
            ((AutoCloseable) blocker).close();
            other.subscription.join().cancel();
            eventually("both stop", () -> pool.health().busy() == 0);
            assertThat(pool.health().crashes()).isZero();
        }
    }
}
