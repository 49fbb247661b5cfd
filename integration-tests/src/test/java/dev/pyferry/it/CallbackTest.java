package dev.pyferry.it;

import static dev.pyferry.it.Support.pool;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.Bulk;
import dev.pyferry.CallTimeoutException;
import dev.pyferry.PythonException;
import dev.pyferry.PythonPool;
import dev.pyferry.Timeout;
import dev.pyferry.WorkerCrashedException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.IntSupplier;
import java.util.function.LongUnaryOperator;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** Python calls Java back, and Java may then call the pool again. One worker is the hardest case. */
class CallbackTest {
    private static final PythonPool POOL = pool(1).build();
    private static final Functions PYTHON = POOL.bind(Functions.class, "calling_back");

    record Rate(String currency, double perEuro) {}

    interface Functions {
        double price(double amount, Function<String, Rate> rate, String currency);

        long apply(long x, LongUnaryOperator f);

        CompletableFuture<Long> applyAsync(long x, LongUnaryOperator f);

        long applyAlone(long x, LongUnaryOperator f);

        long twice(long x);

        double norm(double[] values, ToDoubleFunction<double[]> f);

        long onThreads(long x, LongUnaryOperator f);

        long blockingTheLoop(long x, LongUnaryOperator f);

        void unawaited(int steps, IntConsumer progress);

        String catching(Callable<Void> action, boolean wrap);

        long misusing(String code, LongUnaryOperator f);

        void crashing(Runnable action);

        Stream<Integer> untilZero(IntSupplier f);
    }

    interface Queued {
        CompletableFuture<Long> apply(long x, LongUnaryOperator f);
    }

    interface Hurried {
        @Timeout(millis = 300)
        long apply(long x, LongUnaryOperator f);

        @Timeout(millis = 300)
        long applyAsync(long x, LongUnaryOperator f);

        @Timeout(millis = 300)
        long onThreads(long x, LongUnaryOperator f);
    }

    interface Account {
        long add(long x);

        long addAsync(long x);

        void keep(LongUnaryOperator f);

        long useKept();

        CompletableFuture<Long> addLater(long x);

        CompletableFuture<Long> apply(long x, LongUnaryOperator f);

        long onThreads(long x, LongUnaryOperator f);
    }

    @AfterAll
    static void close() {
        POOL.close();
    }

    private static Account account(PythonPool pool) {
        return pool.create(Account.class, "calling_back:Account");
    }

    /** Blocks until it is interrupted, and then says so. */
    private static long block(CompletableFuture<Boolean> interrupted) {
        try {
            new CountDownLatch(1).await();
        } catch (InterruptedException e) {
            interrupted.complete(true);
        }
        return 0;
    }

    @Test
    void valuesCrossBothWaysOnAThreadOfTheirOwn() {
        assertThat(PYTHON.price(10, currency -> new Rate(currency, currency.length()), "USD"))
                .isEqualTo(30);
        double[] ones = new double[500_000];
        Arrays.fill(ones, 1);
        assertThat(PYTHON.norm(ones, values -> Arrays.stream(values).sum())).isEqualTo(1e6);
        assertThat(PYTHON.apply(1, null)).isEqualTo(-1);
        assertThat(PYTHON.apply(1, x -> Thread.currentThread().getName().equals("pyferry-called-back") ? 1 : 0))
                .isOne();
    }

    @Test
    void anyThreadAndAnyCoroutineMayCallBack() {
        assertThat(PYTHON.onThreads(100, x -> 2 * x)).isEqualTo(9900);
        assertThat(PYTHON.blockingTheLoop(100, x -> 2 * x)).isEqualTo(10_100);
        List<Integer> seen = new ArrayList<>();
        PYTHON.unawaited(200, seen::add);
        assertThat(seen).isEqualTo(IntStream.range(0, 200).boxed().toList());
    }

    @Test
    void anAsyncIteratorThatCannotBeClosedMayCallBack() {
        assertThat(PYTHON.untilZero(new AtomicInteger(3)::decrementAndGet).toList())
                .containsExactly(2, 1);
    }

    @Test
    void anExceptionCrossesBothWays() {
        IOException own = new IOException("disk");
        Callable<Void> failing = () -> {
            throw own;
        };
        assertThat(PYTHON.catching(failing, false)).isEqualTo("java.io.IOException disk");
        assertThatThrownBy(() -> PYTHON.catching(failing, true))
                .hasMessageContaining("wrapped")
                .cause()
                .isSameAs(own);
        RuntimeException unchecked = new IllegalStateException("no");
        assertThatThrownBy(() -> PYTHON.unawaited(2, step -> {
                    throw unchecked;
                }))
                .isInstanceOf(PythonException.class)
                .hasMessageContaining("pyferry.JavaException: java.lang.IllegalStateException: no")
                .cause()
                .isSameAs(unchecked);
    }

    @Test
    void theDeadlineInterruptsACallbackAndKeepsTheWorker() {
        Hurried hurried = POOL.bind(Hurried.class, "calling_back");
        List<Function<LongUnaryOperator, Long>> forms =
                List.of(f -> hurried.apply(1, f), f -> hurried.applyAsync(1, f), f -> hurried.onThreads(9, f));
        for (Function<LongUnaryOperator, Long> form : forms) {
            CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
            assertThatThrownBy(() -> form.apply(x -> block(interrupted))).isInstanceOf(CallTimeoutException.class);
            assertThat(interrupted.join()).isTrue();
            Support.eventually("the call ends", () -> POOL.health().busy() == 0);
        }
        assertThat(POOL.health().crashes()).isZero();
    }

    private static long down(long depth) {
        return depth == 0 ? PYTHON.twice(0) : 1 + PYTHON.apply(depth - 1, CallbackTest::down);
    }

    @Test
    void aCallbackMayCallThePoolAgain() {
        assertThat(down(3)).isEqualTo(3);
        assertThat(PYTHON.applyAlone(1, x -> PYTHON.applyAlone(x, PYTHON::twice)))
                .isEqualTo(2);
        assertThat(PYTHON.apply(
                        4,
                        x -> CompletableFuture.supplyAsync(() -> PYTHON.twice(x))
                                .join()))
                .isEqualTo(8);
    }

    @Test
    void aQueueOfNestingCallsNeedsFewProcesses() {
        try (PythonPool pool = pool(1).build()) {
            Queued queued = pool.bind(Queued.class, "calling_back");
            Functions python = pool.bind(Functions.class, "calling_back");
            List<CompletableFuture<Long>> calls = new ArrayList<>();
            for (long i = 0; i < 100; i++) {
                calls.add(queued.apply(i, x -> queued.apply(x, python::twice).join()));
            }
            calls.forEach(CompletableFuture::join);
            for (long i = 100; i < 300; i++) {
                calls.add(python.applyAsync(
                        i, x -> python.applyAsync(x, y -> 2 * y).join()));
            }
            assertThat(calls.stream().map(CompletableFuture::join))
                    .isEqualTo(LongStream.range(0, 300).mapToObj(i -> 2 * i).toList());
            assertThat(pool.health().pids()).hasSizeLessThan(7);
        }
    }

    @Test
    void aCallbackMayCallAnotherObjectOfTheSameWorker() {
        try (PythonPool pool = pool(1).build()) {
            Account a = account(pool);
            Account b = account(pool);
            Account c = account(pool);
            assertThat(a.apply(5, x -> b.apply(x, c::addAsync).join()).join()).isEqualTo(5);
            assertThat(a.apply(
                                    1,
                                    x -> CompletableFuture.supplyAsync(() -> b.add(x))
                                            .join())
                            .join())
                    .isEqualTo(11);
            assertThatThrownBy(() -> a.onThreads(1, b::add)).cause().hasMessageContaining("would deadlock");
        }
    }

    @Test
    void aCallbackMayQueueACallOfItsOwnObjectButNotWaitForIt() {
        Account account = account(POOL);
        List<CompletableFuture<Long>> later = new ArrayList<>();
        assertThat(account.apply(1, x -> later.add(account.addLater(10)) ? x : 0)
                        .join())
                .isOne();
        assertThat(later.get(0).join()).isEqualTo(11);
        assertThatThrownBy(account.apply(1, account::add)::join).rootCause().hasMessageContaining("would deadlock");
        assertThatThrownBy(account.apply(1, x -> account.addLater(x).join())::join)
                .rootCause()
                .hasMessageContaining("would deadlock");
        assertThat(account.add(0)).isEqualTo(11);
    }

    @Test
    void aDeathInterruptsTheCallbackAndRetriesNothing() {
        try (PythonPool pool = pool(1).build()) {
            Functions python = pool.bind(Functions.class, "calling_back");
            long pid = pool.health().pids().get(0);
            CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
            assertThatThrownBy(() -> python.apply(1, x -> {
                        Support.kill(pid);
                        return block(interrupted);
                    }))
                    .isInstanceOf(WorkerCrashedException.class);
            assertThat(interrupted.join()).isTrue();
            AtomicInteger runs = new AtomicInteger();
            assertThatThrownBy(() -> python.crashing(runs::incrementAndGet)).isInstanceOf(WorkerCrashedException.class);
            assertThat(runs).hasValue(1);
            assertThat(python.apply(1, x -> 7)).isEqualTo(7);
        }
    }

    interface Wrong {
        long twice(LongUnaryOperator f);

        @Bulk
        long[] apply(long[] x, LongUnaryOperator f);

        double norm(double value, LongUnaryOperator f);

        void crashing(Function<Thread, String> action);
    }

    @Test
    void mistakesAreNamed() {
        assertThatThrownBy(() -> PYTHON.misusing("f(1, 2)", x -> x))
                .hasMessageContaining("takes 1 by position, but was given 2");
        assertThatThrownBy(() -> PYTHON.misusing("f(1.5)", x -> x))
                .hasMessageContaining("TypeError: A callback of calling_back:misusing was given 1.5");
        Account account = account(POOL);
        account.keep(x -> x);
        assertThatThrownBy(account::useKept).hasMessageContaining("was used after its call had ended");
        assertThatThrownBy(() -> POOL.bind(Wrong.class, "calling_back"))
                .hasMessageContainingAll(
                        "but Java passes LongUnaryOperator",
                        "A bulk method cannot take a callback",
                        "a callback belongs to one call",
                        "Python cannot call a Function<Thread, String>");
    }
}
