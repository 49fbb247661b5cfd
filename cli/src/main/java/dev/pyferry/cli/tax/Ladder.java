package dev.pyferry.cli.tax;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Measures jobs, and collects what it finds. */
final class Ladder {
    private static final List<Integer> BATCH_SIZES = List.of(1, 10, 100, 1000, 10_000, 65_536);
    private static final double LONGEST_BATCH_NANOS = 1e9;

    private final Pools pools;
    private final @Nullable Spark spark;
    private final double seconds;
    private final Consumer<String> progress;
    private final CpuProbe probe = new CpuProbe();
    private final List<Report.Climb> climbs = new ArrayList<>();
    private final List<Report.Point> sweep = new ArrayList<>();

    /** @param seconds how long each rung is measured */
    Ladder(Pools pools, @Nullable Spark spark, double seconds, Consumer<String> progress) {
        this.pools = pools;
        this.spark = spark;
        this.seconds = seconds;
        this.progress = progress;
    }

    /** @param picklers the two picklers to compare on this job, or none */
    void climb(Job job, boolean withSpark, List<Rung> picklers) throws IOException {
        progress.accept("Measuring " + job.name());
        List<PythonRung> python = pools.rungs(job);
        List<Rung> rungs = new ArrayList<>(python);
        rungs.addAll(job.withoutPython());
        Answers answers = new Answers();
        List<Reading> readings = new ArrayList<>(Trial.alternate(warmUp(rungs, 1, job, answers), probe::sample));
        List<Reading> pickling = Trial.alternate(warmUp(picklers, PyroliteRung.BATCH_ROWS, job, answers), () -> {});
        if (withSpark && spark != null) {
            // The first rung may go a row at a time. The second always takes batches, as Spark does.
            spark.measure(job, python.get(1), readings.get(1), answers).ifPresent(readings::add);
        }
        climbs.add(new Report.Climb(job.name(), job.description(), readings, pickling, answers.difference()));
    }

    private List<Trial> warmUp(List<Rung> rungs, int leastRows, Job job, Answers answers) throws IOException {
        List<Trial> trials = new ArrayList<>();
        for (Rung rung : rungs) {
            Trial trial = new Trial(rung, job.input(), leastRows, seconds);
            trial.check(answers);
            trials.add(trial);
        }
        return trials;
    }

    /** Measures the job at several batch sizes. It leaves out those at which one batch of a slow function would take too long. */
    void sweep(Job job) throws IOException {
        progress.accept("Measuring " + job.name() + " by batch size");
        for (PythonRung rung : pools.batchedOverSocket(job)) {
            double nanosPerRow = 0;
            for (int size : BATCH_SIZES) {
                if (size > job.input().rows() || size * nanosPerRow > LONGEST_BATCH_NANOS) {
                    break;
                }
                Trial trial = new Trial(rung.withBatchRows(size), job.input(), size, seconds / 4);
                Reading reading = Trial.alternate(List.of(trial), () -> {}).get(0);
                sweep.add(new Report.Point(job.name(), size, reading));
                nanosPerRow = reading.nanos();
            }
        }
    }

    Report report(String machine) {
        return new Report(climbs, sweep, machine, probe.share());
    }
}
