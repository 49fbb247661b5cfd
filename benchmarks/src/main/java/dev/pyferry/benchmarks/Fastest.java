package dev.pyferry.benchmarks;

import java.nio.file.Path;
import java.util.Map;

/** The fastest of a peer's settings, which stands for the peer. */
public record Fastest(@Override String settings, Runner runner) implements Runner {
    /** The first rounds also warm the JVM up, so a setting counts with its best one. */
    private static final int ROUNDS = 3;

    /** Tries each runner in turns, for at least so many seconds at a time, and closes all but the fastest. */
    public static Runner of(Map<String, Runner> bySettings, int rows, double seconds) throws Exception {
        Map.Entry<String, Runner> best = bySettings.entrySet().iterator().next();
        double bestRate = 0;
        for (int round = 0; round < ROUNDS; round++) {
            for (Map.Entry<String, Runner> each : bySettings.entrySet()) {
                double rate = Timing.repeat(seconds, () -> each.getValue().rate(rows));
                System.err.println("Trial of " + each.getKey() + ": " + Markdown.digits(rate) + " a second");
                if (rate > bestRate) {
                    best = each;
                    bestRate = rate;
                }
            }
        }
        for (Map.Entry<String, Runner> each : bySettings.entrySet()) {
            if (!each.getKey().equals(best.getKey())) {
                each.getValue().close();
            }
        }
        return new Fastest(best.getKey(), best.getValue());
    }

    @Override
    public void run() throws Exception {
        runner.run();
    }

    @Override
    public double rate(int rows) throws Exception {
        return runner.rate(rows);
    }

    @Override
    public Path write(Path file) throws Exception {
        return runner.write(file);
    }

    @Override
    public void close() throws Exception {
        runner.close();
    }
}
