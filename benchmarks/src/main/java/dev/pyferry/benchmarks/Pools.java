package dev.pyferry.benchmarks;

import dev.pyferry.PythonPool;
import java.nio.file.Path;

/** The pool of pyferry's sides: the defaults, with the interpreter and functions that the harness names. */
public final class Pools {
    /** The size of the pool, and the number of Spark's cores and of the floor's processes. */
    public static final int WORKERS = 2;

    static final String PYTHON = "BENCH_PYTHON";
    static final String FUNCTIONS = "BENCH_FUNCTIONS";

    private Pools() {}

    public static Path python() {
        return Path.of(System.getenv(PYTHON));
    }

    /** The directory of the functions' modules. */
    public static Path functions() {
        return Path.of(System.getenv(FUNCTIONS));
    }

    static PythonPool start() {
        return PythonPool.builder()
                .python(python())
                .path(functions())
                .workers(WORKERS)
                .build();
    }
}
