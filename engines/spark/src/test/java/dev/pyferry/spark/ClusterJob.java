package dev.pyferry.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;

/** The driver that {@link ClusterTest} submits. It prints each result on a line that starts with "= " and a name. */
public final class ClusterJob {
    private ClusterJob() {}

    public static void main(String[] arguments) throws Exception {
        try (SparkSession spark = SparkSession.builder().getOrCreate()) {
            SparkPython python = SparkPython.builder(spark).path(Path.of("own")).build();
            SparkUdf cube = python.udf("shapes:cube");
            SparkUdf celsius = python.udf("shapes:celsius");
            SparkUdf evens = python.udf("shapes:evens");
            SparkUdf rank = python.udf("shapes:rank");
            SparkUdf median = python.udf("shapes:median");
            SparkUdf place = python.udf("trouble:place");
            SparkUdf held = python.udf("trouble:held");
            SparkUdf forever = python.udf("trouble:forever");
            // The executors could read the driver's disk here, so leave them nothing to find.
            FileUtils.deleteDirectory(new File("own"));

            Dataset<Long> ids = spark.range(0, 1000, 1, 8);
            Dataset<Row> sales = ids.selectExpr("id % 2 store", "double(id) price");
            print("scalar", spark.range(212, 213).select(celsius.apply(col("id"))));
            print("map", evens.map(ids).selectExpr("count(*)"));
            print("groups", rank.mapGroups(sales, "store").selectExpr("max(rank)"));
            print("aggregate", sales.groupBy("store").agg(median.aggregate(col("price"))));

            spark.range(0, 4, 1, 4).write().parquet("stream");
            evens.map(spark.readStream().schema("id long").parquet("stream"))
                    .select(
                            cube.apply(col("id")).as("cube"),
                            place.apply(col("id")).as("place"))
                    .writeStream()
                    .format("memory")
                    .queryName("streamed")
                    .trigger(Trigger.AvailableNow())
                    .start()
                    .awaitTermination();
            print("stream", spark.table("streamed").select("cube"));
            Dataset<Row> places = ids.select(place.apply(col("id")));
            print(
                    "places",
                    places.union(spark.table("streamed").select("place")).distinct());

            for (String victim : List.of("worker", "executor")) {
                // With a shuffle before it, the executor takes finished work with it too.
                print(
                        victim,
                        ids.repartition(8)
                                .select(held.with("signals", signals(victim))
                                        .apply(col("id"))
                                        .as("cube"))
                                .agg(expr("count(*)"), expr("sum(cube)")));
            }

            Dataset<Row> endless = spark.range(0, 1, 1, 1)
                    .select(forever.with("signals", signals("cancel")).apply(col("id")));
            CompletableFuture<Void> job = CompletableFuture.runAsync(endless::collectAsList);
            System.in.read();
            spark.sparkContext().cancelAllJobs();
            System.out.println("= cancelled "
                    + job.handle((result, failure) -> failure != null).join());
            System.in.read();
            print("after", ids.select(place.apply(col("id"))).distinct());
        }
    }

    private static String signals(String name) throws IOException {
        return Files.createDirectories(Path.of(name)).toAbsolutePath().toString();
    }

    static void print(String name, Dataset<Row> rows) {
        System.out.println("= " + name + " "
                + rows.collectAsList().stream()
                        .map(row -> row.mkString(" "))
                        .sorted()
                        .toList());
    }
}
