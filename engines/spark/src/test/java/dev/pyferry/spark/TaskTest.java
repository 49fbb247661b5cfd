package dev.pyferry.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.input_file_name;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.spark_partition_id;
import static org.apache.spark.sql.functions.udf;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF0;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a function, and the query around it, learn of the task, the file and the machine. */
class TaskTest extends Local {
    @Test
    void taskContextDescribesSparksTask() {
        UDF0<String> inJava = () -> {
            TaskContext task = TaskContext.get();
            return task.partitionId() + " " + task.stageId() + " 0 " + task.taskAttemptId() + " 1 me {}";
        };
        spark.sparkContext().setLocalProperty("owner", "me");
        try {
            List<Row> rows = spark.range(0, 8, 1, 4)
                    .select(
                            python.udf("tasks:facts").apply(col("id")),
                            udf(inJava, DataTypes.StringType)
                                    .asNondeterministic()
                                    .apply())
                    .collectAsList();
            assertThat(rows).hasSize(8).allSatisfy(row -> assertThat(row.get(0)).isEqualTo(row.get(1)));
        } finally {
            spark.sparkContext().setLocalProperty("owner", null);
        }
    }

    @Test
    void tasksThatShareAWorkerEachSeeTheirOwn() {
        SparkPython shared = SparkPython.builder(spark).path(UDFS).workers(1).build();
        Dataset<Row> ids = spark.range(0, 200, 1, 4).withColumn("own", spark_partition_id());
        for (SparkUdf function : List.of(
                shared.udf("tasks:partition_after_a_wait"),
                shared.udf("tasks:partition_of_each_batch").batchRows(5))) {
            assertThat(text(ids.select(col("own"), function.apply(col("id"))).distinct()))
                    .as(function.toString())
                    .containsExactlyInAnyOrder("0 0", "1 1", "2 2", "3 3");
        }
        Column ofGroup = shared.udf("tasks:partition_of_group").aggregate(col("id"));
        assertThat(text(ids.groupBy("id")
                        .agg(ofGroup.as("seen"))
                        .select(col("seen"), spark_partition_id())
                        .distinct()))
                .containsExactlyInAnyOrder("0 0", "1 1", "2 2", "3 3");
    }

    @Test
    void aRowKeepsItsFile(@TempDir Path directory) {
        SparkUdf cube = python.udf("shapes:cube");
        Column file = expr("concat_ws(' ', input_file_name(), input_file_block_start(), input_file_block_length())");
        for (String format : List.of("parquet", "json")) {
            String path = directory.resolve(format).toString();
            spark.range(0, 60, 1, 6).write().format(format).save(path);
            Dataset<Row> files = spark.read().schema("id long").format(format).load(path);
            List<String> expected = text(files.select(col("id"), file));

            for (Column call : List.of(
                    cube.apply(col("id")),
                    cube.apply(cube.apply(col("id"))),
                    python.udf("shapes:running_total").batchRows(3).apply(col("id")))) {
                assertThat(text(files.filter(call.geq(0)).select(col("id"), file)))
                        .as(format + " " + call)
                        .containsExactlyInAnyOrderElementsOf(expected);
            }
            refused(() -> text(python.udf("shapes:evens").map(files).select(input_file_name())), "from no file");
        }
    }

    @Test
    void withTakesTheValueAsItIsThen() {
        List<Long> by = new ArrayList<>(List.of(0L));
        List<Column> calls = new ArrayList<>();
        for (long factor = 1; factor <= 3; factor++) {
            by.set(0, factor);
            calls.add(python.udf("tasks:scale").with("by", by).apply(col("id")));
        }
        assertThat(text(spark.range(10, 11).select(calls.toArray(Column[]::new))))
                .containsExactly("10 20 30");
        refused(() -> python.udf("tasks:scale").with("by", List.of(new Object())), "Object is not Serializable");
    }

    @Test
    void everyArgumentMayHaveTheTypeNull() {
        assertThat(text(spark.range(2).select(python.udf("values:show").apply(lit(null)))))
                .containsExactly("None", "None");
    }

    @Test
    void workersHaveTheHashSeedZeroAndTheSessionsZone() {
        spark.conf().set("spark.sql.session.timeZone", "Asia/Tokyo");
        assertThat(text(spark.range(1).select(python.udf("tasks:surroundings").apply())))
                .containsExactly("0 9");
    }

    @Test
    void hiddenFilesStayBehind(@TempDir Path directory) throws IOException {
        Files.writeString(directory.resolve(".env"), "TOKEN=secret");
        Files.writeString(directory.resolve("beside.py"), """
                import os
                def names() -> str:
                    return " ".join(sorted(set(os.listdir(os.path.dirname(__file__))) - {"__pycache__"}))
                """);
        SparkUdf names = SparkPython.builder(spark).path(directory).build().udf("beside:names");
        assertThat(text(spark.range(1).select(names.apply()))).containsExactly("beside.py");
    }
}
