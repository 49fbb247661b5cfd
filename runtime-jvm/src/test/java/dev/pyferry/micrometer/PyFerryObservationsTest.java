package dev.pyferry.micrometer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.PythonException;
import dev.pyferry.PythonPool;
import dev.pyferry.Source;
import io.micrometer.common.KeyValue;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PyFerryObservationsTest {
    private static final Source CODE = Source.text("""
            import os, time

            def share(n: int) -> int:
                return 12 // n

            def shares(*divisors: int):
                yield from map(share, divisors)

            iterate = publish = shares

            def wait_for(path: str) -> str:
                while not os.path.exists(path):
                    time.sleep(0.001)
                return open(path).read()
            """);

    interface Work extends AutoCloseable {
        long share(long n);

        Stream<Long> shares(long first, long second);

        Iterator<Long> iterate(long first, long second);

        Flow.Publisher<Long> publish(long first, long second);

        CompletableFuture<String> waitFor(String path);

        @Override
        void close();
    }

    @AutoClose
    private static final PythonPool POOL = PythonPool.builder()
            .python(Path.of(System.getProperty("test.python")))
            .workers(1)
            .build();

    private final ObservationRegistry registry = ObservationRegistry.create();
    private final BlockingQueue<Observation.Context> stopped = new LinkedBlockingQueue<>();
    private final Work work = PyFerryObservations.observe(Work.class, POOL.bind(Work.class, CODE), registry);

    @BeforeEach
    void listen() {
        registry.observationConfig().observationHandler(new ObservationHandler<>() {
            @Override
            public boolean supportsContext(Observation.Context context) {
                return true;
            }

            @Override
            public void onStop(Observation.Context context) {
                stopped.add(context);
            }
        });
    }

    @AfterEach
    void nothingElseIsObserved() {
        assertThat(work.equals(work)).isTrue();
        assertThat(work.toString()).contains("Work");
        work.close();
        assertThat(stopped).isEmpty();
        assertThat(registry.getCurrentObservation()).isNull();
    }

    @Test
    void aCallIsAChildOfTheCallersObservation() {
        Observation request = Observation.createNotStarted("request", registry);
        request.observe(() -> assertThat(work.share(4)).isEqualTo(3));

        Observation.Context call = stopped.remove();
        assertThat(call.getName()).isEqualTo("pyferry.call");
        assertThat(call.getContextualName()).isEqualTo("Work.share");
        assertThat(call.getLowCardinalityKeyValues())
                .containsExactly(KeyValue.of("interface", "Work"), KeyValue.of("method", "share"));
        assertThat(call.getParentObservation()).isSameAs(request);
        assertThat(call.getError()).isNull();
        assertThat(stopped.remove().getName()).isEqualTo("request");
    }

    @Test
    void aFailureReachesBothTheCallerAndTheObservation() {
        assertThatThrownBy(() -> work.share(0))
                .isInstanceOf(PythonException.class)
                .isSameAs(stopped.remove().getError());
        assertThatThrownBy(() -> work.waitFor("/").join())
                .cause()
                .isInstanceOf(PythonException.class)
                .isSameAs(stopped.remove().getError());
    }

    @Test
    void aFutureEndsItsObservationBeforeItsCallbacksRun(@TempDir Path directory) throws Exception {
        CompletableFuture<Integer> seen =
                work.waitFor(directory.resolve("go").toString()).thenApply(text -> stopped.size());
        assertThat(stopped).isEmpty();

        Files.createFile(directory.resolve("go"));
        assertThat(seen.join()).isEqualTo(1);
        assertThat(stopped.remove().getError()).isNull();
    }

    @Test
    void cancellingAFutureStillStopsPython(@TempDir Path directory) {
        work.waitFor(directory.resolve("never").toString()).cancel(false);
        assertThat(stopped.remove().getError()).isInstanceOf(CancellationException.class);

        assertThat(work.share(4)).isEqualTo(3);
        stopped.remove();
    }

    @Test
    void aStreamIsObservedUntilItEndsFailsOrIsClosed() {
        assertThat(work.shares(3, 4).peek(item -> assertThat(stopped).isEmpty()).toList())
                .containsExactly(4L, 3L);
        assertThat(stopped.remove().getError()).isNull();

        assertThatThrownBy(() -> work.shares(3, 0).toList())
                .isSameAs(stopped.remove().getError());

        try (Stream<Long> shares = work.shares(3, 4)) {
            assertThat(shares.findFirst()).hasValue(4L);
            assertThat(stopped).isEmpty();
        }
        assertThat(stopped.remove().getError()).isNull();
    }

    @Test
    void anIteratorIsObservedUntilItIsClosedOrDropped() throws Exception {
        Iterator<Long> shares = work.iterate(3, 4);
        assertThat(shares.next()).isEqualTo(4);
        assertThat(stopped).isEmpty();
        ((AutoCloseable) shares).close();
        stopped.remove();

        assertThat(work.iterate(3, 4).next()).isEqualTo(4);
        do {
            System.gc();
        } while (stopped.poll(20, TimeUnit.MILLISECONDS) == null);
    }

    @Test
    void eachSubscriptionIsObservedUntilItEndsFailsOrIsCancelled() throws InterruptedException {
        Observation request = Observation.start("request", registry);
        Flow.Publisher<Long> shares = request.scoped(() -> work.publish(3, 4));

        shares.subscribe(new Reader(false));
        assertThat(stopped.take().getParentObservation()).isSameAs(request);
        shares.subscribe(new Reader(true));
        assertThat(stopped.take().getError()).isNull();
        work.publish(3, 0).subscribe(new Reader(false));
        assertThat(stopped.take().getError()).isInstanceOf(PythonException.class);
    }

    private record Reader(boolean cancels) implements Flow.Subscriber<Long> {
        @Override
        public void onSubscribe(Flow.Subscription subscription) {
            subscription.request(cancels ? 1 : Long.MAX_VALUE);
            if (cancels) {
                subscription.cancel();
            }
        }

        @Override
        public void onNext(Long item) {}

        @Override
        public void onError(Throwable failure) {}

        @Override
        public void onComplete() {}
    }
}
