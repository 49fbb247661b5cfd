package dev.pyferry.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TimingTest {
    @Test
    void takesTurnsAndGivesEachSidesMedian() throws IOException {
        Iterator<Double> samples = List.of(9.0, 20.0, 1.0, 900.0, 2.0, 30.0).iterator();

        assertThat(Timing.alternate(3, List.of(samples::next, samples::next))).containsExactly(2, 30);
    }

    @Test
    void aPercentileIsOneOfTheSamples() {
        assertThat(Timing.percentile(
                        IntStream.rangeClosed(1, 200).asDoubleStream().toArray(), 0.99))
                .isEqualTo(198);
        assertThat(Timing.percentile(new double[] {7, 3}, 0.99)).isEqualTo(7);
    }
}
