package dev.pyferry.cli.tax;

import dev.pyferry.benchmarks.Input;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Runs a whole rung under another name, and reports only the time that Java spent encoding and decoding. */
record JavaSteps(String name, Rung whole) implements Rung {
    @Override
    public Label label() {
        return new Label(whole.label().technique(), name);
    }

    @Override
    public ArrowReader apply(Input input, int rows) throws IOException {
        return whole.apply(input, rows);
    }

    @Override
    public Reading read(Run run) throws IOException {
        Reading all = whole.read(run);
        Map<Step, Double> steps = new EnumMap<>(all.steps());
        steps.keySet().retainAll(List.of(Step.JAVA_ENCODE, Step.JAVA_DECODE));
        double nanos = all.step(Step.JAVA_ENCODE) + all.step(Step.JAVA_DECODE);
        return new Reading(label(), nanos, all.bytes(), all.trips(), steps);
    }
}
