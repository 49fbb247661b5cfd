package dev.pyferry.benchmarks;

import dev.pyferry.benchmarks.Timing.Measurement;
import dev.pyferry.benchmarks.Workload.Peer;
import dev.pyferry.benchmarks.Workload.Style;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Measures the sides of a workload in turns, and checks that they give equal results. A side's process is kept for
 * later workloads, until the comparison is closed.
 */
final class Comparison implements AutoCloseable {
    private final Lab lab;
    private final Commands commands;
    private final Map<List<String>, Side> running = new HashMap<>();
    private final Set<Side> warm = new HashSet<>();

    Comparison(Lab lab, Commands commands) {
        this.lab = lab;
        this.commands = commands;
    }

    Speed run(Workload workload, Schedule schedule) throws IOException {
        return compare(workload, schedule, workload.style() == Style.SPARK);
    }

    /** For so few rows that a Spark job takes about as long as its bare scan, which is then not subtracted. */
    Speed small(Workload workload, Schedule schedule) throws IOException {
        return compare(workload, schedule, true);
    }

    /** The rate of pyferry's side, which has run the same function before. Its results are not checked. */
    double alone(Workload workload, Schedule schedule) throws IOException {
        Side ours = side(commands.ours(workload));
        request(workload.withoutPeer(), schedule, true).loadInto(ours);
        return Timing.alternate(schedule.rounds(), List.of(() -> ours.measure(schedule.roundSeconds())))[0];
    }

    private Speed compare(Workload workload, Schedule schedule, boolean wholeJob) throws IOException {
        ProcessBuilder peerCommand = null;
        String peerName = "not run";
        try {
            peerCommand = commands.peer(workload);
        } catch (BenchException failure) {
            peerName = "skipped: " + failure.getMessage();
        }
        List<Measurement<IOException>> measurements = new ArrayList<>();
        if (workload.style() == Style.COLD_START) {
            measurements.add(startsPerSecond(commands.ours(workload)));
            measurements.add(startsPerSecond(commands.floor(workload)));
            if (peerCommand != null) {
                peerName = "PySpark (pickle UDF)";
                measurements.add(startsPerSecond(peerCommand));
            }
        } else {
            // The processes start together, and all are ready before any is timed.
            Side peer = peerCommand == null ? null : side(peerCommand);
            Side ours = side(commands.ours(workload));
            Side floor = side(commands.floor(workload));
            Request request = request(workload, schedule, wholeJob);
            request.loadInto(floor);
            request.loadInto(ours);
            if (peer != null) {
                peerName = request.loadInto(peer);
            }
            measurements.add(checked(ours, floor, schedule, schedule.warmUpSeconds()));
            measurements.add(() -> floor.measure(schedule.roundSeconds() / 4));
            if (peer != null) {
                measurements.add(checked(peer, floor, schedule, 0));
            }
        }
        double[] rates = Timing.alternate(schedule.rounds(), measurements);
        return new Speed(workload, rates[0], rates[1], peerCommand == null ? null : rates[2], peerName);
    }

    private Request request(Workload workload, Schedule schedule, boolean wholeJob) throws IOException {
        Job job = workload.job();
        Path input = lab.writeInput(job.rows(), job.columns());
        boolean spark = workload.peer() == Peer.PYSPARK || workload.style() == Style.SPARK;
        List<String> partitions = spark ? lab.partition(input, Math.min(job.rows(), Pools.WORKERS)) : List.of();
        return new Request(workload.style(), job, input.toString(), partitions, wholeJob, schedule.thorough());
    }

    /** Warms a side up and checks its results. */
    private Measurement<IOException> checked(Side side, Side floor, Schedule schedule, double warmUpSeconds)
            throws IOException {
        double seconds = warm.add(side) ? schedule.firstWarmUpSeconds() : warmUpSeconds;
        if (seconds > 0) {
            side.measure(seconds);
        }
        if (!Boolean.parseBoolean(floor.ask("equals", side.ask("write", lab.file("results.arrows"))))) {
            throw new BenchException("the results of " + side.greeting() + " differ from the function's own");
        }
        return () -> side.measure(schedule.roundSeconds());
    }

    private Measurement<IOException> startsPerSecond(ProcessBuilder command) {
        return () -> {
            long start = System.nanoTime();
            try (Side side = lab.start(command)) {
                String result = side.greeting();
                double rate = Timing.perSecond(1, start);
                long cube = Commands.FIRST_NUMBER * Commands.FIRST_NUMBER * Commands.FIRST_NUMBER;
                if (!result.equals(Long.toString(cube))) {
                    throw new BenchException(command.command() + " gave " + result + ", not " + cube);
                }
                return rate;
            }
        };
    }

    /** A side that fails ends, and is replaced for the next workload. */
    private Side side(ProcessBuilder command) throws IOException {
        Side side = running.get(command.command());
        if (side != null && !side.hasEnded()) {
            return side;
        }
        if (side != null) {
            side.close();
        }
        Side started = lab.start(command);
        running.put(command.command(), started);
        return started;
    }

    @Override
    public void close() throws IOException {
        for (Side side : running.values()) {
            side.close();
        }
    }
}
