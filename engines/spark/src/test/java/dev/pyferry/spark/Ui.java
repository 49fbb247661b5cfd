package dev.pyferry.spark;

import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.ui.SQLAppStatusStore;

/** Reads the store behind the SQL tab of Spark's UI. */
final class Ui {
    private Ui() {}

    /** The metrics of the operator in the last query. */
    static Map<String, String> shown(SparkSession spark) {
        SQLAppStatusStore ui = spark.sharedState().statusStore();
        Map<String, String> shown = new HashMap<>();
        ui.executionsList().lastOption().foreach(last -> {
            var values = ui.executionMetrics(last.executionId());
            ui.planGraph(last.executionId())
                    .allNodes()
                    .find(node -> node.name().equals("PyFerry"))
                    .foreach(node -> {
                        node.metrics()
                                .foreach(metric ->
                                        shown.put(metric.name(), values.getOrElse(metric.accumulatorId(), () -> "")));
                        return node;
                    });
            return last;
        });
        return shown;
    }
}
