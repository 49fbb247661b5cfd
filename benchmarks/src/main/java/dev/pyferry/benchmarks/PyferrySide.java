package dev.pyferry.benchmarks;

import dev.pyferry.PythonPool;

/** pyferry's side of everything but Spark jobs and first-result: one pool, for one job after another. */
final class PyferrySide {
    private PyferrySide() {}

    public static void main(String[] arguments) throws Exception {
        try (PythonPool pool = Pools.start()) {
            Runner.serve("pyferry", request -> switch (request.style()) {
                case ARROW -> new ArrowRunner(pool, request);
                case TYPED -> new TypedRunner(pool, request);
                case CALLS -> new CallsRunner(pool, request);
                case SQL -> new SqlRunner(pool, request);
                case RUN -> new CommandRunner(request);
                case ONE_CALLER, MANY_CALLERS -> PyferryCalls.service(pool, request);
                case MIXED -> Queries.duringReindex(pool, request);
                default -> PyferryCalls.load(pool, request);
            });
        }
    }
}
