package dev.pyferry.benchmarks;

import dev.pyferry.benchmarks.Commands.SparkCache;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code pyferry bench}. The system property {@code pyferry.home} names the checkout. */
@Command(name = "bench", description = "Measure pyferry beside its peers and its floor, and print a Markdown table.")
public final class BenchCommand implements Callable<Integer> {
    @Option(names = "--wide", description = "Time every shape, view, mode, type and interface, at several sizes.")
    private boolean wide;

    @Option(
            names = "--only",
            paramLabel = "NAME",
            split = ",",
            description = "Run only the workloads with this text at the start of their name, or after a hyphen in it.")
    private List<String> only = new ArrayList<>();

    @Option(
            names = "--skip",
            paramLabel = "NAME",
            split = ",",
            description = "Leave out the workloads that --only would choose for this text, such as memory.")
    private List<String> skip = new ArrayList<>();

    @Option(names = "--json", paramLabel = "FILE", description = "Also write the figures to this file.")
    private @Nullable Path json;

    @Option(names = "--no-peers", description = "Measure only pyferry and the floor, in fewer rounds.")
    private boolean noPeers;

    @Option(
            names = "--spark-default-cache",
            description = "Give vectorised Spark UDFs the default cache, not the faster Arrow one.")
    private boolean sparkDefaultCache;

    @Option(
            names = "--scale",
            paramLabel = "FRACTION",
            description = "Shrink the inputs and the waits, to see that all runs. Such figures mean little.")
    private double scale = 1;

    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    private CommandSpec spec;

    private final Instant start = Instant.now();
    private boolean failed;

    /** A missed target is a finding; the status is 1 only if something could not be measured. */
    @Override
    public Integer call() throws IOException {
        List<Workload> all = wide ? WideCases.read() : Workload.ALL;
        checkOptions(Stream.concat(all.stream().map(Workload::name), wide ? Stream.of() : Stream.of(Memory.NAME))
                .toList());
        List<Workload> chosen = all.stream()
                .filter(workload -> isChosen(workload.name()))
                .map(workload -> (noPeers ? workload.withoutPeer() : workload).scaled(scale))
                .toList();
        try (Lab lab = Lab.open(Path.of(System.getProperty("pyferry.home", "")).toAbsolutePath())) {
            Report report = wide ? sweep(lab, chosen) : measure(lab, chosen);
            spec.commandLine()
                    .getOut()
                    .println(report.markdown() + Pools.WORKERS + " workers on " + Machine.describe(lab.versions())
                            + (scale < 1 ? " Scaled by " + scale + "." : ""));
            if (json != null) {
                Files.writeString(json, report.json().toPrettyString() + "\n");
            }
        } catch (BenchException failure) {
            fail("bench", failure);
        }
        return failed ? 1 : 0;
    }

    private void checkOptions(List<String> names) {
        for (String text : Stream.concat(only.stream(), skip.stream()).toList()) {
            if (names.stream().noneMatch(name -> matches(name, text))) {
                throw new ParameterException(
                        spec.commandLine(),
                        "There is no workload '" + text + "'. Choose from: " + String.join(", ", names));
            }
        }
        if (names.stream().noneMatch(this::isChosen)) {
            throw new ParameterException(spec.commandLine(), "--skip leaves no workload to run.");
        }
        if (!(scale > 0 && scale <= 1)) {
            throw new ParameterException(spec.commandLine(), "--scale must be above 0 and at most 1, not " + scale);
        }
        if (json != null
                && (Files.isDirectory(json)
                        || !Files.isDirectory(json.toAbsolutePath().resolveSibling("")))) {
            throw new ParameterException(spec.commandLine(), "--json needs a file in a directory that exists: " + json);
        }
    }

    /** Each workload gets new processes. */
    private Report measure(Lab lab, List<Workload> workloads) {
        Schedule schedule = (noPeers ? Schedule.QUICK : Schedule.FULL).scaled(scale);
        List<Speed> speeds = new ArrayList<>();
        for (Workload workload : workloads) {
            attempt(workload.name(), () -> {
                try (Comparison comparison = new Comparison(lab, commands(lab, SparkCache.ARROW))) {
                    speeds.add(comparison.run(workload, schedule));
                }
            });
        }
        List<Memory> memories = new ArrayList<>();
        if (isChosen(Memory.NAME)) {
            for (Workload workload : Memory.WORKLOADS) {
                attempt(
                        "the memory of " + workload.name(),
                        () -> memories.add(Memory.measure(lab, workload.scaled(scale))));
            }
        }
        return new SpeedReport(speeds, memories);
    }

    /** All cases share one process for each side. */
    private Report sweep(Lab lab, List<Workload> cases) throws IOException {
        List<Sweep> sweeps = new ArrayList<>();
        try (Comparison comparison = new Comparison(lab, commands(lab, SparkCache.FASTER))) {
            for (Workload each : cases) {
                attempt(each.name(), () -> {
                    Sweep sweep = Sweep.measure(comparison, each, Schedule.WIDE.scaled(scale));
                    sweeps.add(sweep);
                    say(String.join(" | ", WideReport.cells(sweep)));
                });
            }
        }
        return new WideReport(sweeps);
    }

    private Commands commands(Lab lab, SparkCache cache) {
        return new Commands(lab, sparkDefaultCache ? SparkCache.USUAL : cache);
    }

    private boolean isChosen(String name) {
        return (only.isEmpty() || only.stream().anyMatch(text -> matches(name, text)))
                && skip.stream().noneMatch(text -> matches(name, text));
    }

    private static boolean matches(String name, String text) {
        return ("-" + name).contains("-" + text);
    }

    /** One failure does not lose the other figures. */
    private void attempt(String name, Step step) {
        say("Measuring " + name);
        try {
            step.run();
        } catch (BenchException | IOException failure) {
            fail(name, failure);
        }
    }

    private void fail(String name, Exception failure) {
        failed = true;
        say(name + " failed: " + failure.getMessage());
    }

    /** Progress and failures go to standard error, after the minutes and seconds since the start. */
    private void say(String text) {
        Duration elapsed = Duration.between(start, Instant.now());
        spec.commandLine()
                .getErr()
                .printf(Locale.ROOT, "%d:%02d %s%n", elapsed.toMinutes(), elapsed.toSecondsPart(), text);
    }

    private interface Step {
        void run() throws IOException;
    }
}
