package dev.pyferry.benchmarks;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;

/** Repeats measurements and takes their medians. */
final class Timing {
    private Timing() {}

    interface Measurement<E extends Exception> {
        double take() throws E;
    }

    /** The median of each measurement, taken in turns so that a change in the machine's speed affects all. */
    static double[] alternate(int rounds, List<Measurement<IOException>> measurements) throws IOException {
        double[][] samples = new double[measurements.size()][rounds];
        for (int round = 0; round < rounds; round++) {
            for (int index = 0; index < samples.length; index++) {
                samples[index][round] = measurements.get(index).take();
            }
        }
        return Arrays.stream(samples).mapToDouble(Timing::median).toArray();
    }

    /** Repeats a pass for at least the given time, and gives the rate of all the passes together. */
    static <E extends Exception> double repeat(double seconds, Measurement<E> passRate) throws E {
        long end = System.nanoTime() + (long) (seconds * 1e9);
        int passes = 0;
        double secondsPerOperation = 0;
        do {
            secondsPerOperation += 1 / passRate.take();
            passes++;
        } while (System.nanoTime() - end < 0);
        return passes / secondsPerOperation;
    }

    static double perSecond(double operations, long startNanos) {
        return operations * 1e9 / (System.nanoTime() - startNanos);
    }

    /** The smallest sample that at least this share of the samples do not exceed. */
    static double percentile(double[] samples, double share) {
        return DoubleStream.of(samples).sorted().toArray()[(int) Math.ceil(share * samples.length) - 1];
    }

    static double median(double[] samples) {
        double[] sorted = DoubleStream.of(samples).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}
