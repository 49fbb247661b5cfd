package dev.pyferry.it;

import static dev.pyferry.it.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.Batched;
import dev.pyferry.BindingException;
import dev.pyferry.CallTimeoutException;
import dev.pyferry.ConversionException;
import dev.pyferry.Pure;
import dev.pyferry.PyFerryException;
import dev.pyferry.PythonException;
import dev.pyferry.PythonPool;
import dev.pyferry.Raises;
import dev.pyferry.Timeout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bound methods that return a Stream, an Iterator or a Publisher. Most tests run on a sync and an async generator. */
class GeneratorTest {
    record Word(String text, int place) {}

    interface Streams {
        Stream<Long> count(int n);

        Iterator<Word> words(String text);

        Stream<Long> stamps(int burst, String how);

        Stream<String> endless(String mark, int size, double pause);

        Iterator<Long> failing(int n, String how);

        Stream<double[]> scaled(double[] values, int times);

        Stream<List<Word>> pages(List<Word> words, int size);

        Stream<Long> asked(int n, LongUnaryOperator ask);

        long pid();
    }

    interface Publishers {
        Flow.Publisher<Long> count(int n);

        Flow.Publisher<String> endless(String mark, int size, double pause);

        Flow.Publisher<Long> failing(int n, String how);
    }

    private static PythonPool pool;

    @TempDir
    Path directory;

    @BeforeAll
    static void open() {
        pool = Support.pool(1).build();
    }

    @AfterAll
    static void close() {
        assertThat(pool.health().crashes()).isZero();
        pool.close();
    }

    private static <T> T bind(Class<T> type, String kind) {
        return pool.bind(type, "generators:" + kind);
    }

    private String mark() {
        return directory.resolve("mark").toString();
    }

    /** Waits for the generator's finally, and returns how many items it had made. */
    private int madeInAll() throws IOException {
        eventually("finally runs", () -> Path.of(mark()).toFile().length() > 0);
        return Integer.parseInt(Files.readString(Path.of(mark())));
    }

    private static List<Long> upTo(int n) {
        return LongStream.range(0, n).boxed().toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"Sync", "Async"})
    void givesEveryItemInOrderAsItWasWhenYielded(String kind) {
        Streams streams = bind(Streams.class, kind);
        for (int n : new int[] {0, 1, 16, 17, 100_000}) {
            assertThat(streams.count(n).toList().equals(upTo(n)))
                    .as("%d items", n)
                    .isTrue();
        }
        Iterator<Word> words = streams.words("a bc");
        assertThat(words).toIterable().containsExactly(new Word("a", 0), new Word("bc", 1));
        assertThatThrownBy(words::next).isInstanceOf(NoSuchElementException.class);
    }

    /** The best of five rounds counts, since the machine may be busy. An item that waits for the next takes 100 ms. */
    @ParameterizedTest
    @CsvSource({
        "Sync, 3, native", "Sync, 500, sleep", "Sync, 500, busy",
        "Async, 3, native", "Async, 500, sleep", "Async, 500, busy"
    })
    void theLastItemOfABurstArrivesWhileTheGeneratorBlocks(String kind, int burst, String how) {
        long[] delays = bind(Streams.class, kind)
                .stamps(burst, how)
                .mapToLong(stamp -> Instant.EPOCH.until(Instant.now(), ChronoUnit.NANOS) - stamp)
                .toArray();
        assertThat(IntStream.rangeClosed(1, 5).mapToLong(round -> delays[round * burst - 1]))
                .anyMatch(nanos -> nanos < 10_000_000);
    }

    @ParameterizedTest
    @CsvSource({"Sync, 1, 100", "Async, 1, 100", "Sync, 2000000, 6", "Async, 2000000, 6"})
    void aSlowReaderHoldsTheGeneratorBackAndClosingStopsIt(String kind, int size, int most) throws Exception {
        Iterator<String> items;
        try (Stream<String> stream = bind(Streams.class, kind).endless(mark(), size, 0)) {
            items = stream.iterator();
            for (int i = 0; i < 3; i++) {
                items.next();
                Thread.sleep(50);
            }
        }
        assertThat(madeInAll()).isBetween(3, most);
        assertThatThrownBy(items::hasNext).hasMessageContaining("cancelled");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Sync", "Async"})
    void closingInterruptsTheGeneratorAndItsBlockedReader(String kind) throws IOException {
        Stream<String> stream = bind(Streams.class, kind).endless(mark(), 1, 60);
        Iterator<String> items = stream.iterator();
        items.next();
        CompletableFuture<Boolean> blocked = CompletableFuture.supplyAsync(items::hasNext);
        stream.close();
        assertThat(madeInAll()).isOne();
        assertThatThrownBy(blocked::join).hasMessageContaining("cancelled");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Sync", "Async"})
    void anInterruptStopsIt(String kind) throws IOException {
        Iterator<String> items =
                bind(Streams.class, kind).endless(mark(), 1, 60).iterator();
        items.next();
        Thread.currentThread().interrupt();
        assertThatThrownBy(items::hasNext).hasMessageContaining("Interrupted");
        assertThat(Thread.interrupted()).isTrue();
        assertThat(madeInAll()).isOne();
    }

    @ParameterizedTest
    @CsvSource({"Sync, true", "Async, true", "Sync, false", "Async, false"})
    void droppingItUnclosedStopsIt(String kind, boolean blocking) throws IOException {
        if (blocking) {
            assertThat(bind(Streams.class, kind).endless(mark(), 1, 0).findFirst())
                    .isPresent();
        } else {
            Recorder.of(bind(Publishers.class, kind).endless(mark(), 1, 0), 1).awaitItems(1);
        }
        eventually("it is collected", () -> {
            System.gc();
            return Files.exists(Path.of(mark()));
        });
        assertThat(madeInAll()).isPositive();
    }

    @ParameterizedTest
    @CsvSource({"Sync, 2", "Async, 2", "Sync, 5000", "Async, 5000"})
    void anErrorComesAfterTheItemsBeforeIt(String kind, int n) {
        Streams streams = bind(Streams.class, kind);
        List<Long> got = new ArrayList<>();
        assertThatThrownBy(() -> streams.failing(n, "raise").forEachRemaining(got::add))
                .isInstanceOf(PythonException.class)
                .hasMessageContaining("failing raised KeyError");
        assertThat(got).isEqualTo(upTo(n));

        got.clear();
        assertThatThrownBy(() -> streams.failing(n, "unfit").forEachRemaining(got::add))
                .isInstanceOf(ConversionException.class)
                .hasMessageContaining("1.5 (float)");
        assertThat(got).isEqualTo(upTo(n));
    }

    interface Impatient {
        @Timeout(millis = 500)
        Iterator<Long> failing(int n, String how);

        @Timeout(millis = 500)
        Stream<String> endless(String mark, int size, double pause);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Sync", "Async"})
    void theTimeoutIsForEachWait(String kind) throws InterruptedException {
        Impatient impatient = bind(Impatient.class, kind);
        try (Stream<String> stream = impatient.endless(mark(), 1, 0.1)) {
            assertThat(stream.limit(7)).hasSize(7);
        }
        Iterator<Long> items = impatient.failing(2, "hang");
        assertThat(items.next()).isZero();
        Thread.sleep(600);
        assertThat(items.next()).isOne();
        long start = System.nanoTime();
        assertThatThrownBy(items::hasNext)
                .isInstanceOf(CallTimeoutException.class)
                .hasMessageMatching("The wait for an item of .*failing timed out after 500 ms, in Python.*");
        assertThat(System.nanoTime() - start).isGreaterThan(500_000_000);
        assertThat(bind(Streams.class, kind).count(1)).containsExactly(0L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Sync", "Async"})
    void takesAndYieldsWholeArraysAndTables(String kind) {
        Streams streams = bind(Streams.class, kind);
        double[] values = {1, 2};
        Stream<double[]> scaled = streams.scaled(values, 200);
        values[0] = 7;
        assertThat(scaled.toList()).hasSize(200).startsWith(new double[] {2, 4}, new double[] {4, 8});
        List<Word> words = List.of(new Word("a", 0), new Word("b", 1), new Word("c", 2));
        assertThat(streams.pages(words, 2)).containsExactly(words.subList(0, 2), words.subList(2, 3));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Sync", "Async"})
    void aPublisherSignalsWhatIsRequestedOnCallbackThreads(String kind) throws InterruptedException {
        Flow.Publisher<Long> publisher = bind(Publishers.class, kind).count(3000);
        Recorder<Long> first = Recorder.of(publisher, 2);
        first.awaitItems(2);
        Thread.sleep(50);
        assertThat(first.items).containsExactly(0L, 1L);
        first.request(2998);
        first.end.join();
        assertThat(first.items).isEqualTo(upTo(3000));
        assertThat(first.threads).containsExactly("pyferry-callback");

        Recorder<Long> second = Recorder.of(publisher, Long.MAX_VALUE);
        second.request(Long.MAX_VALUE);
        second.end.join();
        assertThat(second.items).isEqualTo(upTo(3000));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Sync", "Async"})
    void aPublisherSignalsEveryFailure(String kind) throws InterruptedException {
        Publishers publishers = bind(Publishers.class, kind);
        Recorder<Long> raising = Recorder.of(publishers.failing(2, "raise"), 1);
        raising.awaitItems(1);
        Thread.sleep(50);
        assertThat(raising.end).isNotDone();
        raising.request(1);
        assertThatThrownBy(raising.end::join).hasCauseInstanceOf(PythonException.class);
        assertThat(raising.items).containsExactly(0L, 1L);

        assertThatThrownBy(Recorder.of(publishers.failing(1, "none"), 9).end::join)
                .hasMessageContaining("cannot signal null");
        assertThatThrownBy(Recorder.of(publishers.count(1), 0).end::join)
                .hasCauseInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(Recorder.of(publishers.failing(1, "\ud800"), 1).end::join)
                .hasCauseInstanceOf(ConversionException.class);
        assertThatThrownBy(() -> publishers.count(1).subscribe(null)).isInstanceOf(NullPointerException.class);
    }

    @ParameterizedTest
    @CsvSource({"Sync, true", "Async, true", "Sync, false", "Async, false"})
    void aSubscriberThatCancelsOrThrowsStopsItAndHearsNoMore(String kind, boolean cancels) throws IOException {
        Recorder<String> recorder = new Recorder<>() {
            @Override
            public void onNext(String item) {
                super.onNext(item);
                if (!cancels) {
                    throw new IllegalStateException("a subscriber's own mistake");
                }
                subscription.join().cancel();
            }
        };
        bind(Publishers.class, kind).endless(mark(), 1, 0).subscribe(recorder);
        recorder.request(Long.MAX_VALUE);
        assertThat(madeInAll()).isPositive();
        assertThat(recorder.items).hasSize(1);
        assertThat(recorder.end).isNotDone();
    }

    @Test
    void oneWorkerServesHundredsOfAsyncGeneratorsBesideOtherCalls() {
        try (PythonPool own = Support.pool(1).build()) {
            Publishers publishers = own.bind(Publishers.class, "generators:Async");
            List<Recorder<String>> all = IntStream.range(0, 300)
                    .mapToObj(i -> Recorder.of(publishers.endless(mark() + i, 1, 0.02), i % 2 == 0 ? 2 : 1000))
                    .toList();
            all.forEach(each -> each.awaitItems(2));
            Streams streams = own.bind(Streams.class, "generators:Async");
            long pid = streams.pid();
            assertThat(streams.count(0)).isEmpty();
            assertThat(all).allMatch(each -> each.items.get(0).equals("" + pid));
            assertThat(own.health().pids()).containsExactly(pid);
            all.forEach(each -> each.subscription.join().cancel());
            eventually("every finally runs", () -> directory.toFile().list().length == 300);
        }
    }

    @Test
    void endlessSyncGeneratorsGetAProcessEachAndLeaveRoomForCalls() {
        try (PythonPool own = Support.pool(1).build()) {
            Publishers publishers = own.bind(Publishers.class, "generators:Sync");
            List<Recorder<String>> all = IntStream.range(0, 3)
                    .mapToObj(i -> Recorder.of(publishers.endless(mark() + i, 1, 60), 1000))
                    .toList();
            all.forEach(each -> each.awaitItems(1));
            assertThat(all.stream().map(each -> each.items.get(0)))
                    .doesNotHaveDuplicates()
                    .doesNotContain(
                            "" + own.bind(Streams.class, "generators:Sync").pid());
            all.forEach(each -> each.subscription.join().cancel());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"Sync", "Async"})
    void callsBack(String kind) {
        Streams streams = bind(Streams.class, kind);
        assertThat(streams.asked(100, i -> 99 - i).sorted()).isEqualTo(upTo(100));
        assertThatThrownBy(() -> streams.asked(3, i -> 1 / (1 - i)).toList())
                .isInstanceOf(PythonException.class)
                .hasCauseInstanceOf(ArithmeticException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Sync", "Async"})
    void objectsOnOneWorkerCanBeReadInTurn(String kind) {
        try (PythonPool own = Support.pool(1).build();
                Mapped first = own.create(Mapped.class, "generators:" + kind);
                Mapped second = own.create(Mapped.class, "generators:" + kind)) {
            Iterator<Long> one = first.failing(200, "raise").iterator();
            Iterator<Long> other = second.failing(200, "raise").iterator();
            for (long i = 0; i < 200; i++) {
                assertThat(one.next()).isEqualTo(other.next()).isEqualTo(i);
                assertThat(first.pid()).isEqualTo(second.pid());
            }
            assertThatThrownBy(one::next).isInstanceOf(IllegalStateException.class);
        }
    }

    /** Such a call is recallable, so its worker has to tell an empty generator from one that it refused. */
    @Test
    void anAsyncGeneratorBesideAnotherRunsOnceWhateverItsType() {
        Streams streams = bind(Streams.class, "Async");
        try (Stream<String> other = streams.endless(mark(), 1, 60)) {
            other.iterator().next();
            assertThat(streams.words("")).isExhausted();
            assertThat(streams.words("a")).toIterable().containsExactly(new Word("a", 0));
            assertThat(streams.scaled(new double[] {1}, 0)).isEmpty();
            assertThat(streams.pages(List.of(), 1)).isEmpty();
        }
        eventually("finally runs", () -> Files.exists(Path.of(mark())));
    }

    interface Others {
        CompletableFuture<Double> mean(double[] values, double pause);

        List<Word> longest(List<Word> words);

        Stream<String> letters(String text);

        Stream<String> listed(String text);

        Stream<Long> forwarded(int n);

        Stream<String> unhinted(String text);

        Flow.Publisher<Long> crowd();
    }

    @Test
    void asyncFunctionsTakeWholeValuesAndOverlap() {
        Others others = pool.bind(Others.class, "generators");
        CompletableFuture<Double> slow = others.mean(new double[] {0}, 60);
        assertThat(others.mean(new double[] {1, 2}, 0).join()).isEqualTo(1.5);
        assertThat(others.longest(List.of(new Word("a", 0), new Word("bc", 1)))).containsExactly(new Word("bc", 1));
        assertThat(slow.cancel(true)).isTrue();
    }

    @Test
    void aFunctionMayReturnItsIterator() {
        Others others = pool.bind(Others.class, "generators");
        assertThat(others.letters("ab")).containsExactly("a", "b");
        assertThat(others.listed("a b")).containsExactly("a", "b");
        assertThat(others.forwarded(2)).containsExactly(0L, 1L);
        assertThatThrownBy(() -> others.unhinted("ab").toList())
                .isInstanceOf(ConversionException.class)
                .hasMessageContaining("returned 'ab' (str), but it must yield its items");
    }

    @Test
    void aDeclaredConcurrencyLimitsAsyncGenerators() {
        Flow.Publisher<Long> crowd = pool.bind(Others.class, "generators").crowd();
        List<Recorder<Long>> all =
                Stream.generate(() -> Recorder.of(crowd, 9)).limit(6).toList();
        all.forEach(each -> each.end.join());
        assertThat(all.stream().map(each -> each.items.get(0))).contains(2L).allMatch(running -> running <= 2);
    }

    interface Mapped extends AutoCloseable {
        @Raises(python = "KeyError", java = IllegalStateException.class)
        Stream<Long> failing(int n, String how);

        long pid();

        @Override
        void close();
    }

    @Test
    void raisesAppliesAndAClosedBindingRefuses() {
        Mapped mapped = bind(Mapped.class, "Sync");
        assertThatThrownBy(() -> mapped.failing(1, "raise").toList()).isInstanceOf(IllegalStateException.class);
        mapped.close();
        assertThatThrownBy(() -> mapped.failing(1, "raise"))
                .isInstanceOf(PyFerryException.class)
                .hasMessageContaining("has been closed");
    }

    interface Wrong {
        Stream<Long> letters(String text);

        Stream<Long> one(String text);

        Stream<Long> column(long value);

        List<Long> forwarded(int n);

        CompletableFuture<Stream<String>> listed(String text);

        @Batched
        Stream<String> unhinted(String text);

        @Pure
        Stream<Long> crowd();
    }

    @Test
    void bindReportsEveryMistake() {
        assertThatThrownBy(() -> pool.bind(Wrong.class, "generators"))
                .isInstanceOf(BindingException.class)
                .hasMessageContainingAll(
                        "letters yields string, but Java expects Long",
                        "one returns one long, but Java expects a generator",
                        "column is hinted with a column or table",
                        "forwarded yields rows",
                        "not a future of it",
                        "@Bulk and @Batched do not apply",
                        "crowd is marked as pure");
    }
}
