package dev.pyferry.spark.internal.pools;

import static java.util.Objects.requireNonNullElse;

import dev.pyferry.Environment;
import dev.pyferry.PoolBuilder;
import dev.pyferry.PythonPool;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the user has set, in a form that travels. Null leaves the choice to the host.
 *
 * @param pysparkPython the driver's {@code PYSPARK_PYTHON}, which also holds for the executors, as in PySpark
 */
public record PoolSettings(
        @Nullable String python,
        @Nullable String pysparkPython,
        List<String> packages,
        Map<String, String> env,
        @Nullable Integer workers,
        @Nullable String workDirectory,
        @Nullable Duration startTimeout)
        implements Serializable {
    public static final String PYSPARK_PYTHON = "PYSPARK_PYTHON";

    PoolBuilder builder(Host host) {
        PoolBuilder builder = PythonPool.builder();
        builder.workers(host.tasks() == 0 ? 1 : requireNonNullElse(workers, host.tasks()));
        Stream.of(python, host.python(), pysparkPython, System.getenv(PYSPARK_PYTHON))
                .filter(interpreter -> interpreter != null && !interpreter.isEmpty())
                .findFirst()
                .map(Path::of)
                .ifPresent(builder::python);
        if (!packages.isEmpty()) {
            builder.environment(Environment.packages(
                    packages.get(0), packages.stream().skip(1).toArray(String[]::new)));
        }
        // As in PySpark, hash() gives the same on every executor, so that it can choose a bucket or a partition.
        builder.env("PYTHONHASHSEED", "0");
        env.forEach(builder::env);
        if (workDirectory != null) {
            builder.workDirectory(Path.of(workDirectory));
        }
        if (startTimeout != null) {
            builder.startTimeout(startTimeout);
        }
        return builder;
    }
}
