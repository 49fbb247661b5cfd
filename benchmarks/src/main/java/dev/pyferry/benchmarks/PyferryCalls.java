package dev.pyferry.benchmarks;

import dev.pyferry.Bulk;
import dev.pyferry.PythonPool;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/** The typed calls that are measured beside Py4J and Jep. */
final class PyferryCalls {
    private static final int OUTSTANDING_CALLS = 10_000;

    public interface Blocking {
        long cube(long number);

        @Bulk("cube")
        List<Long> cubes(List<Long> numbers);
    }

    public interface Asynchronous {
        CompletableFuture<Long> cube(long number);
    }

    private PyferryCalls() {}

    static Runner load(PythonPool pool, Request request) throws IOException {
        Blocking blocking = pool.bind(Blocking.class, "row_functions");
        Asynchronous asynchronous = pool.bind(Asynchronous.class, "row_functions");
        return switch (request.style()) {
            case BLOCKING_CALLS -> Calls.latency(request, blocking::cube);
            case BULK_CALL -> Calls.throughput(request, blocking::cubes);
            default -> Calls.throughput(request, numbers -> callEach(asynchronous, numbers));
        };
    }

    private static List<Long> callEach(Asynchronous functions, List<Long> numbers) {
        List<Long> results = new ArrayList<>(numbers.size());
        Queue<CompletableFuture<Long>> outstanding = new ArrayDeque<>(OUTSTANDING_CALLS);
        for (long number : numbers) {
            if (outstanding.size() == OUTSTANDING_CALLS) {
                results.add(outstanding.remove().join());
            }
            outstanding.add(functions.cube(number));
        }
        outstanding.forEach(call -> results.add(call.join()));
        return results;
    }
}
