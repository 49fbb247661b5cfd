package dev.pyferry.benchmarks;

import dev.pyferry.Bulk;
import dev.pyferry.Pure;
import dev.pyferry.PythonPool;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Times search queries, one after another, on a pool that is idle or is embedding documents in a bulk call. */
final class Queries implements Runner {
    /** Without a pause the queries would keep one worker to themselves. */
    private static final Duration PAUSE = Duration.ofMillis(2);

    private static final int QUERIES_PER_DOCUMENT = 4;

    /** The model's sums round differently in a batch. */
    private static final double TOLERANCE = 1e-4;

    public interface Embedder {
        @Pure
        double[] embed(String query);

        @Pure
        @Bulk("embed_all")
        List<float[]> reindex(List<String> documents);
    }

    private final Embedder embedder;
    private final List<String> queries;
    private final List<String> documents;
    private final double[][] results;

    private Queries(PythonPool pool, Request request, boolean reindexes) throws IOException {
        embedder = pool.bind(Embedder.class, "embedding_functions");
        queries = JavaValues.read(request, String.class);
        results = new double[queries.size()][];
        documents = IntStream.range(0, reindexes ? queries.size() : 0)
                .mapToObj(this::document)
                .toList();
    }

    static Runner duringReindex(PythonPool pool, Request request) throws IOException {
        return new Queries(pool, request, true);
    }

    /** The peer's side, which has the same pool and no documents. */
    public static void main(String[] arguments) throws Exception {
        try (PythonPool pool = Pools.start()) {
            Runner.serve("the same queries on an idle pool", request -> new Queries(pool, request, false));
        }
    }

    private String document(int first) {
        return String.join(
                " ",
                IntStream.range(first, first + QUERIES_PER_DOCUMENT)
                        .mapToObj(row -> queries.get(row % queries.size()))
                        .toList());
    }

    /** One over the 99th percentile. During a re-index, only the queries that start before it ends are counted. */
    @Override
    public double rate(int rows) {
        CompletableFuture<List<float[]>> reindex = startReindex();
        DoubleStream.Builder nanos = DoubleStream.builder();
        int made = 0;
        do {
            nanos.add((double) query(made++ % rows));
        } while (documents.isEmpty() ? made < rows : !reindex.isDone());
        reindex.join();
        return 1e9 / Timing.percentile(nanos.build().toArray(), 0.99);
    }

    @Override
    public void run() {
        CompletableFuture<List<float[]>> reindex = startReindex();
        IntStream.range(0, results.length).forEach(this::query);
        List<float[]> index = reindex.join();
        for (int row = 0; row < documents.size(); row += 10) {
            float[] inBulk = index.get(row);
            double[] alone = embedder.embed(documents.get(row));
            if (!IntStream.range(0, alone.length).allMatch(at -> Math.abs(alone[at] - inBulk[at]) < TOLERANCE)) {
                throw new BenchException("the re-index gave document " + row + " another vector than it has alone");
            }
        }
    }

    private CompletableFuture<List<float[]>> startReindex() {
        return CompletableFuture.supplyAsync(() -> documents.isEmpty() ? List.of() : embedder.reindex(documents));
    }

    /** Returns the nanoseconds that the query took. */
    private long query(int row) {
        LockSupport.parkNanos(PAUSE.toNanos());
        long start = System.nanoTime();
        results[row] = embedder.embed(queries.get(row));
        return System.nanoTime() - start;
    }

    @Override
    public Path write(Path file) throws IOException {
        run();
        return JavaValues.write(file, results);
    }
}
