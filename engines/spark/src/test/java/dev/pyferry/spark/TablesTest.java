package dev.pyferry.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** Cogroups and table functions. */
class TablesTest extends Local {
    private final Dataset<Row> sales = spark.range(0, 9, 1, 3).selectExpr("id % 3 store", "double(id) price", "id");

    @Test
    void aCogroupSeesEveryKeyOfEitherSideAndMayBeOfOneDataset() {
        SparkUdf sizes = python.udf("shapes:sizes");
        Dataset<Row> refunds = spark.range(2, 4).selectExpr("'late' reason", "id store");
        Dataset<Row> twice = sizes.cogroup(sales, sales, "store");

        assertThat(text(sizes.cogroup(sales, refunds, "store")))
                .containsExactlyInAnyOrder("0 3 0", "1 3 0", "2 3 1", "3 0 1");
        assertThat(text(twice.join(twice, "store").filter("store = 1"))).containsExactly("1 3 3 3 3");
        assertThat(sizes.cogroup(sales, refunds.filter("store < 0"), "store").count())
                .isEqualTo(3);
        refused(() -> sizes.cogroup(sales, refunds, "reason"), "no column \"reason\"");
        refused(() -> sizes.cogroup(sales, refunds.selectExpr("int(store) store"), "store"), "different types");
    }

    @Test
    void functionsOfTablesRunInSql() {
        sales.createOrReplaceTempView("sales");
        List.of("evens", "size", "sizes")
                .forEach(name -> python.udf("shapes:" + name).registerTable(name + "_of"));

        assertThat(text(spark.sql("select sum(id) from evens_of(table(sales))")))
                .containsExactly("20");
        assertThat(text(spark.sql("with s as (from sales) from size_of(table(s) partition by id % 2)")))
                .containsExactlyInAnyOrder("[0] 5", "[1] 4");
        assertThat(text(spark.sql("from sizes_of(table(sales) partition by store, table(sales) partition by store)")))
                .containsExactlyInAnyOrder("0 3 3", "1 3 3", "2 3 3");
        refused(() -> spark.sql("from sizes_of(table(sales), table(sales))"), "PARTITION BY");
        refused(
                () -> spark.sql("from sizes_of(table(sales) partition by id, table(sales) partition by store)"),
                "same names");
        refused(() -> spark.sql("from evens_of(table(sales), 1)"), "takes whole tables");
        assertThatThrownBy(() -> spark.sql("from size_of(table(sales) partition by shop)"))
                .hasMessageContaining("`shop`");
    }

    @Test
    void aGeneratorsRowsJoinTheirOwnRow() {
        SparkUdf words = python.udf("shapes:words").returns("position long, word string");
        Dataset<Row> notes = spark.sql("from values (1, 'a b'), (2, null), (3, 'c') notes(id, note)");
        notes.createOrReplaceTempView("notes");
        words.register("words");

        assertThat(text(words.flatMap(notes, col("note")))).containsExactly("0 a", "1 b", "0 c");
        assertThat(text(words.lateral(notes, python.udf("shapes:shout").apply(col("note")))))
                .containsExactly("1 a b 0 A", "1 a b 1 B", "3 c 0 C");
        assertThat(text(spark.sql("select id, word from notes, lateral words(note)")))
                .containsExactly("1 a", "1 b", "3 c");
        refused(() -> words.flatMap(notes, col("note"), col("id")), "words");
    }

    @Test
    void theRowsOfTerminateJoinThePartitionsLastRow() {
        Dataset<Long> ids = spark.range(0, 9, 1, 3).filter("id not between 3 and 5");

        assertThat(text(python.udf("compared:Seen").lateral(ids, col("id")))).containsExactly("2 3", "8 3");
    }

    @Test
    void aTableIsPartitionedAsTheCallOrAnalyzeAsks() {
        SparkUdf path = python.udf("compared:Path");
        SparkUdf latest = python.udf("compared:Latest");
        Dataset<Row> noted = sales.withColumn("note", expr("concat('n', id)"));

        assertThat(text(path.flatMapTable(
                        sales, List.of(expr("id % 2")), List.of(col("id").desc()), lit(">"))))
                .containsExactlyInAnyOrder("8>6>4>2>0> 3", "7>5>3>1> 3");
        assertThat(text(path.flatMapTable(sales, List.of(), List.of(col("store"), col("id")), lit(""))))
                .containsExactly("036147258 3");
        assertThat(text(latest.flatMapTable(noted, List.of(), List.of(), lit("last"), lit(1))
                        .select("last", "loud")))
                .containsExactlyInAnyOrder("6 N6", "7 N7", "8 N8");
        refused(
                () -> latest.flatMapTable(noted, List.of(col("id")), List.of(), lit("last"), lit(1)),
                "says how to partition");
        Dataset<Row> stream = spark.readStream().format("rate").load();
        refused(() -> path.flatMapTable(stream, List.of(col("value")), List.of(), lit("")), "foreachBatch");
    }
}
