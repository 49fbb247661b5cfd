package dev.pyferry.it.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.pyferry.Broadcast;
import dev.pyferry.Bulk;
import dev.pyferry.CallTimeoutException;
import dev.pyferry.Groups;
import dev.pyferry.Mode;
import dev.pyferry.PythonException;
import dev.pyferry.PythonPool;
import dev.pyferry.Udf;
import dev.pyferry.WorkerCrashedException;
import dev.pyferry.it.Counting;
import dev.pyferry.it.Support;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/** The soak's mix of calls. Each is one invocation of the Java API, and is checked as it ends. */
final class Traffic {
    private static final List<Mode> MODES = List.of(Mode.values());

    enum Kind {
        /** All that the others leave: only merged calls can make ten million in minutes. */
        FUTURE(0),
        BLOCKING(400),
        BULK(10),
        STREAM(6),
        TABLE(3),
        ITERATOR(3),
        GROUPS(3),
        BROADCAST(3),
        ENDLESS(1),
        /** One at a time, when the soak says. */
        POISONED(0);

        final int inTenThousand;

        Kind(int inTenThousand) {
            this.inTenThousand = inTenThousand;
        }
    }

    enum End {
        RIGHT,
        RAISED,
        CRASHED,
        CANCELLED
    }

    private record Outcome(Kind kind, End end) {}

    interface Calls {
        CompletableFuture<Long> pure(long x);

        CompletableFuture<Long> impure(long x);

        @Bulk("pure")
        List<Long> allPure(long[] x);

        @Bulk("impure")
        List<Long> allImpure(long[] x);
    }

    private final PythonPool pool;
    private final BufferAllocator allocator;
    private final Ledger ledger;
    private final Calls calls;
    private final List<Udf> singles = new ArrayList<>();
    private final Map<Outcome, LongAdder> counts = new ConcurrentHashMap<>();

    Traffic(PythonPool pool, BufferAllocator allocator, Ledger ledger) {
        this.pool = pool;
        this.allocator = allocator;
        this.ledger = ledger;
        calls = pool.bind(Calls.class, "soak");
        for (Mode mode : MODES) {
            for (String name : List.of("pure", "impure", "later")) {
                singles.add(pool.udf("soak:" + name).mode(mode));
            }
        }
    }

    long count(Kind kind, End end) {
        return counts.getOrDefault(new Outcome(kind, end), new LongAdder()).sum();
    }

    private void record(Kind kind, End end) {
        counts.computeIfAbsent(new Outcome(kind, end), unused -> new LongAdder())
                .increment();
    }

    /** Makes so many calls on this thread. Futures stay outstanding while the other kinds run. */
    void run(int total, Random random) throws Exception {
        List<Callable<?>> outstanding = new ArrayList<>();
        for (int i = 0; i < total; i++) {
            Kind kind = draw(random);
            if (kind == Kind.FUTURE) {
                outstanding.add(submit(random));
            } else {
                call(kind, random);
            }
        }
        for (Callable<?> check : outstanding) {
            check.call();
        }
    }

    /** Makes a call that exits, crashes or hangs, through the methods whose other calls it is merged with. */
    void poison(Random random) throws Exception {
        int id = ledger.take(1);
        CompletableFuture<Long> call = random.nextBoolean() ? calls.pure(-id) : calls.impure(-id);
        boolean hangs = id % 3 == 1;
        Throwable end = catchThrowable(() -> call.get(hangs ? 300 : 300_000, TimeUnit.MILLISECONDS));
        if (hangs && call.cancel(true)) {
            record(Kind.POISONED, End.CANCELLED);
        } else {
            assertThat(end).hasCauseInstanceOf(WorkerCrashedException.class);
            record(Kind.POISONED, End.CRASHED);
        }
    }

    private static Kind draw(Random random) {
        int lot = random.nextInt(10_000);
        for (Kind kind : Kind.values()) {
            lot -= kind.inTenThousand;
            if (lot < 0) {
                return kind;
            }
        }
        return Kind.FUTURE;
    }

    private Callable<?> submit(Random random) {
        int id = ledger.take(1);
        boolean pure = random.nextBoolean();
        CompletableFuture<Long> future = pure ? calls.pure(id) : calls.impure(id);
        if (random.nextInt(500) == 0) {
            future.cancel(false);
        }
        return () -> judge(Kind.FUTURE, id, 1, pure, () -> List.of(future.join()));
    }

    private void call(Kind kind, Random random) throws Exception {
        Mode mode = MODES.get(random.nextInt(MODES.size()));
        if (kind == Kind.BLOCKING) {
            Udf udf = singles.get(random.nextInt(singles.size()));
            int id = ledger.take(1);
            if (udf.toString().equals("soak:later")) {
                ledger.awaiting.add(id);
            }
            judge(kind, id, 1, udf.toString().equals("soak:pure"), () -> List.of(udf.call((long) id)));
            ledger.awaiting.remove(id);
        } else if (kind == Kind.BROADCAST) {
            int id = ledger.take(1);
            try (Broadcast by = pool.broadcast((long) id)) {
                judge(
                        kind,
                        id,
                        1,
                        false,
                        () -> List.of(pool.udf("soak:shifted").with("by", by).call(0L)));
            }
        } else if (kind == Kind.ENDLESS) {
            Udf udf = pool.udf("soak:endless").mode(mode).timeout(Duration.ofMillis(20));
            int id = ledger.take(1);
            judge(kind, id, 1, false, () -> List.of(udf.call((long) id)));
        } else if (kind == Kind.BULK) {
            int rows = 1 + random.nextInt(500);
            int first = ledger.take(rows);
            long[] ids = LongStream.range(first, first + rows).toArray();
            boolean pure = random.nextBoolean();
            judge(kind, first, rows, pure, () -> pure ? calls.allPure(ids) : calls.allImpure(ids));
        } else {
            read(kind, mode, random);
        }
    }

    private void read(Kind kind, Mode anyMode, Random random) throws Exception {
        boolean vectorised = anyMode == Mode.AUTO || kind == Kind.ITERATOR || kind == Kind.GROUPS;
        boolean pure = kind == Kind.STREAM && random.nextBoolean();
        String name = switch (kind) {
            case STREAM -> vectorised ? (pure ? "pure_batch" : "batch") : (pure ? "pure" : "impure");
            case TABLE -> "table";
            case ITERATOR -> "iterator";
            default -> "group";
        };
        Udf udf = pool.udf("soak:" + name).mode(vectorised ? Mode.AUTO : anyMode);
        // Some batches are large enough for shared memory.
        boolean large = vectorised && (kind == Kind.STREAM || kind == Kind.ITERATOR) && random.nextInt(4) == 0;
        int rows = large ? 9_000 : 1 + random.nextInt(anyMode == Mode.PICKLE_ROW ? 20 : 200);
        int first = ledger.take(rows);
        Counting input = new Counting(allocator, first + rows, large ? 4_500 : 1 + rows / 3);
        input.next = first;
        boolean abandons = random.nextInt(10) == 0;
        judge(kind, first, rows, pure, () -> {
            try (ArrowReader out = switch (kind) {
                case TABLE -> udf.flatMap(input, "x");
                case GROUPS -> udf.aggregate(input, Groups.by("x"), "x");
                default -> udf.append(input, "result", "x");
            }) {
                return results(out, first, pure, abandons);
            }
        });
    }

    /** The batches before a failure have to be right too. */
    private List<Object> results(ArrowReader out, int first, boolean pure, boolean abandons) throws IOException {
        List<Object> all = new ArrayList<>();
        while (out.loadNextBatch()) {
            var vectors = out.getVectorSchemaRoot().getFieldVectors();
            List<Object> batch = Support.values(vectors.get(vectors.size() - 1));
            ledger.checkValues(first + all.size(), batch, pure);
            all.addAll(batch);
            if (abandons) {
                throw new CancellationException();
            }
        }
        return all;
    }

    private Void judge(Kind kind, int first, int rows, boolean pure, Callable<List<?>> call) throws Exception {
        try {
            List<?> values = call.call();
            assertThat(values.size()).isEqualTo(rows);
            ledger.checkValues(first, values, pure);
            record(kind, End.RIGHT);
        } catch (RuntimeException e) {
            Throwable cause = e instanceof CompletionException ? e.getCause() : e;
            if (cause instanceof CancellationException
                    || (kind == Kind.ENDLESS && cause instanceof CallTimeoutException)) {
                record(kind, End.CANCELLED);
            } else {
                ledger.checkFailure(first, rows, cause);
                record(kind, cause instanceof PythonException ? End.RAISED : End.CRASHED);
            }
        }
        return null;
    }
}
