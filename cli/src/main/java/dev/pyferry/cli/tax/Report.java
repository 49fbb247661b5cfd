package dev.pyferry.cli.tax;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that one run found. The names of jobs, their code and their differences may hold the user's text.
 *
 * @param cpuShare what {@link CpuProbe} found
 */
record Report(List<Climb> climbs, List<Point> sweep, String machine, double cpuShare) {
    /** One busy program beside the probe's two threads on two cores leaves them at most three quarters. */
    private static final double LEAST_CPU_SHARE = 0.8;

    private static final double MOST_SPREAD = 0.25;

    static final List<String> METHOD = List.of(
            "Each rung has one Python process and one calling thread. A figure is the median of several warm rounds.",
            "Java encodes and decodes while Python works on another batch. Each step is counted in full, and"
                    + " \"overlap\" is the time by which the steps exceed the clock. \"Other\" is the time that they"
                    + " do not cover.",
            "Transfer is one figure for both ways: what is left of a round trip after the steps that are timed."
                    + " Transfer that runs beside another step is not in it. On a busy machine it also holds the wait"
                    + " for a core.",
            "\"Arrow, shared memory\" runs the vectorised function if there is one. \"Packed\" is pyferry's default"
                    + " for a row function: a pickle of whole columns, through shared memory.");

    /**
     * The readings of one job.
     *
     * @param picklers Java's share of the work with Pyrolite and then with pyferry's pickler; empty if not measured
     * @param difference how the rungs' answers differ, or null if they do not
     */
    record Climb(
            String job,
            String description,
            List<Reading> readings,
            List<Reading> picklers,
            @Nullable String difference) {
        String verdict() {
            return difference == null ? "All rungs gave the same answer." : "The answers differ. " + difference;
        }

        Optional<Reading> find(Technique technique) {
            return readings.stream()
                    .filter(reading -> reading.label().technique() == technique)
                    .findFirst();
        }

        /** Returns the rung that the given one is best compared with. */
        Optional<Reading> baseline(Reading reading) {
            return reading.label().technique().baselines().stream()
                    .flatMap(technique -> find(technique).stream())
                    .findFirst();
        }

        /** Returns the rung that a program gets, for the job's simplest function, if it changes no setting. */
        Reading byDefault() {
            return find(Technique.PACKED)
                    .or(() -> find(Technique.SHARED_MEMORY))
                    .orElseThrow();
        }

        /** Returns the rungs that run on pyferry, which are the ones that have steps. */
        List<Reading> onPyferry() {
            return readings.stream()
                    .filter(reading -> !reading.steps().isEmpty())
                    .toList();
        }

        /** Tells how many times as fast as the bottom rung a rung is. */
        double gain(Reading reading) {
            return readings.get(0).nanos() / reading.nanos();
        }
    }

    record Point(String job, int batchRows, Reading reading) {}

    /** Returns the job that the page follows rung by rung, and that is swept. */
    Climb mainClimb() {
        return climbs.get(0);
    }

    /** Says why the figures cannot be trusted, if the machine was busy or the rounds of a typical rung disagreed. */
    Optional<String> warning() {
        if (cpuShare < LEAST_CPU_SHARE) {
            return Optional.of("This machine was too busy for the figures to mean much. " + cpuShareSentence()
                    + " Close other programs, and run the command again.");
        }
        double[] spreads = climbs.stream()
                .flatMap(climb -> climb.readings().stream())
                .mapToDouble(reading -> (reading.high() - reading.low()) / reading.nanos())
                .sorted()
                .toArray();
        double typical = spreads[spreads.length / 2];
        return typical <= MOST_SPREAD
                ? Optional.empty()
                : Optional.of("The figures are too unsteady to mean much. The rounds of a typical rung differed by "
                        + Figures.percent(typical) + ", even without the fastest and the slowest. Close other"
                        + " programs, or raise --seconds, and run the command again.");
    }

    String cpuShareSentence() {
        return "Between the rounds, a test for competing programs got " + Figures.percent(cpuShare)
                + " of the processor time that it asked for.";
    }

    /** Returns one scale for all jobs, so that their bars can be compared. */
    Scale ladderScale() {
        return scale(climbs.stream().flatMap(climb -> climb.readings().stream()));
    }

    Scale sweepScale() {
        return scale(sweep.stream().map(Point::reading));
    }

    Map<String, List<Point>> sweepByRung() {
        return sweep.stream().collect(groupingBy(point -> point.reading().rung(), LinkedHashMap::new, toList()));
    }

    List<Integer> batchSizes() {
        return sweep.stream().map(Point::batchRows).distinct().sorted().toList();
    }

    private static Scale scale(Stream<Reading> readings) {
        return Scale.around(readings.mapToDouble(Reading::rowsPerSecond).summaryStatistics());
    }
}
