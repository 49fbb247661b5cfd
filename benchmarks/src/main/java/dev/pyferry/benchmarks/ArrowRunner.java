package dev.pyferry.benchmarks;

import dev.pyferry.Expression;
import dev.pyferry.Groups;
import dev.pyferry.PythonPool;
import dev.pyferry.Udf;
import dev.pyferry.Window;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;

/** Runs a job through the Arrow API. An input that is shorter than the job is repeated. */
final class ArrowRunner implements Runner {
    /** Opens a reader of a job's input. */
    interface Rows<E extends Exception> {
        ArrowReader get() throws E;
    }

    private final PythonPool pool;
    private final Job job;
    private final Udf function;
    private final Input input;

    ArrowRunner(PythonPool pool, Request request) throws IOException {
        this.pool = pool;
        job = request.job();
        function = udf(pool, job);
        input = new Input(Path.of(request.input()));
    }

    static Udf udf(PythonPool pool, Job job) {
        Udf udf = pool.udf(job.function()).returns(job.returns()).mode(job.mode());
        return job.isPure() ? udf.pure() : udf;
    }

    /** The call that a job's shape stands for. */
    static <E extends Exception> ArrowReader call(PythonPool pool, Udf function, Job job, Rows<E> rows) throws E {
        String[] columns = job.namesFrom(0);
        Groups groups = Groups.by(columns[0]);
        return switch (job.shape()) {
            case SCALAR, FILTERED -> function.apply(rows.get(), columns);
            // Spark and the floor run a generator on each core too.
            case ITERATOR -> function.parallel(Pools.WORKERS).apply(rows.get(), columns);
            case MAP -> function.parallel(Pools.WORKERS).map(rows.get());
            case TABLE -> function.flatMap(rows.get(), columns);
            case GROUPED_MAP -> function.mapGroups(rows.get(), groups);
            case COGROUP -> function.cogroup(rows.get(), rows.get(), groups);
            case AGGREGATE -> function.aggregate(rows.get(), groups, job.namesFrom(1));
            case WINDOW ->
                function.window(
                        rows.get(), Window.over(groups.orderBy(columns[1])).rows(-6, 0), "result", job.namesFrom(2));
            case RANGE ->
                function.window(
                        rows.get(), Window.over(groups.orderBy(columns[1])).range(-1, 0), "result", job.namesFrom(2));
            case PARTITIONS -> function.flatMap(rows.get(), groups.orderBy(columns[1]), Expression.table());
            case NESTED ->
                pool.aggregate(
                        rows.get(),
                        groups,
                        function.of(pool.udf("wide_functions:halve").of(columns[1])));
            case CHAIN -> {
                Udf each = function.parallel(Pools.WORKERS);
                yield pool.select(rows.get(), each.of(each.of(columns)));
            }
        };
    }

    /** The results are dropped, as in Spark's noop sink. A scalar's are counted, as long streams are not compared. */
    @Override
    public void run() throws IOException {
        long rows = 0;
        try (ArrowReader results = results()) {
            while (results.loadNextBatch()) {
                rows += results.getVectorSchemaRoot().getRowCount();
            }
        }
        if (job.shape() == Job.Shape.SCALAR && rows != job.rows()) {
            throw new BenchException(job.rows() + " rows gave " + rows + " results");
        }
    }

    @Override
    public Path write(Path file) throws IOException {
        try (ArrowReader results = results();
                ArrowStreamWriter writer = new ArrowStreamWriter(
                        results.getVectorSchemaRoot(), null, new FileOutputStream(file.toFile()))) {
            while (results.loadNextBatch()) {
                writer.writeBatch();
            }
        }
        return file;
    }

    private ArrowReader results() {
        return call(pool, function, job, () -> input.head(job.rows()));
    }

    @Override
    public void close() {
        input.close();
    }
}
