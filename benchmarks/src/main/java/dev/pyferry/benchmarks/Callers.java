package dev.pyferry.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;

/** Times threads that each make one blocking call after another, in the same way for pyferry and the sidecars. */
public final class Callers<T> implements Runner {
    private static final int MANY = 32;

    /** The sides differ too much in speed for one number of calls to suit them all, so a pass is a span of time. */
    private static final Duration PASS = Duration.ofMillis(250);

    /** Gives a caller, by its number, the function that only it will call. */
    public interface Connector<T> {
        Function<T, Object> connect(int caller) throws IOException;
    }

    private final List<T> arguments;
    private final Object[] results;
    private final List<Function<T, Object>> functions = new ArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool(task -> {
        // A call that fails must end the side, which the other callers' threads would keep alive.
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        return thread;
    });

    public Callers(Request request, Class<T> type, Connector<T> connector) throws IOException {
        arguments = JavaValues.read(request, type);
        results = new Object[arguments.size()];
        for (int caller = 0; caller < Math.min(count(request), arguments.size()); caller++) {
            functions.add(connector.connect(caller));
        }
    }

    /** How many threads call at once. */
    public static int count(Request request) {
        return request.style() == Workload.Style.MANY_CALLERS ? MANY : 1;
    }

    /** Whether the function scores a {@code double[]}. Otherwise it takes and returns a string. */
    public static boolean callsModel(Request request) {
        return request.job().function().equals(Job.SCORE.function());
    }

    @Override
    public void run() throws InterruptedException, ExecutionException {
        inEachThread(caller -> () -> {
            for (int row = caller; row < results.length; row += functions.size()) {
                results[row] = functions.get(caller).apply(arguments.get(row));
            }
            return 0;
        });
    }

    @Override
    public double rate(int rows) throws InterruptedException, ExecutionException {
        long start = System.nanoTime();
        int calls = inEachThread(caller -> () -> {
            int made = 0;
            do {
                int row = (caller + made * functions.size()) % rows;
                results[row] = functions.get(caller).apply(arguments.get(row));
                made++;
            } while (System.nanoTime() - start < PASS.toNanos());
            return made;
        });
        return Timing.perSecond(calls, start);
    }

    /** Returns the sum of what the callers' tasks return. */
    private int inEachThread(Function<Integer, Callable<Integer>> taskOf)
            throws InterruptedException, ExecutionException {
        List<Future<Integer>> tasks = new ArrayList<>();
        for (int caller = 0; caller < functions.size(); caller++) {
            tasks.add(threads.submit(taskOf.apply(caller)));
        }
        int sum = 0;
        for (Future<Integer> task : tasks) {
            sum += task.get();
        }
        return sum;
    }

    @Override
    public Path write(Path file) throws IOException, InterruptedException, ExecutionException {
        run();
        return JavaValues.write(file, results);
    }

    @Override
    public void close() {
        threads.shutdown();
    }
}
