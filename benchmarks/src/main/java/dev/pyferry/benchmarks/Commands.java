package dev.pyferry.benchmarks;

import dev.pyferry.View;
import dev.pyferry.benchmarks.Workload.Style;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The commands that start the three sides of a workload. They install or build what a side needs. */
record Commands(Lab lab, SparkCache cache) {
    /** Which cache Spark's vectorised scalar functions read from. */
    enum SparkCache {
        USUAL,
        /** Spark's opt-in Arrow cache. */
        ARROW,
        /** PySpark tries both and keeps the faster. pyferry on Spark has the usual one. */
        FASTER
    }

    /** What a side of first-result is asked to cube. */
    static final long FIRST_NUMBER = 12;

    ProcessBuilder ours(Workload workload, String... jvmOptions) throws IOException {
        return switch (workload.style()) {
            case COLD_START -> lab.java(List.of(jvmOptions), List.of(), "PyferryFirstResult", FIRST_NUMBER);
            case SPARK -> onSpark(workload);
            default -> forFunction(workload, lab.java(List.of(jvmOptions), List.of(), "PyferrySide"));
        };
    }

    ProcessBuilder floor(Workload workload) throws IOException {
        if (workload.style() == Style.COLD_START) {
            return lab.command(
                    lab.python(), "-c", "from row_functions import cube; print('=', cube(" + FIRST_NUMBER + "))");
        }
        Path python = lab.pythonWith(workload.job().packages());
        return forFunction(workload, python(python, "floor.py", workload.style().isLatency() ? 1 : Pools.WORKERS));
    }

    /** The floor of a blocking call. */
    ProcessBuilder socket() {
        return lab.java(List.of(), List.of(), "SocketCalls", lab.script("socket_floor.py"), lab.file("floor.socket"));
    }

    /** A process that keeps every core busy until it is closed. */
    ProcessBuilder spinners() {
        return lab.command(
                lab.python(), lab.script("spinners.py"), Runtime.getRuntime().availableProcessors());
    }

    @Nullable
    ProcessBuilder peer(Workload workload) throws IOException {
        return switch (workload.peer()) {
            case NONE -> null;
            case PYSPARK ->
                workload.style() == Style.COLD_START
                        ? lab.command(spark(), lab.script("spark_first_result.py"), Pools.WORKERS, FIRST_NUMBER)
                        : pySpark(cachedRows(workload.job()) > 0);
            case DUCKDB -> python(lab.installWithLibraries("duckdb"), "duckdb_peer.py", Pools.WORKERS);
            case PY4J -> py4j();
            case JEP -> jep();
            case SIDECARS, BATCHING_SIDECARS -> forFunction(workload, sidecars(workload));
            case IDLE_POOL -> forFunction(workload, lab.java(List.of(), List.of(), "Queries"));
        };
    }

    /** The peer with other settings that need a process of their own, if those may be faster. */
    @Nullable
    ProcessBuilder otherPeer(Workload workload) throws IOException {
        boolean tries = cache == SparkCache.FASTER && workload.peer() == Workload.Peer.PYSPARK;
        return tries && suitsArrowCache(workload.job()) ? pySpark(true) : null;
    }

    private ProcessBuilder pySpark(boolean arrowCache) throws IOException {
        return python(spark(), "spark_peer.py", Pools.WORKERS, arrowCache ? "arrow" : "usual");
    }

    /** Gives a side the packages that a model needs. Each process has one core, so a model gets one thread. */
    private ProcessBuilder forFunction(Workload workload, ProcessBuilder command) throws IOException {
        List<String> packages = workload.job().packages();
        if (!packages.isEmpty()) {
            command.environment().put(Pools.PYTHON, lab.pythonWith(packages).toString());
            command.environment().put("OMP_NUM_THREADS", "1");
            // onnxruntime and the hub's client would otherwise report their use over the network.
            command.environment().put("ORT_DISABLE_TELEMETRY", "1");
            command.environment().put("HF_HUB_DISABLE_TELEMETRY", "1");
        }
        return command;
    }

    private ProcessBuilder sidecars(Workload workload) throws IOException {
        List<String> packages = new ArrayList<>(lab.pinned(workload.job().packages()));
        packages.addAll(List.of("grpcio", "fastapi", "uvicorn", "httptools", "granian", "uvloop"));
        Path python = lab.pythonWith(packages);
        Path target = lab.build("benchmarks/sidecars");
        return lab.java(
                List.of(),
                List.of(target.resolve("classes"), target.resolve("dependency/*")),
                "sidecars.SidecarSide",
                python,
                lab.script("sidecars.py"),
                workload.peer() == Workload.Peer.BATCHING_SIDECARS ? "batching" : "plain");
    }

    /** The Arrow cache works only if a partition is one batch, which slows a row function down. A shuffle needs rows. */
    private static boolean suitsArrowCache(Job job) {
        return (job.shape() == Job.Shape.SCALAR || job.shape() == Job.Shape.ITERATOR) && job.view() != View.VALUES;
    }

    /** The size of a batch in Spark's Arrow cache, or 0 for the usual cache. */
    private int cachedRows(Job job) {
        return cache == SparkCache.ARROW && suitsArrowCache(job) ? (job.rows() + Pools.WORKERS - 1) / Pools.WORKERS : 0;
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
