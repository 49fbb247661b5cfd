package dev.pyferry.cli.tax;

import dev.pyferry.PythonPool;
import dev.pyferry.benchmarks.BenchException;
import dev.pyferry.benchmarks.Lab;
import dev.pyferry.benchmarks.Machine;
import dev.pyferry.cli.Terminal;
import dev.pyferry.cli.files.UsageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code pyferry tax}. The system property {@code pyferry.home} names the checkout. */
@Command(
        name = "tax",
        description = "Measures what it costs to send rows to Python and back, step by step.",
        abbreviateSynopsis = true,
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class TaxCommand implements Callable<Integer> {
    @Option(
            names = "--html",
            paramLabel = "FILE",
            arity = "0..1",
            fallbackValue = "tax.html",
            description = "Also write a lesson with the figures, as one web page. Default: tax.html.")
    @Nullable
    Path html;

    @Option(names = "--svg", paramLabel = "FILE", description = "Also write the ladder as a chart.")
    @Nullable
    Path svg;

    @Option(names = "--json", paramLabel = "FILE", description = "Also write the figures.")
    @Nullable
    Path json;

    @Option(
            names = "--spark",
            negatable = true,
            description = "Measure PySpark, installing it if need be. Default: if the interpreter has it.")
    @Nullable
    Boolean spark;

    @Option(names = "--seconds", paramLabel = "S", description = "How long to measure each rung. Default: 0.35.")
    double seconds = 0.35;

    @Option(
            names = "--python",
            paramLabel = "PATH",
            defaultValue = "${sys:pyferry.python:-python3}",
            description = "The interpreter, which needs pyarrow, numpy and pandas. Default: as for run.")
    Path python;

    @Mixin
    OwnJob ownJob;

    @Spec
    CommandSpec spec;

    /** The status is 1 if the rungs gave different answers; the figures are shown all the same. */
    @Override
    public Integer call() throws IOException {
        Path data = ownJob.data();
        checkOptions();
        Report report;
        try {
            report = measure(data);
        } catch (BenchException failure) {
            say("Could not measure, since " + failure.getMessage());
            return ExitCode.SOFTWARE;
        }
        spec.commandLine().getOut().println(Terminal.harmless(TextReport.of(report)));
        write(html, HtmlReport.of(report));
        write(svg, Charts.ladder(report));
        write(json, JsonReport.of(report));
        return report.climbs().stream().allMatch(climb -> climb.difference() == null) ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private void checkOptions() throws IOException {
        if (!(seconds > 0 && seconds <= 60)) {
            throw new UsageException("--seconds must be above 0 and at most 60.");
        }
        Set<Path> reports = new HashSet<>();
        for (Path file : Arrays.asList(html, svg, json)) {
            if (file == null) {
                continue;
            }
            boolean exists = Files.exists(file);
            Path directory = file.toAbsolutePath().resolveSibling("");
            if (Files.isDirectory(file)
                    || !Files.isDirectory(directory)
                    || !Files.isWritable(exists ? file : directory)) {
                throw new UsageException("Cannot write " + file + ": it must be a file in a writable directory.");
            }
            if (!reports.add(file.toAbsolutePath().normalize())) {
                throw new UsageException(file + " is named for two reports. Give each a file of its own.");
            }
            for (Path input : ownJob.files()) {
                if (exists && Files.isSameFile(file, input)) {
                    throw new UsageException(file + " is the input. Write the report to another file.");
                }
            }
        }
    }

    private Report measure(@Nullable Path data) throws IOException {
        Path home = Path.of(System.getProperty("pyferry.home", "")).toAbsolutePath();
        // The pools come first, since they explain best what is wrong with an interpreter.
        try (Pools pools = Pools.start(PythonPool.builder().python(python).path(home.resolve("benchmarks/python")));
                Lab lab = new Lab(home, python);
                Spark peer = spark(lab, home);
                BufferAllocator memory = new RootAllocator()) {
            Ladder ladder = new Ladder(pools, peer, seconds, this::say);
            if (data == null) {
                SampleJobs.climb(ladder, pools, lab, memory);
            } else {
                ownJob.climb(data, ladder, pools.socket(), lab, memory, this::say);
            }
            return ladder.report(Machine.describe(lab.versions()));
        }
    }

    private @Nullable Spark spark(Lab lab, Path home) throws IOException {
        if (spark != null && !spark) {
            return null;
        }
        if (Boolean.parseBoolean(lab.runScript("is_installed.py", "pyspark"))) {
            return new Spark(lab, python, home, this::say);
        }
        if (spark == null) {
            say("PySpark is not installed, so its rung is left out. --spark installs it.");
            return null;
        }
        return new Spark(lab, lab.installWithLibraries("pyspark"), home, this::say);
    }

    private void write(@Nullable Path file, String text) throws IOException {
        if (file != null) {
            Files.writeString(file, text);
            say("Wrote " + file + ".");
        }
    }

    private void say(String message) {
        spec.commandLine().getErr().println(Terminal.harmless(message));
    }
}
