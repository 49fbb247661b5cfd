package dev.pyferry.benchmarks;

import dev.pyferry.Batched;
import dev.pyferry.Bulk;
import dev.pyferry.Pure;
import dev.pyferry.PythonPool;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;

/** The typed calls that are measured beside Py4J, Jep and the sidecars. */
final class PyferryCalls {
    private static final int OUTSTANDING_CALLS = 10_000;

    public interface Blocking {
        long cube(long number);

        @Bulk("cube")
        List<Long> cubes(List<Long> numbers);
    }

    public interface Impure {
        CompletableFuture<Long> cube(long number);
    }

    public interface Repeatable {
        @Pure
        CompletableFuture<Long> cube(long number);
    }

    public interface Words {
        String shout(String word);
    }

    public interface Model {
        @Pure
        @Batched
        double score(double[] features);
    }

    private PyferryCalls() {}

    static Runner load(PythonPool pool, Request request) throws IOException {
        Blocking blocking = pool.bind(Blocking.class, "row_functions");
        return switch (request.style()) {
            case BLOCKING_CALLS, BUSY_CALLS -> Calls.latency(request, blocking::cube);
            case BULK_CALL -> Calls.throughput(request, blocking::cubes);
            case PURE_CALLS -> Calls.throughput(request, callEach(pool.bind(Repeatable.class, "row_functions")::cube));
            default -> Calls.throughput(request, callEach(pool.bind(Impure.class, "row_functions")::cube));
        };
    }

    static Runner service(PythonPool pool, Request request) throws IOException {
        if (Callers.callsModel(request)) {
            Model model = pool.bind(Model.class, "model_functions");
            return new Callers<>(request, double[].class, caller -> model::score);
        }
        Words words = pool.bind(Words.class, "row_functions");
        return new Callers<>(request, String.class, caller -> words::shout);
    }

    private static UnaryOperator<List<Long>> callEach(LongFunction<CompletableFuture<Long>> function) {
        return numbers -> callEach(function, numbers);
    }

    private static List<Long> callEach(LongFunction<CompletableFuture<Long>> function, List<Long> numbers) {
        List<Long> results = new ArrayList<>(numbers.size());
        Queue<CompletableFuture<Long>> outstanding = new ArrayDeque<>(OUTSTANDING_CALLS);
        for (long number : numbers) {
            if (outstanding.size() == OUTSTANDING_CALLS) {
                results.add(outstanding.remove().join());
            }
            outstanding.add(function.apply(number));
        }
        outstanding.forEach(call -> results.add(call.join()));
        return results;
    }
}
