package dev.pyferry.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Aggregates over windows, and beside Spark's own. */
class AggregatesTest extends Local {
    private final Dataset<Row> sales = spark.range(0, 200, 1, 3)
            .selectExpr(
                    "id",
                    "array(null, double('nan'), 0.0d, -0.0d, 1d)[id % 5] store",
                    "double(nullif(id * 37 % 23, 4)) price",
                    "timestamp_seconds(1711670400 + id * 1700) at");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "()",
                "(partition by store order by id rows between 3 preceding and 2 preceding)",
                "(partition by id % 2 order by price desc nulls first, id % 3)",
                "(order by price desc range between 2 preceding and unbounded following)",
                "(order by at range between interval 1 day preceding and current row)",
                "(order by at desc range between interval 5 hours preceding and interval 1 hour following)"
            })
    void aWindowHoldsTheRowsThatSparksHolds(String window) {
        spark.conf().set("spark.sql.session.timeZone", "Europe/Oslo");
        python.udf("compared:members").register("members");
        String expected = "concat_ws(' ', sort_array(collect_list(id) over " + window + "))";

        assertThat(text(sales.selectExpr("id", "members(id) over " + window)))
                .containsExactlyInAnyOrderElementsOf(text(sales.selectExpr("id", expected)));
    }

    @Test
    void aggregatesOfSparkAndOfTwoPoolsShareOneAggAndOnePassOverTheInput() {
        SparkPython other = SparkPython.builder(spark).path(UDFS).workers(1).build();
        Column median = python.udf("shapes:median").aggregate(col("id"));
        Column count = other.udf("shapes:count").aggregate(col("price"));
        Dataset<Row> counted = sales.withColumn(
                "id", python.udf("shapes:counted").with("name", "rows").apply(col("id")));

        assertThat(text(counted.groupBy("store")
                        .agg(median.plus(expr("max(price)")), count, expr("count(distinct price)"))))
                .containsExactlyInAnyOrderElementsOf(text(sales.groupBy("store")
                        .agg(expr("median(id) + max(price)"), expr("count(*)"), expr("count(distinct price)"))));
        assertThat(python.counters()).isEqualTo(Map.of("rows", 200L));
    }

    @Test
    void mixedAggregatesWorkWithNoKeyNoRowsAndInASubquery() {
        python.udf("shapes:count").register("size_of");
        sales.createOrReplaceTempView("sales");

        assertThat(text(spark.sql("select size_of(id), max(id) from sales where id < 0")))
                .containsExactly("0 null");
        assertThat(text(spark.sql("select (select size_of(id) + max(id) from sales)")))
                .containsExactly("399");
        assertThat(text(spark.sql("select size_of(id), count(distinct price), count(distinct id % 2) from sales")))
                .containsExactly("200 22 2");
    }

    @Test
    void anAggregateBesideTwoDistinctOnesSeesOnlyTheInputsRows() {
        python.udf("shapes:total").register("total");
        sales.createOrReplaceTempView("sales");
        String distinct = "count(distinct price), count(distinct id % 2)";

        for (String rest : List.of(distinct + " from sales", "max(id), " + distinct + " from sales group by store")) {
            assertThat(text(spark.sql("select total(id), " + rest)))
                    .containsExactlyInAnyOrderElementsOf(text(spark.sql("select sum(id), " + rest)));
        }
    }

    /** Only the first three of the five outer rows match any row. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "select o.id, (select %s + 1 from sales where id %% 3 = o.id) from range(5) o",
                "select o.id, (select %s + max(1) from sales where id < 3 - o.id) from range(5) o",
                "select o.id, (select %s + count(distinct price) + count(distinct at) from sales where id %% 3 = o.id)"
                        + " from range(5) o",
                "select o.id, (select %s from sales where id %% 3 = o.id group by id %% 3) from range(5) o",
                "select * from range(5) o where (select %s from sales where id %% 3 = o.id) = 0",
                "select * from range(5) o where 0 in (select %s from sales where id %% 3 = o.id)",
                "select * from range(5) o, lateral (select %s n from sales where id %% 3 = o.id)"
            })
    void anAggregateInACorrelatedSubqueryGivesItsValueForNoRowsWhereNoneMatches(String query) {
        python.udf("shapes:count").register("size_of");
        sales.createOrReplaceTempView("sales");

        assertThat(text(spark.sql(query.formatted("size_of(id)"))))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(text(spark.sql(query.formatted("count(id)"))));
    }

    @Test
    void theValueForNoRowsMayBeNestedAndIsNullIfTheFunctionRaises() {
        python.udf("shapes:summary").returns("size long, texts array<string>").register("summary");
        python.udf("shapes:largest").register("largest");
        String matching = "(id) from range(1) where id = o.id)";

        assertThat(text(spark.sql("select to_json((select summary" + matching + "), (select largest" + matching
                        + " from range(2) o")))
                .containsExactlyInAnyOrder(
                        "{\"size\":1,\"texts\":[\"ids\",\"0\"]} 0", "{\"size\":0,\"texts\":[\"ids\"]} null");
    }

    @Test
    void theValueForNoRowsIsComputedOnceButAFailureIsNotRemembered(@TempDir Path directory) throws IOException {
        Path calls = directory.resolve("calls");
        python.udf("shapes:lines_in").with("file", calls.toString()).register("lines_in");
        Dataset<Row> query = spark.sql("select (select lines_in(id) from range(1) where id = o.id) from range(5, 6) o");

        assertThat(text(query.filter("true"))).containsExactly("null");
        Files.createFile(calls);

        assertThat(text(query.filter("true"))).containsExactly("0");
        assertThat(calls).hasContent("called");
    }

    @Test
    void aNullForAGroupWithRowsStaysNullBesideDistinctAggregates() {
        python.udf("shapes:zero_if_empty").register("zero_if_empty");
        sales.createOrReplaceTempView("sales");
        String all =
                "select coalesce(zero_if_empty(id), -1) + 0 * count(distinct price) * count(distinct at) from sales";

        assertThat(text(spark.sql(all))).containsExactly("-1");
        assertThat(text(spark.sql("select (" + all + " where id = o.id) from range(199, 201) o")))
                .containsExactlyInAnyOrder("-1", "0");
    }

    /** Spark finds out that there are no rows as the job runs, or in the last two cases as it plans. */
    @ParameterizedTest
    @ValueSource(strings = {"sales where id < 0", "sales where false", "(from sales limit 0)"})
    void anAggregateBesideDistinctOnesIsCalledOnNoRowsIfThereIsNoKey(String noRows) {
        python.udf("shapes:total").register("total");
        SparkPython.builder(spark)
                .path(UDFS)
                .workers(1)
                .build()
                .udf("shapes:count")
                .register("size_of");
        sales.createOrReplaceTempView("sales");
        String distinct = ", count(distinct price), count(distinct id % 2) from " + noRows;

        assertThat(text(spark.sql("select total(id) + 1, size_of(at), count(*), max(id)" + distinct)))
                .containsExactly("1 0 0 null 0 0");
        assertThat(text(spark.sql(
                        "select (select total(id) + count(distinct id) filter (where id > 3) from " + noRows + ")")))
                .containsExactly("0");
        assertThat(text(spark.sql("select total(id)" + distinct + " group by 'constant'")))
                .isEmpty();
    }
}
