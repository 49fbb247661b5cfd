package dev.pyferry.spark;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.Groups;
import dev.pyferry.PythonPool;
import dev.pyferry.duckdb.PythonSql;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EnginesTest extends Local {
    @Test
    void oneModuleGivesEqualResultsThroughTheLibrarySqlAndSpark(@TempDir Path directory) throws Exception {
        String files = directory.resolve("sales").toString();
        spark.range(0, 5000, 1, 2)
                .selectExpr(
                        "nullif(id % 11, 3) store",
                        "if(id % 13 = 0, null, id * 37 % 1009 / 7) price",
                        "if(id % 5 = 0, null, concat('straße ', id)) word")
                .write()
                .parquet(files);
        Dataset<Row> sales = spark.read().parquet(files);
        List<String> columns =
                text(sales.withColumn("c", python.udf("shapes:celsius").apply(col("price")))
                        .withColumn("loud", python.udf("shapes:shout").apply(col("word"))));
        List<String> ranks = text(python.udf("shapes:rank").mapGroups(sales.drop("word"), "store"));
        List<String> medians =
                text(sales.groupBy("store").agg(python.udf("shapes:median").aggregate(col("price"))));
        assertThat(List.of(columns.size(), ranks.size(), medians.size())).containsExactly(5000, 5000, 11);

        try (BufferAllocator allocator = new RootAllocator();
                PythonPool pool = PythonPool.builder()
                        .python(Path.of(System.getProperty("test.python")))
                        .path(UDFS)
                        .workers(1)
                        .build();
                Connection connection = DriverManager.getConnection("jdbc:duckdb:")) {
            PythonSql sql = new PythonSql(connection, allocator);
            sql.execute("create table sales as from '" + files + "/*.parquet'");
            sql.register("celsius", pool.udf("shapes:celsius"), "double");
            sql.register("shout", pool.udf("shapes:shout"));
            ArrowReader withCelsius = pool.udf("shapes:celsius").append(sql.query("from sales"), "c", "price");

            assertSame(pool.udf("shapes:shout").append(withCelsius, "loud", "word"), columns);
            assertSame(sql.query("select *, celsius(price), shout(word) from sales"), columns);
            String sorted = "select store, price from sales order by store nulls first";
            for (Groups groups : List.of(Groups.by("store"), Groups.by("store").sorted())) {
                assertSame(pool.udf("shapes:rank").mapGroups(sql.query(sorted), groups), ranks);
                assertSame(pool.udf("shapes:median").aggregate(sql.query(sorted), groups, "price"), medians);
            }
        }
    }

    private static void assertSame(ArrowReader results, List<String> onSpark) throws IOException {
        List<String> rows = new ArrayList<>();
        try (results) {
            while (results.loadNextBatch()) {
                VectorSchemaRoot batch = results.getVectorSchemaRoot();
                for (int i = 0; i < batch.getRowCount(); i++) {
                    int row = i;
                    rows.add(batch.getFieldVectors().stream()
                            .map(vector -> String.valueOf(vector.getObject(row)))
                            .collect(Collectors.joining(" ")));
                }
            }
        }
        assertThat(rows.stream().sorted().toList())
                .isEqualTo(onSpark.stream().sorted().toList());
    }
}
