package dev.pyferry.cli.tax;

import static java.util.stream.Collectors.joining;

import dev.pyferry.Mode;
import dev.pyferry.PoolBuilder;
import dev.pyferry.PythonPool;
import dev.pyferry.Udf;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * Makes the rungs that run on pyferry. Each pool has one worker, and no two of them work at the same time.
 *
 * @param singleCalls is kept apart, because a pool that has served a single call cuts its later batches smaller
 */
record Pools(PythonPool socket, PythonPool shared, PythonPool singleCalls) implements AutoCloseable {
    /** What a rung does, as its reader would write it. Each setting has a line, so that the page can mark changes. */
    private static final String JAVA_CODE = """
            var pool = PythonPool.builder()
              .workers(1)
              .sharedMemory(%s)
              .build();
            var results = pool
              .udf("%s")%s
              .mode(Mode.%s)
              .apply(rows, %s);""";

    static Pools start(PoolBuilder builder) {
        List<PythonPool> started = new ArrayList<>();
        try {
            for (boolean sharedMemory : List.of(false, true, false)) {
                started.add(builder.workers(1).sharedMemory(sharedMemory).build());
            }
        } catch (RuntimeException e) {
            started.forEach(PythonPool::close);
            throw e;
        }
        return new Pools(started.get(0), started.get(1), started.get(2));
    }

    /** Returns every rung that suits the job's functions, from the bottom of the ladder. */
    List<PythonRung> rungs(Job job) {
        List<PythonRung> rungs = new ArrayList<>();
        String row = job.rowFunction();
        String batch = job.batchFunction();
        if (row != null) {
            rungs.add(rung(Technique.PICKLE_ROW, "Pickle, row at a time", false, job, row, Mode.PICKLE_ROW));
        }
        rungs.addAll(batchedOverSocket(job));
        String fastest = batch == null ? job.simplestFunction() : batch;
        rungs.add(rung(Technique.SHARED_MEMORY, "Arrow, shared memory", true, job, fastest, Mode.ARROW));
        if (row != null) {
            rungs.add(rung(Technique.PACKED, "Packed, row function", true, job, row, Mode.AUTO));
        }
        return rungs;
    }

    /** Returns the rungs that send batches through a socket. These are the ways that Spark has too. */
    List<PythonRung> batchedOverSocket(Job job) {
        List<PythonRung> rungs = new ArrayList<>();
        String row = job.rowFunction();
        String batch = job.batchFunction();
        if (row != null) {
            rungs.add(pickled(job));
            rungs.add(rung(Technique.ARROW_ROW, "Arrow, row function", false, job, row, Mode.ARROW));
        }
        if (batch != null) {
            rungs.add(rung(Technique.ARROW_VECTORISED, "Arrow, " + job.batchKind(), false, job, batch, Mode.ARROW));
        }
        return rungs;
    }

    /** Returns Spark's pickler and then pyferry's, both with batches of Spark's size, for a job of a row function. */
    List<Rung> picklers(Job job, BufferAllocator memory) {
        Udf carrier = singleCalls.udf("tax_lesson:answer_rows");
        return List.of(
                new JavaSteps("Pyrolite, as in Spark", new PyroliteRung(memory, carrier, job.simplestFunction())),
                new JavaSteps("pyferry's pickler", pickled(job).withBatchRows(PyroliteRung.BATCH_ROWS)));
    }

    static Udf load(PythonPool pool, String function, @Nullable String returns) {
        Udf udf = pool.udf(function);
        return returns == null ? udf : udf.returns(returns);
    }

    private PythonRung pickled(Job job) {
        return rung(Technique.PICKLE_BATCH, "Pickle, batched", false, job, job.simplestFunction(), Mode.PICKLE_BATCH);
    }

    private PythonRung rung(
            Technique technique, String name, boolean sharedMemory, Job job, String function, Mode mode) {
        PythonPool pool = sharedMemory ? shared : socket;
        Udf udf = load(pool, function, job.returns()).mode(mode);
        String returns = job.returns() == null ? "" : "\n  .returns(\"" + job.returns() + "\")";
        String columns = Stream.of(job.input().columns()).collect(joining("\", \"", "\"", "\""));
        Label label = new Label(
                technique,
                name,
                new Label.Listing("Java", JAVA_CODE.formatted(sharedMemory, function, returns, mode, columns)),
                new Label.Listing(
                        "Python",
                        String.valueOf(singleCalls.udf("tax_lesson:source_of").call(function))));
        return new PythonRung(label, pool, udf);
    }

    @Override
    public void close() {
        try (socket;
                shared) {
            singleCalls.close();
        }
    }
}
