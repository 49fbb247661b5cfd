package dev.pyferry.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.countDistinct;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.rank;
import static org.apache.spark.sql.functions.unix_date;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.feature.SQLTransformer;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;

/**
 * Prints pyferry's answers to compared.sql, which {@link ClusterTest} holds against those of real PySpark. A query that is
 * also written with the Dataset API is printed twice under its name. The argument is the directory of the tests' resources.
 */
public final class ComparedJob {
    private ComparedJob() {}

    public static void main(String[] arguments) throws Exception {
        Path resources = Path.of(arguments[0]);
        try (SparkSession spark = SparkSession.builder().getOrCreate()) {
            SparkPython python =
                    SparkPython.builder(spark).path(resources.resolve("udfs")).build();
            for (String name : List.of(
                    "doubled", "backwards", "wrapped", "members", "middle", "Words", "Seen", "Path", "Latest")) {
                python.udf("compared:" + name).register(name.toLowerCase(Locale.ROOT));
            }
            // Only a pure function may stand in a join's condition, a key or an aggregate's argument.
            python.udf("compared:doubled").pure().register("twice");
            SparkUdf reconcile = python.udf("compared:reconcile").returns("store long, sold long, returned long");
            reconcile.registerTable("reconcile");

            for (String statement :
                    Files.readString(resources.resolve("compared.sql")).strip().split(";\n", -1)) {
                Dataset<Row> rows = spark.sql(statement);
                Matcher named = Pattern.compile("-- name: (\\w+)").matcher(statement);
                if (named.find()) {
                    print(named.group(1), rows);
                }
            }
            Dataset<Row> sales = spark.table("sales");
            print("cogroup", reconcile.cogroup(sales, spark.table("refunds"), "store"));
            printDatasets(python, sales);
            printPipeline(sales);
            sales.write().orc("pyferry.orc");
            print("orc", spark.read().orc("pyferry.orc").selectExpr("id", "doubled(price) doubled"));

            python.udf("shapes:counted").with("name", "rows").register("counted");
            spark.sql("select counted(id) from sales").collectAsList();
            System.out.println("counters " + python.counters());
            spark.sparkContext().listenerBus().waitUntilEmpty();
            // A metric of several tasks has a heading, and then a line that starts with their total.
            Ui.shown(spark)
                    .forEach((name, text) -> System.out.println("ui " + name + ": " + text.replaceFirst(".*\n", "")));
        }
    }

    private static void printDatasets(SparkPython python, Dataset<Row> sales) {
        Column members = python.udf("compared:members").aggregate(col("id"));
        Column middle = python.udf("compared:middle").aggregate(col("price"));
        WindowSpec inOrder = Window.partitionBy("store").orderBy("id");
        print(
                "rows",
                sales.select(
                        col("id"),
                        members.over(inOrder.rowsBetween(-2, 1)).as("near"),
                        members.over(inOrder.rowsBetween(3, Window.unboundedFollowing()))
                                .as("ahead"),
                        middle.over(Window.partitionBy("store")).as("whole"),
                        rank().over(inOrder).as("place")));
        print(
                "week",
                sales.select(
                        col("id"),
                        members.over(Window.orderBy(unix_date(col("day"))).rangeBetween(-6, 0))
                                .as("week")));
        print(
                "mixed",
                sales.groupBy("store")
                        .agg(
                                middle.plus(max("price")).as("total"),
                                countDistinct("day").as("days")));
        print(
                "lateral",
                python.udf("compared:Words").lateral(sales, col("note")).select("id", "position", "word"));
        List<Column> keys = List.of(col("store"), col("id").mod(3));
        print(
                "partitions",
                python.udf("compared:Path")
                        .flatMapTable(sales, keys, List.of(col("id").desc()), lit(">")));
        print("analyze", python.udf("compared:Latest").flatMapTable(sales, List.of(), List.of(), lit("sale"), lit(2)));
    }

    private static void printPipeline(Dataset<Row> sales) throws IOException {
        PipelineStage[] stages = {
            new SQLTransformer().setStatement("select id, doubled(price) twice from __THIS__ where price is not null"),
            new VectorAssembler().setInputCols(new String[] {"id", "twice"}).setOutputCol("features"),
            new SQLTransformer().setStatement("select backwards(features) backwards from __THIS__")
        };
        String saved = Path.of("pipeline").toAbsolutePath().toString();
        new Pipeline().setStages(stages).fit(sales).write().overwrite().save(saved);
        print("pipeline", PipelineModel.load(saved).transform(sales));
    }

    private static void print(String name, Dataset<Row> rows) {
        ClusterJob.print(name, rows.selectExpr("to_json(struct(*))"));
    }
}
