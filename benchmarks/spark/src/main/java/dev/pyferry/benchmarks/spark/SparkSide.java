package dev.pyferry.benchmarks.spark;

import dev.pyferry.benchmarks.Job;
import dev.pyferry.benchmarks.Pools;
import dev.pyferry.benchmarks.Request;
import dev.pyferry.benchmarks.Runner;
import dev.pyferry.spark.SparkPython;
import dev.pyferry.spark.SparkUdf;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;
import org.apache.spark.sql.functions;

/** The peer's Spark job with pyferry in place of PySpark's workers. The harness gives Spark all of its settings. */
public final class SparkSide implements Runner {
    private final Dataset<Row> input;
    private final Dataset<Row> query;

    private SparkSide(SparkSession spark, SparkPython python, Request request) {
        input = request.partitions().stream()
                .map(file -> spark.read().parquet(file))
                .reduce(Dataset::union)
                .orElseThrow()
                .cache();
        input.count();
        Job job = request.job();
        SparkUdf udf = python.udf(job.function()).returns(job.returns());
        Column[] columns = job.names().stream().map(functions::col).toArray(Column[]::new);
        query = switch (job.shape()) {
            case SCALAR, ITERATOR -> input.select(udf.apply(columns).as("result"));
            case FILTERED ->
                input.filter(columns[0].mod(100).equalTo(0))
                        .select(udf.apply(columns).as("result"));
            case MAP -> udf.map(input);
            case GROUPED_MAP -> udf.mapGroups(input, columns[0]);
            case AGGREGATE ->
                input.groupBy(columns[0])
                        .agg(udf.aggregate(Arrays.copyOfRange(columns, 1, columns.length))
                                .as("result"));
            case TABLE -> udf.flatMap(input, columns);
            case PARTITIONS -> udf.flatMapTable(input, List.of(columns[0]), List.of(columns[1]));
            case COGROUP -> udf.cogroup(input, input, job.names().get(0));
            case WINDOW, RANGE -> {
                WindowSpec ordered = Window.partitionBy(columns[0]).orderBy(columns[1]);
                yield input.withColumn(
                        "result",
                        udf.aggregate(Arrays.copyOfRange(columns, 2, columns.length))
                                .over(
                                        job.shape() == Job.Shape.WINDOW
                                                ? ordered.rowsBetween(-6, 0)
                                                : ordered.rangeBetween(-1, 0)));
            }
            default -> throw new IllegalArgumentException("No case on Spark has the shape " + job.shape());
        };
    }

    public static void main(String[] arguments) throws Exception {
        try (SparkSession spark = SparkSession.builder().getOrCreate()) {
            SparkPython python = SparkPython.builder(spark)
                    .python(Pools.python())
                    .path(Pools.functions())
                    .workers(Pools.WORKERS)
                    .build();
            Runner.serve("pyferry on Spark", request -> new SparkSide(spark, python, request));
        }
    }

    @Override
    public void run() {
        query.write().format("noop").mode("overwrite").save();
    }

    @Override
    public Path write(Path stem) {
        query.write().mode("overwrite").parquet(stem + ".parquet");
        return Path.of(stem + ".parquet");
    }

    @Override
    public void close() {
        input.unpersist(true);
    }
}
