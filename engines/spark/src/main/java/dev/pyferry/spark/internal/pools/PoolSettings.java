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
import org.jspecify.annotations.Nullable;

/** What the user has set, in a form that travels. Null leaves the choice to the host. */
public record PoolSettings(
        @Nullable String python,
        List<String> packages,
        Map<String, String> env,
        @Nullable Integer workers,
        @Nullable String workDirectory,
        @Nullable Duration startTimeout)
        implements Serializable {

    PoolBuilder builder(Host host) {
        PoolBuilder builder = PythonPool.builder();
        builder.workers(host.tasks() == 0 ? 1 : requireNonNullElse(workers, host.tasks()));
        String interpreter = python != null ? python : host.python();
        if (interpreter != null) {
            builder.python(Path.of(interpreter));
        }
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
