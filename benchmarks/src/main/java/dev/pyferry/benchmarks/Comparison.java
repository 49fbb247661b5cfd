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
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Measures the sides of a workload in turns, and checks that they give equal results. A side's process is kept for
 * later workloads, until the comparison is closed.
 */
final class Comparison implements AutoCloseable {
    private static final String NOT_RUN = "not run";

    private final Lab lab;
    private final Commands commands;
    private final Map<List<?>, Side> running = new HashMap<>();
    private final Set<Side> warm = new HashSet<>();

    Comparison(Lab lab, Commands commands) {
        this.lab = lab;
        this.commands = commands;
    }

    Speed run(Workload workload, Schedule schedule) throws IOException {
        if (workload.style() == Style.BUSY_CALLS) {
            try (Side spinners = lab.start(commands.spinners())) {
                spinners.greeting();
                return compare(workload, schedule, false);
            }
        }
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
        ProcessBuilder peer;
        try {
            peer = commands.peer(workload);
        } catch (BenchException failure) {
            return compare(workload.withoutPeer(), schedule, wholeJob).withoutPeer(failure.getMessage());
        }
        return workload.style() == Style.COLD_START
                ? cold(workload, peer, schedule)
                : warm(workload, peer, schedule, wholeJob);
    }

    private Speed warm(Workload workload, @Nullable ProcessBuilder peerCommand, Schedule schedule, boolean wholeJob)
            throws IOException {
        // The processes start together, and all are ready before any is timed.
        Side peer = peerCommand == null ? null : side(peerCommand);
        Side ours = side(commands.ours(workload));
        Side floor = side(commands.floor(workload));
        Side socket = workload.style().hasSocketFloor() ? side(commands.socket()) : null;
        Request request = request(workload, schedule, wholeJob);
        request.loadIntoFloor(floor);
        request.loadInto(ours);
        String peerName = peer == null ? NOT_RUN : request.loadInto(peer);
        // A small job is all fixed cost, so it is not worth a trial.
        ProcessBuilder otherCommand = peer == null || schedule.isBrief() ? null : commands.otherPeer(workload);
        if (peer != null && otherCommand != null) {
            Side other = side(otherCommand);
            String otherName = request.loadInto(other);
            if (trial(other, schedule) > trial(peer, schedule)) {
                peer = other;
                peerName = otherName;
            }
        }
        List<Measurement<IOException>> measurements = new ArrayList<>();
        if (peer != null) {
            measurements.add(checked(peer, floor, schedule, 0));
        }
        measurements.add(0, checked(ours, floor, schedule, schedule.warmUpSeconds()));
        if (socket == null) {
            measurements.add(1, () -> floor.measure(schedule.roundSeconds() / 4));
        } else {
            request.loadInto(socket);
            // The client is a few lines, which the JVM compiles at once.
            measurements.add(1, checked(socket, floor, schedule.scaled(0.25), 0));
        }
        return inTurns(workload, schedule, measurements, peerName);
    }

    private double trial(Side side, Schedule schedule) throws IOException {
        if (warm.add(side)) {
            side.warmUp(schedule.firstWarmUpSeconds());
        }
        return side.measure(schedule.roundSeconds());
    }

    private Speed cold(Workload workload, @Nullable ProcessBuilder peer, Schedule schedule) throws IOException {
        List<Measurement<IOException>> measurements = Stream.of(commands.ours(workload), commands.floor(workload), peer)
                .filter(Objects::nonNull)
                .map(this::startsPerSecond)
                .toList();
        return inTurns(workload, schedule, measurements, peer == null ? NOT_RUN : "PySpark (pickle UDF)");
    }

    /** The measurements are of pyferry, the floor and, if there is one, the peer. */
    private static Speed inTurns(
            Workload workload, Schedule schedule, List<Measurement<IOException>> measurements, String peerName)
            throws IOException {
        double[] rates = Timing.alternate(schedule.rounds(), measurements);
        Double peer = rates.length > 2 ? rates[2] : null;
        Speed speed = new Speed(workload, rates[0], rates[1], peer, peerName);
        return peer != null && peer <= 0 ? speed.withoutPeer("Spark's bare scan took longer than its job") : speed;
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
        if (warm.add(side)) {
            side.warmUp(schedule.firstWarmUpSeconds());
        } else if (warmUpSeconds > 0) {
            side.measure(warmUpSeconds);
        }
        if (!Boolean.parseBoolean(floor.ask("equals", side.ask("write", lab.file("results.arrows"))))) {
            throw new BenchException("the results of " + side.greeting() + " differ from the function's own");
        }
        side.awaitIdle();
        return () -> {
            double rate = side.measure(schedule.roundSeconds());
            side.awaitIdle();
            return rate;
        };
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
        List<?> key = List.of(command.command(), command.environment());
        Side side = running.get(key);
        if (side != null && !side.hasEnded()) {
            return side;
        }
        if (side != null) {
            side.close();
        }
        Side started = lab.start(command);
        running.put(key, started);
        return started;
    }

    @Override
    public void close() throws IOException {
        for (Side side : running.values()) {
            side.close();
        }
    }
}
