package dev.pyferry.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.OnError;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShapesTest extends Local {
    private final Dataset<Row> sales =
            spark.range(0, 1000, 1, 3).selectExpr("id % 7 store", "double(id * 37 % 1009) price");

    @Test
    void mapGivesAnyRowsAndCanBeJoinedWithItself() {
        Dataset<Row> evens = python.udf("shapes:evens").map(spark.range(0, 10, 1, 2));

        assertThat(text(evens)).containsExactly("0", "2", "4", "6", "8");
        assertThat(evens.as("a").join(evens.as("b"), expr("a.id = b.id + 2")).count())
                .isEqualTo(4);
        assertThat(python.udf("shapes:evens").map(spark.range(0)).count()).isZero();
    }

    @Test
    void mapGroupsAgreesWithAWindow() {
        Dataset<Row> expected = sales.selectExpr("*", "double(rank() over (partition by store order by price))");

        assertThat(text(python.udf("shapes:rank").mapGroups(sales, "store")))
                .containsExactlyInAnyOrderElementsOf(text(expected));
    }

    @Test
    void aggregatesAgreeWithSparks() {
        Column median = python.udf("shapes:median").aggregate(col("price").plus(1));
        Column count = python.udf("shapes:count").aggregate(col("store"));
        Column key = col("store").mod(3);

        assertThat(text(sales.groupBy(key).agg(median.multiply(2), count)))
                .containsExactlyInAnyOrderElementsOf(
                        text(sales.groupBy(key).agg(expr("median(price + 1) * 2"), expr("count(*)"))));
    }

    @Test
    void aggregatesWorkWithRollupsAndBesideOtherCalls() {
        Column count =
                python.udf("shapes:count").aggregate(python.udf("shapes:cube").apply(col("store")));
        Column cubed = python.udf("shapes:cube").apply(count);

        assertThat(text(sales.rollup("store").agg(cubed).filter("store is null or store = 6")))
                .containsExactlyInAnyOrder("null 1000000000", "6 " + 142 * 142 * 142);
    }

    @Test
    void withNoKeyAllRowsAreOneGroup() {
        Column count = python.udf("shapes:count").aggregate(col("price"));

        assertThat(text(sales.agg(count))).containsExactly("1000");
        assertThat(text(sales.filter("price < 0").agg(count))).containsExactly("0");
        assertThat(text(python.udf("shapes:size").mapGroups(sales))).containsExactly("[] 1000");
    }

    @Test
    void nullNanAndZeroAreOneGroupEach() {
        Dataset<Row> odd = spark.range(0, 20, 1, 4)
                .selectExpr("array(null, double('nan'), -double('nan'), 0.0d, -0.0d)[id % 5] k");
        SparkUdf size = python.udf("shapes:size");

        assertThat(text(size.mapGroups(odd, "k"))).containsExactlyInAnyOrder("[None] 4", "[nan] 8", "[0.0] 8");
        assertThat(text(size.mapGroups(odd, expr("array(k)"), expr("struct(k)")).select("size")))
                .containsExactlyInAnyOrder("4", "8", "8");
        assertThat(text(odd.groupBy("k").agg(python.udf("shapes:count").aggregate(col("k")))))
                .containsExactlyInAnyOrder("null 4", "NaN 8", "0.0 8");
    }

    @Test
    void sparkAndTheLibrarySortKeysAlike() {
        spark.conf().set("spark.sql.shuffle.partitions", 1);
        List<String> keys = List.of(
                "array('', 'z', 'é', '\\uFFFD', '😀', null)[id]",
                "array(x'', x'00', x'7F', x'80', x'FF00', null)[id]",
                "array(-1e30bd, -1, 0, 0.5, 1e30bd, null)[id]",
                "array(array(), array(null), array(-1), array(-1, null), array(-1, 0), null)[id]");
        for (String key : keys) {
            assertThat(python.udf("shapes:size")
                            .mapGroups(spark.range(6), expr(key))
                            .count())
                    .as(key)
                    .isEqualTo(6);
        }
    }

    @Test
    void whatCannotBeGroupedIsRefusedByName() {
        SparkUdf size = python.udf("shapes:size");

        refused(() -> size.mapGroups(sales, expr("map(1, store)")), "cannot sort map");
        refused(() -> size.mapGroups(sales, expr("collate('a', 'UTF8_LCASE')")), "collation");
        refused(() -> size.mapGroups(sales.select("store", "store")), "2 columns named \"store\"");
    }

    @Test
    void aSettingThatDoesNotApplyIsRefusedOnTheDriver() {
        refused(() -> sales.select(python.udf("shapes:median").apply(col("price"))), "or mapGroups(...)");
        refused(() -> sales.select(python.udf("shapes:cube").masked().apply(col("store"))), "masked does not apply");
        refused(() -> python.udf("shapes:rank").pure().mapGroups(sales, "store"), "pure does not apply");
        refused(() -> python.udf("shapes:evens").skipNulls().map(spark.range(1)), "skipNulls");
        refused(() -> python.udf("shapes:evens").onError(OnError.NULL).map(spark.range(1)), "onError");
    }

    @Test
    void aStreamGetsAColumnAndAMapInEachMicroBatch(@TempDir Path directory) throws Exception {
        String files = directory.resolve("in").toString();
        spark.range(0, 4, 1, 1).write().parquet(files);
        Dataset<Row> stream = spark.readStream().schema("id long").parquet(files);
        StreamingQuery query = python.udf("shapes:evens")
                .map(stream)
                .withColumn("cube", python.udf("shapes:cube").apply(col("id")))
                .withColumn("text", python.udf("values:show").apply(col("id")))
                .writeStream()
                .option("checkpointLocation", directory.resolve("checkpoints").toString())
                .format("memory")
                .queryName("cubes")
                .start();
        try {
            query.processAllAvailable();
            assertThat(text(spark.table("cubes"))).containsExactly("0 0 0", "2 8 2");

            spark.range(4, 6, 1, 1).write().mode("append").parquet(files);
            query.processAllAvailable();
            assertThat(text(spark.table("cubes"))).containsExactly("0 0 0", "2 8 2", "4 64 4");
        } finally {
            query.stop();
        }
    }

    @Test
    void aStreamIsGroupedOnlyInsideForeachBatch(@TempDir Path directory) throws Exception {
        String files = directory.resolve("in").toString();
        spark.range(0, 4, 1, 1).write().parquet(files);
        Dataset<Row> stream = spark.readStream().schema("id long").parquet(files);
        SparkUdf size = python.udf("shapes:size");
        Column count = python.udf("shapes:count").aggregate(col("id"));
        List<String> seen = new CopyOnWriteArrayList<>();

        refused(() -> size.mapGroups(stream, "id"), "foreachBatch");
        stream.writeStream()
                .option("checkpointLocation", directory.resolve("checkpoints").toString())
                .trigger(Trigger.AvailableNow())
                .foreachBatch((Dataset<Row> batch, Long number) -> {
                    seen.addAll(text(size.mapGroups(batch, col("id").mod(2))));
                    seen.addAll(text(batch.agg(count)));
                })
                .start()
                .awaitTermination();
        assertThat(seen).containsExactlyInAnyOrder("[0] 2", "[1] 2", "4");
    }
}
