package dev.pyferry.spark.internal.catalyst;

import dev.pyferry.Udf;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import org.apache.spark.TaskContext;

/**
 * What {@code TaskContext.get()} says in Python. A worker serves many tasks in turn, so these travel with each task's
 * calls, as a bound value that the worker keeps from the function.
 *
 * @param resources the addresses of each resource
 * @param counterPrefix what the worker puts before the name of a counter, for {@link TaskCounters}
 */
public record TaskFacts(
        int partitionId,
        int stageId,
        int attemptNumber,
        long taskAttemptId,
        int cpus,
        Map<String, List<String>> resources,
        Map<String, String> localProperties,
        String counterPrefix)
        implements Serializable {

    static TaskFacts of(TaskContext task, String counterPrefix) {
        Map<String, List<String>> resources = new TreeMap<>();
        task.resourcesJMap().forEach((name, resource) -> resources.put(name, List.of(resource.addresses())));
        Properties given = task.getLocalProperties();
        Map<String, String> properties = new TreeMap<>();
        given.stringPropertyNames().forEach(name -> properties.put(name, given.getProperty(name)));
        return new TaskFacts(
                task.partitionId(),
                task.stageId(),
                task.attemptNumber(),
                task.taskAttemptId(),
                task.cpus(),
                resources,
                properties,
                counterPrefix);
    }

    Udf bindTo(Udf udf) {
        return udf.with("pyspark.TaskContext", this);
    }
}
