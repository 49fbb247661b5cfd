package dev.pyferry.spark.internal.catalyst;

import dev.pyferry.FunctionStatistics;
import java.io.Serializable;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import scala.jdk.javaapi.CollectionConverters;

/** What Spark's UI shows for one {@link PythonExec}. The times are summed over all workers. */
record Metrics(
        SQLMetric rowsIn,
        SQLMetric rowsOut,
        SQLMetric bytesSent,
        SQLMetric bytesReceived,
        SQLMetric function,
        SQLMetric conversion)
        implements Serializable {

    static Metrics of(SparkContext context) {
        return new Metrics(
                SQLMetrics.createMetric(context, "number of input rows"),
                SQLMetrics.createMetric(context, "number of output rows"),
                SQLMetrics.createSizeMetric(context, "data sent to Python", -1),
                SQLMetrics.createSizeMetric(context, "data received from Python", -1),
                SQLMetrics.createNanoTimingMetric(context, "time in the Python function", -1),
                SQLMetrics.createNanoTimingMetric(context, "time converting in Python", -1));
    }

    scala.collection.immutable.Map<String, SQLMetric> byKey() {
        return scala.collection.immutable.Map.from(CollectionConverters.asScala(Map.of(
                "numInputRows", rowsIn,
                "numOutputRows", rowsOut,
                "pythonDataSent", bytesSent,
                "pythonDataReceived", bytesReceived,
                "pythonFunctionTime", function,
                "pythonConversionTime", conversion)));
    }

    void add(FunctionStatistics cost) {
        bytesSent.add(cost.bytesSent());
        bytesReceived.add(cost.bytesReceived());
        function.add(cost.function().toNanos());
        conversion.add(cost.pythonDecode().plus(cost.pythonEncode()).toNanos());
    }
}
