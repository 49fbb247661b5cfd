package dev.pyferry.spark;

import dev.pyferry.Environment;
import dev.pyferry.PoolBuilder;
import dev.pyferry.PythonPool;
import dev.pyferry.spark.internal.pools.Code;
import dev.pyferry.spark.internal.pools.PoolSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** The settings of a {@link SparkPython}. All are optional, and a bad one is rejected where it is given. */
public final class SparkPythonBuilder {
    /** This builder is never built. It rejects a bad setting on the driver, before an executor would. */
    private final PoolBuilder check = PythonPool.builder();

    private final SparkSession spark;
    private final List<Path> path = new ArrayList<>();
    private final Map<String, byte[]> resources = new HashMap<>();
    private final List<String> packages = new ArrayList<>();
    private final Map<String, String> env = new HashMap<>();
    private @Nullable String python;
    private @Nullable Integer workers;
    private @Nullable String workDirectory;
    private @Nullable Duration startTimeout;

    SparkPythonBuilder(SparkSession spark) {
        this.spark = spark;
    }

    /**
     * Adds directories of the driver in which modules are found. Every file in them travels with the job, except for
     * hidden files and directories, and {@code __pycache__}.
     */
    public SparkPythonBuilder path(Path... directories) {
        check.path(directories);
        Collections.addAll(path, directories);
        return this;
    }

    /**
     * Adds a module or a data file from the class path, found as by {@link Class#getResource}. All such files lie side by
     * side in one directory, so {@code "/udfs/weather.py"} is the module {@code weather}.
     */
    public SparkPythonBuilder resource(Class<?> anchor, String name) {
        String file = name.substring(name.lastIndexOf('/') + 1);
        if (resources.putIfAbsent(file, Code.resource(anchor, name)) != null) {
            throw new IllegalArgumentException("Two resources are named " + file);
        }
        return this;
    }

    /**
     * The interpreter, on the driver and on every executor. By default it is {@code spark.pyspark.driver.python} on the
     * driver, else {@code spark.pyspark.python}, else {@code PYSPARK_PYTHON}, else as for {@link PoolBuilder#python}.
     */
    public SparkPythonBuilder python(Path executable) {
        python = executable.toString();
        return this;
    }

    /** Has each machine build, and cache, an environment with these packages. See {@link Environment#packages}. */
    public SparkPythonBuilder packages(String first, String... more) {
        packages.add(first);
        Collections.addAll(packages, more);
        return this;
    }

    /** The number of workers on each executor. By default one for each task that it can run at once. */
    public SparkPythonBuilder workers(int count) {
        check.workers(count);
        workers = count;
        return this;
    }

    /** Sets an environment variable of the workers, on top of their executor's own. */
    public SparkPythonBuilder env(String name, String value) {
        check.env(name, value);
        env.put(name, value);
        return this;
    }

    /** Where each machine keeps sockets and environments. See {@link PoolBuilder#workDirectory}. */
    public SparkPythonBuilder workDirectory(Path directory) {
        workDirectory = directory.toString();
        return this;
    }

    /** The time allowed for a worker to connect, and for each module to load. Two minutes by default. */
    public SparkPythonBuilder startTimeout(Duration limit) {
        check.startTimeout(Objects.requireNonNull(limit));
        startTimeout = limit;
        return this;
    }

    /** Starts nothing yet: a pool starts where a function is first needed. */
    public SparkPython build() {
        return new SparkPython(
                spark,
                new Code(List.copyOf(path), Map.copyOf(resources)),
                new PoolSettings(
                        python,
                        System.getenv(PoolSettings.PYSPARK_PYTHON),
                        List.copyOf(packages),
                        Map.copyOf(env),
                        workers,
                        workDirectory,
                        startTimeout));
    }
}
