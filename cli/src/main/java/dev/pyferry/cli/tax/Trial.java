package dev.pyferry.cli.tax;

import dev.pyferry.benchmarks.Input;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * Times one rung. Rungs differ ten thousandfold, so each has a pass of its own length over the input's first rows, and
 * repeats it for the same time.
 */
final class Trial {
    static final int MOST_ROWS = 1 << 20;
    static final int ROUNDS = 5;

    /** A pass stops growing only after so many tries, so that one pause of the machine does not leave it short. */
    private static final int TRIES = 4;

    private static final double LONG_PASS_NANOS = 1e9;

    private final Rung rung;
    private final Input input;
    private final double roundNanos;
    private final List<Reading> rounds = new ArrayList<>();
    private int rows;

    /** Warms the rung up for so many seconds. All its rounds together then take as long again. */
    Trial(Rung rung, Input input, int leastRows, double seconds) throws IOException {
        this.rung = rung;
        this.input = input;
        roundNanos = seconds * 1e9 / ROUNDS;
        rows = leastRows;
        pass(); // The first pass is not timed, because the worker may have to import pandas.
        warmUp(seconds * 1e9);
    }

    /** Doubles the length of a pass until it fills a third of a round, and until more rows no longer make it faster. */
    private void warmUp(double leastNanos) throws IOException {
        long start = System.nanoTime();
        double shorterPasses = Double.POSITIVE_INFINITY; // The best time for a row in any pass of fewer rows.
        int tries = 0;
        do {
            double nanos = (double) pass();
            double best = Math.min(shorterPasses, nanos / rows);
            // A function with a large cost for each batch goes on gaining from more rows.
            boolean gains = nanos < LONG_PASS_NANOS && 1.5 * nanos / rows < shorterPasses;
            if (2 * rows <= MOST_ROWS && (best * rows < roundNanos / 3 || gains)) {
                shorterPasses = best;
                rows *= 2;
                tries = 0;
            } else {
                tries += nanos < LONG_PASS_NANOS ? 1 : TRIES;
            }
        } while (tries < TRIES || (double) (System.nanoTime() - start) < leastNanos);
    }

    /** Lets the trials take turns, so that a change in the machine's speed affects all of them. */
    static List<Reading> alternate(List<Trial> trials, Runnable beforeEachRound) throws IOException {
        for (int round = 0; round < ROUNDS; round++) {
            beforeEachRound.run();
            for (Trial trial : trials) {
                trial.rounds.add(trial.rung.read(trial::round));
            }
        }
        return trials.stream().map(trial -> Reading.median(trial.rounds)).toList();
    }

    void check(Answers answers) throws IOException {
        try (ArrowReader results = rung.apply(input, rows)) {
            answers.check(rung.label().name(), results, rows);
        }
    }

    private double round() throws IOException {
        double nanos = 0;
        double done = 0;
        do {
            nanos += (double) pass();
            done += rows;
        } while (nanos < roundNanos);
        return nanos / done;
    }

    private long pass() throws IOException {
        long start = System.nanoTime();
        try (ArrowReader results = rung.apply(input, rows)) {
            while (results.loadNextBatch()) {
                // Producing the batch is the work.
            }
        }
        return System.nanoTime() - start;
    }
}
