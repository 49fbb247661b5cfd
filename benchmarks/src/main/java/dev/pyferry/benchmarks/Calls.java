package dev.pyferry.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;

/** Times calls on Java's longs, in the same way for pyferry and its peers. */
abstract class Calls implements Runner {
    final List<Long> numbers;
    final long[] results;

    private Calls(Request request) throws IOException {
        numbers = JavaValues.read(request, Long.class);
        results = new long[numbers.size()];
    }

    /** Times each call by itself. The rate is one over the median time. */
    static Runner latency(Request request, LongUnaryOperator call) throws IOException {
        return new Calls(request) {
            private final double[] nanos = new double[results.length];

            @Override
            public void run() {
                for (int row = 0; row < results.length; row++) {
                    long number = numbers.get(row);
                    long start = System.nanoTime();
                    results[row] = call.applyAsLong(number);
                    nanos[row] = (double) (System.nanoTime() - start);
                }
            }

            @Override
            public double rate(int rows) {
                run();
                return 1e9 / Timing.median(nanos);
            }
        };
    }

    /** Times the whole list, up to the reading of every result. */
    static Runner throughput(Request request, UnaryOperator<List<Long>> calls) throws IOException {
        return new Calls(request) {
            @Override
            public void run() {
                List<Long> answers = calls.apply(numbers);
                for (int row = 0; row < results.length; row++) {
                    results[row] = answers.get(row);
                }
            }
        };
    }

    @Override
    public abstract void run();

    @Override
    public Path write(Path file) throws IOException {
        run();
        return JavaValues.write(file, results);
    }
}
