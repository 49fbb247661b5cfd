package dev.pyferry.benchmarks;

import dev.pyferry.View;
import dev.pyferry.benchmarks.Workload.Style;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The commands that start the three sides of a workload. They install or build what a side needs.
 *
 * @param arrowCache whether Spark's vectorised scalar functions read from its opt-in Arrow cache
 */
record Commands(Lab lab, boolean arrowCache) {
    /** What a side of first-result is asked to cube. */
    static final long FIRST_NUMBER = 12;

    ProcessBuilder ours(Workload workload, String... jvmOptions) throws IOException {
        return switch (workload.style()) {
            case COLD_START -> lab.java(List.of(jvmOptions), List.of(), "PyferryFirstResult", FIRST_NUMBER);
            case SPARK -> onSpark(workload);
            default -> lab.java(List.of(jvmOptions), List.of(), "PyferrySide");
        };
    }

    ProcessBuilder floor(Workload workload) {
        if (workload.style() == Style.COLD_START) {
            return lab.command(
                    lab.python(), "-c", "from row_functions import cube; print('=', cube(" + FIRST_NUMBER + "))");
        }
        return python(lab.python(), "floor.py", workload.style().isLatency() ? 1 : Pools.WORKERS);
    }

    @Nullable
    ProcessBuilder peer(Workload workload) throws IOException {
        return switch (workload.peer()) {
            case NONE -> null;
            case PYSPARK ->
                workload.style() == Style.COLD_START
                        ? lab.command(spark(), lab.script("spark_first_result.py"), Pools.WORKERS, FIRST_NUMBER)
                        : python(spark(), "spark_peer.py", Pools.WORKERS, cachedRows(workload.job()));
            case DUCKDB -> python(lab.installWithLibraries("duckdb"), "duckdb_peer.py", Pools.WORKERS);
            case PY4J -> py4j();
            case JEP -> jep();
        };
    }

    /**
     * The size of a batch in Spark's Arrow cache, or 0 for the default cache. The Arrow cache works only if a partition
     * is one batch, which slows a row function down, and a shuffle needs rows.
     */
    private int cachedRows(Job job) {
        boolean suits = job.shape() == Job.Shape.SCALAR && job.view() != View.VALUES;
        return arrowCache && suits ? (job.rows() + Pools.WORKERS - 1) / Pools.WORKERS : 0;
    }

    private ProcessBuilder python(Path interpreter, String script, Object... arguments) {
        ProcessBuilder command = lab.command(interpreter, lab.script(script), List.of(arguments));
        // Otherwise malloc gives each large array back to the system, and the next one faults its pages in.
        command.environment().put("MALLOC_MMAP_MAX_", "0");
        command.environment().put("MALLOC_TRIM_THRESHOLD_", Integer.toString(1 << 30));
        return command;
    }

    private Path spark() throws IOException {
        return lab.installWithLibraries("pyspark");
    }

    private ProcessBuilder onSpark(Workload workload) throws IOException {
        Path target = lab.build("benchmarks/spark");
        return python(
                spark(),
                "spark_submit.py",
                Pools.WORKERS,
                cachedRows(workload.job()),
                "--driver-class-path",
                Files.readString(target.resolve("classpath")),
                "--class",
                "dev.pyferry.benchmarks.spark.SparkSide",
                target.resolve("pyferry-benchmarks-spark.jar"));
    }

    private ProcessBuilder py4j() throws IOException {
        Path python = lab.install("py4j");
        return lab.java(List.of(), List.of(jar(python, "py4j")), "Py4jCalls", python, lab.script("py4j_peer.py"));
    }

    private ProcessBuilder jep() throws IOException {
        Path jar = jar(lab.install("jep"), "jep");
        Path directory = jar.resolveSibling("");
        ProcessBuilder command = lab.java(List.of("-Djava.library.path=" + directory), List.of(jar), "JepCalls");
        command.environment().put("PYTHONPATH", lab.script("") + File.pathSeparator + directory.getParent());
        return command;
    }

    private static Path jar(Path python, String name) throws IOException {
        Path environment = python.resolve("../..").normalize();
        PathMatcher wanted = environment.getFileSystem().getPathMatcher("glob:**/" + name + "*.jar");
        try (Stream<Path> files = Files.walk(environment)) {
            return files.filter(wanted::matches)
                    .findFirst()
                    .orElseThrow(() -> new BenchException(environment + " holds no jar of " + name));
        }
    }
}
