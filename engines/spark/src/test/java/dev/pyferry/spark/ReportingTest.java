package dev.pyferry.spark;

import static dev.pyferry.spark.Waits.await;
import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.api.java.function.ForeachFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** What reaches the driver besides the rows. */
class ReportingTest extends Local {
    /** A task reaches this without being serialised with it. */
    private static volatile Runnable duringTask;

    @Test
    void jobsThatShareAPoolEachGetTheirOwnCounts() {
        SparkPython other = SparkPython.builder(spark).path(UDFS).build();

        CompletableFuture<Void> beside = CompletableFuture.runAsync(counted(other, 30_000)::collectAsList);
        counted(python, 20_000).collectAsList();
        counted(python, 7).collectAsList();
        beside.join();

        assertThat(python.counters()).isEqualTo(Map.of("rows", 20_007L));
        assertThat(other.counters()).isEqualTo(Map.of("rows", 30_000L));
    }

    /** Another job loads a module while a task is open, right after that task's batch on the only worker. */
    @Test
    void whatAModuleCountsAsItIsLoadedGoesToNoTask() {
        SparkPython running = SparkPython.builder(spark).path(UDFS).workers(1).build();
        SparkPython loading = SparkPython.builder(spark).path(UDFS).workers(1).build();
        loading.udf("shapes:answer");
        duringTask = () -> loading.udf("counts_its_import:answer");

        counted(running, 1).foreach((ForeachFunction<Row>) row -> duringTask.run());

        assertThat(running.counters()).isEqualTo(Map.of("rows", 1L));
        assertThat(loading.counters()).isEmpty();
    }

    private Dataset<Row> counted(SparkPython code, int rows) {
        return spark.range(0, rows, 1, 3)
                .select(code.udf("shapes:counted").with("name", "rows").apply(col("id")));
    }

    @Test
    void theUiShowsRowsBytesAndPythonsTime() throws InterruptedException {
        python.udf("shapes:evens").map(spark.range(0, 1000, 1, 1)).collectAsList();

        await(() -> "500".equals(Ui.shown(spark).get("number of output rows")));
        assertThat(Ui.shown(spark)).containsEntry("number of input rows", "1,000");
        assertThat(Ui.shown(spark).get("data sent to Python")).matches("[78]\\.\\d KiB");
        assertThat(Ui.shown(spark).get("data received from Python")).matches("[34]\\.\\d KiB");
        assertThat(Ui.shown(spark).get("time in the Python function")).matches("[\\d.]+ m?s");
    }
}
