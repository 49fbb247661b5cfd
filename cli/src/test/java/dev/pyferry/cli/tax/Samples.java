package dev.pyferry.cli.tax;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Made-up readings, for testing what is said and drawn about them. */
final class Samples {
    private Samples() {}

    static Reading reading(Technique technique, double nanos, double eachStep) {
        Map<Step, Double> steps = new EnumMap<>(Step.class);
        List.of(Step.values()).forEach(step -> steps.put(step, eachStep));
        return new Reading(new Label(technique, technique.name()), nanos, 16.0, 1.0 / 16_384, steps);
    }

    /** The first reading is also the sweep's with single rows, and the second is the sweep's with 1,000. */
    static Report report(String job, double cpuShare, Reading... readings) {
        Reading batched = new Reading(readings[0].label(), readings[1].nanos(), null, null, Map.of());
        return new Report(
                List.of(new Report.Climb(job, job, List.of(readings), List.of(), null)),
                List.of(new Report.Point(job, 1, readings[0]), new Report.Point(job, 1000, batched)),
                "2 cores.",
                cpuShare);
    }
}
