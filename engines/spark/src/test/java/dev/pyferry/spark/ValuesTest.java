package dev.pyferry.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.to_json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.ConversionException;
import dev.pyferry.OnError;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ValuesTest extends Local {
    private static final List<String> VALUES = List.of(
            "id % 2 = 0",
            "tinyint(-128)",
            "smallint(id % 1000)",
            "int(id)",
            "9007199254740993 + id",
            "float(array(0.1d, -0.0d, double('nan'))[id % 3])",
            "array(0.1d, -0.0d, double('nan'), double('inf'))[id % 4]",
            "cast(id / 100 as decimal(7,2))",
            "cast(-12345678901234567890.123456789012345678 as decimal(38,18))",
            "repeat('é😀', int(id % 3))",
            "unhex(hex(id))",
            "date_add(date'0001-01-01', int(id))",
            "timestamp_micros(1636263000000001 + id * 3600000000)",
            "timestamp_ntz'9999-12-31 23:59:59.999999'",
            "make_dt_interval(0, 0, int(id), -0.000001)",
            "slice(array(9007199254740993, null, id), 1, int(id % 4))",
            "map(string(id), array(id, null))",
            "named_struct('a.b', id, 'c', if(id % 2 = 0, null, named_struct('d', array(string(id)))))");

    @TempDir
    Path directory;

    /** Every fifth row is null. */
    private Dataset<Row> everyType(long rows) {
        return spark.range(0, rows, 1, 1)
                .selectExpr(IntStream.range(0, VALUES.size())
                        .mapToObj(i -> "if(id % 5 = 4, null, " + VALUES.get(i) + ") c" + i)
                        .toArray(String[]::new));
    }

    /** JSON tells -0.0 from 0.0, and shows bytes by their contents. */
    private static List<String> exactly(Dataset<Row> rows) {
        String micros = "yyyy-MM-dd HH:mm:ss.SSSSSS";
        return rows
                .select(to_json(struct(col("*")), Map.of("timestampFormat", micros, "timestampNTZFormat", micros)))
                .collectAsList()
                .stream()
                .map(row -> row.getString(0))
                .toList();
    }

    @Test
    void everyTypeComesBackUnchangedInEveryBatchFromRowsAndFromColumns() {
        // More rows than one batch of so many columns holds.
        Dataset<Row> rows = everyType(20_000);
        String file = directory.resolve("rows").toString();
        rows.write().option("datetimeRebaseMode", "CORRECTED").parquet(file);
        List<String> expected = exactly(rows);
        SparkUdf same = python.udf("values:same_table").returns(rows.schema());

        assertThat(exactly(same.map(rows))).isEqualTo(expected);
        // The second call reads Arrow's vectors, in batches that end at other rows than its own.
        assertThat(exactly(same.map(same.batchRows(999).map(spark.read().parquet(file)))))
                .isEqualTo(expected);
    }

    @Test
    void orcReachesPythonAsColumnsWithEveryTypeUnchanged() {
        String file = directory.resolve("rows").toString();
        everyType(5000).write().orc(file);
        Dataset<Row> stored = spark.read().orc(file);
        Dataset<Row> same =
                python.udf("values:same_table").returns(stored.schema()).map(stored);

        assertThat(exactly(same)).hasSize(5000).isEqualTo(exactly(stored));
        assertThat(same.queryExecution().executedPlan().toString()).containsPattern("PyFerry.*\\n.*FileScan orc");
    }

    @Test
    void everyTypeComesBackUnchangedAsAPythonValue() {
        Dataset<Row> rows = everyType(12);
        Column[] echoes = Stream.of(rows.schema().fields())
                .map(field -> python.udf("values:same")
                        .returns(field.dataType())
                        .apply(col(field.name()))
                        .as(field.name()))
                .toArray(Column[]::new);

        assertThat(exactly(rows.select(echoes))).isEqualTo(exactly(rows));
    }

    @Test
    void aColumnOfATypeThatPythonLacksPassesThroughFromRowsAndFromColumns() {
        Dataset<Row> stored = spark.range(1, 4, 1, 1)
                .selectExpr("id", "parse_json(concat('[', id, ']')) v", "make_ym_interval(1, int(id)) y");
        String file = directory.resolve("rows").toString();
        stored.write().parquet(file);
        Dataset<Row> computed = stored.selectExpr(
                "*",
                "make_interval(0, 1, 0, 2, 2000000000) i",
                "struct(id, id) s",
                "null n",
                "collate('a', 'UNICODE')");
        for (Dataset<Row> input : List.of(computed, spark.read().parquet(file))) {
            Dataset<Row> output =
                    input.withColumn("x", python.udf("shapes:cube").apply(col("id")));

            assertThat(text(output)).isEqualTo(text(input.withColumn("x", expr("id * id * id"))));
        }
    }

    @Test
    void variantsAndVectorsArePythonValuesFromRowsAndFromColumns() {
        Dataset<Row> rows = spark.createDataFrame(
                        List.of(
                                RowFactory.create("{\"a\":[1,null]}", Vectors.dense(1, 2)),
                                RowFactory.create("2.5", Vectors.sparse(2, new int[] {1}, new double[] {3})),
                                RowFactory.create(null, null)),
                        new StructType().add("json", "string").add("vector", SQLDataTypes.VectorType()))
                .selectExpr("parse_json(json) variant", "vector")
                .coalesce(1);
        String file = directory.resolve("rows").toString();
        rows.write().parquet(file);
        SparkUdf same = python.udf("values:same");
        SparkUdf show = python.udf("values:show");

        for (Dataset<Row> input : List.of(rows, spark.read().parquet(file))) {
            assertThat(text(input.select(show.apply(col("variant")), show.apply(col("vector")))))
                    .containsExactly("{'a': [1, None]} [1. 2.]", "2.5 [0. 3.]", "None None");
            assertThat(text(input.select(
                            same.returns("variant").apply(col("variant")),
                            same.returns(SQLDataTypes.VectorType()).apply(col("vector")))))
                    .containsExactly("{\"a\":[1,null]} [1.0,2.0]", "2.5 [0.0,3.0]", "null null");
        }
        assertThat(text(rows.select(same.returns("vector").apply(col("vector")))))
                .containsExactly("[1.0,2.0]", "[0.0,3.0]", "null");
    }

    @Test
    void fieldsWhoseNamesDifferOnlyInCaseStayApart() {
        Column show = python.udf("values:show").apply(expr("named_struct('a', 1, 'A', 2, 'n', null)"));

        assertThat(text(spark.range(1).select(show)).get(0)).containsPattern("a\\W+1, .?A\\W+2, .?n\\W+None");
    }

    @Test
    void aTimestampIsInTheZoneOfTheSession() {
        spark.conf().set("spark.sql.session.timeZone", "America/New_York");
        Dataset<Row> twice = spark.sql("select timestamp_seconds(1636263000 + 3600 * id) t from range(2)");

        assertThat(text(twice.select(
                        python.udf("values:show").apply(col("t")),
                        python.udf("values:show_as_pyspark").apply(col("t")))))
                .containsExactly(
                        "2021-11-07 01:30:00-04:00 2021-11-07 01:30:00",
                        "2021-11-07 01:30:00-05:00 2021-11-07 01:30:00");

        spark.conf().set("spark.sql.session.timeZone", "GMT+5:30");
        assertThat(text(twice.select(python.udf("values:show").apply(col("t")))))
                .contains("2021-11-07 11:00:00+05:30");
    }

    @Test
    void aHintedDatetimeFollowsItsArgument() {
        SparkUdf next = python.udf("values:next_hour");
        Dataset<Row> output = spark.range(1)
                .select(
                        next.apply(expr("timestamp'2024-01-01'")).as("a"),
                        next.apply(expr("timestamp_ntz'2024-01-01'")).as("b"));

        assertThat(output.schema().simpleString()).isEqualTo("struct<a:timestamp,b:timestamp_ntz>");
    }

    @Test
    void aTimeOfDayGoesBothWays() {
        spark.conf().set("spark.sql.timeType.enabled", true);
        Column noon = python.udf("values:noon").apply();

        assertThat(text(spark.range(1).select(noon, python.udf("values:show").apply(expr("time'01:02:03.000004'")))))
                .containsExactly("12:00:00.000001 01:02:03.000004");
    }

    @Test
    void aTypeThatSparkLacksBecomesTheNearestOrFails() {
        SparkUdf foreign = python.udf("values:foreign");
        Dataset<Row> output = spark.range(1).select(foreign.apply(lit(2000L)).as("r"));

        assertThat(output.select("r.*").schema().simpleString())
                .isEqualTo("struct<small:smallint,large:decimal(20,0),pair:array<float>,at:timestamp,"
                        + "span:interval day to second>");
        assertThat(text(output.selectExpr("r.small", "r.large", "r.pair[1]", "unix_micros(r.at)", "r.span")))
                .containsExactly("255 18446744073709551615 2.0 2 PT1.5S");
        assertThatThrownBy(() -> text(spark.range(1).select(foreign.apply(lit(2001L)))))
                .hasCauseInstanceOf(ConversionException.class);
        assertThat(text(spark.range(1)
                        .select(python.udf("values:narrow")
                                .onError(OnError.VALUE)
                                .apply(lit(200)))))
                .containsExactly("[200,null]");
    }

    @Test
    void aHintedSetIsAnArray() {
        Column tagged = python.udf("values:tagged").apply(lit(2L));

        assertThat(text(spark.range(1).select(tagged.as("r")).selectExpr("to_json(r)")))
                .containsExactly("{\"ids\":[1,2]}");
    }

    @Test
    void largeValuesMakeSmallBatches() {
        Column megabyte = expr("repeat(string(id), 1000000)");

        assertThat(spark.range(0, 9, 1, 1)
                        .select(python.udf("values:batch_size").apply(megabyte))
                        .collectAsList())
                .hasSize(9)
                .allMatch(row -> row.getLong(0) <= 4);
    }
}
