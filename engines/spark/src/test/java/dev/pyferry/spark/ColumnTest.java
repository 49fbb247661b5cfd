package dev.pyferry.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.sum;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.CallTimeoutException;
import dev.pyferry.OnError;
import dev.pyferry.PythonException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ColumnTest extends Local {
    @TempDir
    Path directory;

    @Test
    void rowsAndColumnarBatchesKeepTheirOtherColumnsOverManyBatches() {
        Dataset<Row> rows = spark.range(0, 150_000, 1, 2)
                .selectExpr("id", "if(id % 7 = 0, null, concat('wörd', id)) word", "if(id % 5 = 0, null, id) / 1 f");
        String file = directory.resolve("rows").toString();
        rows.write().parquet(file);
        for (Dataset<Row> input : List.of(rows, spark.read().parquet(file))) {
            Dataset<Row> output = input.withColumn(
                            "cube", python.udf("shapes:cube").apply(col("id")))
                    .withColumn("loud", python.udf("shapes:shout").apply(col("word")))
                    .withColumn("c", python.udf("shapes:celsius").apply(col("f")));
            Column right = expr("cube = id * id * id and loud <=> upper(word) and c <=> (f - 32) * 5 / 9");

            assertThat(text(output.groupBy(right).count())).containsExactly("true 150000");
        }
    }

    @Test
    void columnarInputIsNeverMadeIntoRowsBeforePython() {
        Dataset<Long> cached = spark.range(10).cache();
        Dataset<Row> cubes = cached.select(python.udf("shapes:cube").apply(col("id")));

        assertThat(text(cubes)).contains("729");
        assertThat(cubes.columns()).containsExactly("cube(id)");
        assertThat(cubes.queryExecution().executedPlan().toString())
                .containsPattern("ColumnarToRow\n.*PyFerry .*shapes:cube.*\n.*InMemoryTableScan");
        cached.unpersist();
    }

    @Test
    void argumentsMayBeExpressionsConstantsOtherCallsOrAbsent() {
        SparkUdf cube = python.udf("shapes:cube");
        Dataset<Row> output = spark.range(1, 3)
                .select(
                        cube.apply(col("id").plus(1)),
                        cube.apply(cube.apply(col("id"))),
                        cube.apply(cube.apply(col("id")).minus(1)),
                        cube.apply(lit(10)),
                        python.udf("shapes:answer").apply(),
                        python.udf("shapes:bonus").with("rate", 0.5).apply(col("id")),
                        col("id"));

        assertThat(text(output)).containsExactly("8 1 0 1000 42 0.5 1", "27 512 343 1000 42 1.0 2");
    }

    @Test
    void aPureCallMayStandInAFilterAJoinAnAggregateAndASort() {
        SparkUdf cube = python.udf("shapes:cube");
        Dataset<Row> left = spark.range(4).toDF("a");
        Dataset<Row> right = spark.range(30).toDF("b");
        Dataset<Row> joined = left.join(right, cube.apply(left.col("a")).equalTo(right.col("b")))
                .filter(cube.apply(col("a")).gt(0));

        assertThat(text(joined.sort(cube.apply(col("a")).desc()))).containsExactly("3 27", "2 8", "1 1");
        assertThat(text(left.agg(sum(cube.apply(col("a")))))).containsExactly("36");
    }

    @Test
    void aFunctionThatIsNotPureRunsOnceForEachRowThatReachesIt() throws IOException {
        Path log = directory.resolve("log");
        Dataset<Row> output = spark.range(0, 6, 1, 1)
                .filter("id > 0")
                .withColumn(
                        "x",
                        python.udf("trouble:logged").with("log", log.toString()).apply(col("id")))
                .filter("id < 4")
                .filter("x > 1")
                .selectExpr("x + x", "x * x");

        assertThat(text(output)).containsExactly("4 4", "6 9");
        assertThat(Files.readAllLines(log)).containsExactlyInAnyOrder("1", "2", "3", "4", "5");
    }

    @Test
    void sparkRefusesAFunctionThatIsNotPureWhereItCannotCountItsCalls() {
        Column word = python.udf("values:show").apply(col("a"));
        Dataset<Row> left = spark.range(4).toDF("a");

        assertThatThrownBy(() -> left.agg(sum(word))).hasMessageContaining("NONDETERMINISTIC");
        assertThatThrownBy(() -> left.join(spark.range(4), word.equalTo(col("id"))))
                .hasMessageContaining("NON_DETERMINISTIC");
    }

    @Test
    void twoCallsThatLookAlikeAreBothMadeUnlessPure() throws IOException {
        Path log = directory.resolve("log");
        SparkUdf logged = python.udf("trouble:logged").with("log", log.toString());
        for (SparkUdf udf : List.of(logged, logged.pure())) {
            Files.deleteIfExists(log);
            Dataset<Row> first = spark.range(1).select(udf.apply(col("id"))).repartition(2);
            Dataset<Row> second = spark.range(1).select(udf.apply(col("id"))).repartition(2);

            assertThat(text(first.union(second))).containsExactly("0", "0");
            assertThat(Files.readAllLines(log)).hasSize(udf.equals(logged) ? 2 : 1);
        }
    }

    @Test
    void anIteratorFunctionIsOneGeneratorForEachPartitionEvenOnOneWorker() {
        SparkUdf total = SparkPython.builder(spark)
                .path(UDFS)
                .workers(1)
                .build()
                .udf("shapes:running_total")
                .batchRows(2);
        Column once = total.apply(lit(1));

        assertThat(text(spark.range(0, 6, 1, 2).select(once, total.apply(total.apply(lit(1))))))
                .containsExactly("1 1", "2 3", "3 6", "1 1", "2 3", "3 6");
    }

    @Test
    void namesWithDotsCaseOrTwinsAreKept() {
        Dataset<Row> input = spark.sql("select 2 `a.b`, 3 X, 4 `#0`, 5 twin, 6 twin");
        Dataset<Row> output =
                input.withColumn("c.d", python.udf("shapes:column_names").apply(col("`a.b`"), col("X"), col("#0")));

        assertThat(output.columns()).containsExactly("a.b", "X", "#0", "twin", "twin", "c.d");
        assertThat(text(output)).containsExactly("2 3 4 5 6 a.b|X|#0");
    }

    @Test
    void aRegisteredFunctionIsKnownToSql() {
        python.udf("shapes:bonus").register("bonus");
        python.udf("shapes:median").register("py_median");

        assertThat(text(spark.sql("select py_median(b) from (select bonus(id, rate => 0.5d) b from range(5))")))
                .containsExactly("1.0");
    }

    @Test
    void aColumnWorksInAnotherSession() {
        Column cube = python.udf("shapes:cube").apply(col("id"));

        assertThat(text(spark.newSession().range(2, 3).select(cube))).containsExactly("8");
    }

    @Test
    void anExceptionArrivesWithItsTraceback() {
        SparkUdf invert = python.udf("trouble:invert");

        assertThatThrownBy(() -> text(spark.range(3).select(invert.apply(col("id")))))
                .hasMessageContaining("trouble:invert raised ZeroDivisionError for row 0")
                .hasMessageContaining("return 1 / number")
                .hasCauseInstanceOf(PythonException.class);
        assertThat(text(spark.range(2).select(invert.onError(OnError.NULL).apply(col("id")))))
                .containsExactly("null", "1.0");
    }

    @Test
    void aTimeoutFailsTheJob() {
        SparkUdf forever = python.udf("trouble:forever")
                .with("signals", directory.toString())
                .timeout(Duration.ofMillis(100));

        assertThatThrownBy(() -> text(spark.range(1).select(forever.apply(col("id")))))
                .hasCauseInstanceOf(CallTimeoutException.class);
    }

    @Test
    void mistakesShowOnTheDriverBeforeAnyJob() {
        Dataset<Long> ids = spark.range(1);
        SparkUdf cube = python.udf("shapes:cube");

        refused(() -> python.udf("shapes:cub"), "cub");
        refused(() -> python.udf("udfs/shapes.py:cube"), "write module:name");
        refused(() -> cube.returns("lung"), "lung");
        refused(() -> cube.with("x", Optional.empty()), "not Serializable");
        refused(() -> ids.select(cube.apply(col("id"), col("id"))), "shapes:cube");
        refused(() -> ids.select(python.udf("values:same").apply(col("id"))), "returns(");
        refused(() -> ids.select(cube.apply(expr("array(make_ym_interval(1))"))), "the type interval year");
        refused(() -> ids.select(cube.apply(expr("struct(id, id)"))), "two fields of one name");
        refused(() -> ids.select(cube.returns("decimal(50,2)").apply(col("id"))), "Spark does not have");
    }
}
