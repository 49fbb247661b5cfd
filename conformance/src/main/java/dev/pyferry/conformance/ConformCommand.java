package dev.pyferry.conformance;

import dev.pyferry.internal.system.Platform;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The command {@code pyferry conform}, which runs the cases against a worker and prints a verdict for each. */
@Command(name = "conform", description = "Test a worker, in any language, against the protocol.", sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class ConformCommand implements Callable<Integer> {
    @Option(
            names = "--worker",
            paramLabel = "COMMAND",
            description = "A shell command that starts the worker. Default: pyferry's own worker.")
    private @Nullable String worker;

    @Option(
            names = "--python",
            paramLabel = "PATH",
            defaultValue = "${sys:pyferry.python:-python3}",
            description = "The interpreter of pyferry's own worker.")
    private String python;

    @Option(
            names = "--filter",
            paramLabel = "TEXT",
            split = ",",
            description = "Run only the cases whose names contain one of these.")
    private List<String> filters = new ArrayList<>();

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            defaultValue = "20",
            description = "The time limit of each case. Default: ${DEFAULT-VALUE}.")
    private int timeout;

    @Option(
            names = "--start-timeout",
            paramLabel = "SECONDS",
            defaultValue = "60",
            description = "The time that the worker has to say HELLO. Default: ${DEFAULT-VALUE}.")
    private int startTimeout;

    @Option(names = "--junit", paramLabel = "FILE", description = "Also write the results here, as JUnit XML.")
    private @Nullable Path junit;

    @Option(
            names = "--cases",
            paramLabel = "DIRECTORY",
            defaultValue = "${sys:pyferry.home:-.}/protocol/cases",
            description = "Where the cases are. Default: protocol/cases.")
    private Path directory;

    @Spec
    private CommandSpec spec;

    /** The test of the suite's coverage replaces this, to learn which frames the cases exchange. */
    Host.Observer observer = (sender, frame) -> {};

    @Override
    public Integer call() {
        require(timeout > 0 && startTimeout > 0, "A time limit must be at least 1 second.");
        require(Files.isDirectory(directory), "--cases needs a directory: " + directory);
        require(
                junit == null
                        || (!Files.isDirectory(junit)
                                && Files.isDirectory(junit.toAbsolutePath().resolveSibling(""))),
                "--junit needs a file in a directory that exists: " + junit);
        try {
            List<Case> all = Case.readAll(directory);
            require(!all.isEmpty(), "There are no cases in " + directory + ".");
            for (String filter : filters) {
                require(
                        all.stream().anyMatch(test -> test.name().contains(filter)),
                        "No case has '" + filter + "' in its name.");
            }
            List<Verdict> verdicts = run(all.stream()
                    .filter(test -> filters.isEmpty() || filters.stream().anyMatch(test.name()::contains))
                    .toList());
            long failed = verdicts.stream().filter(Verdict::failed).count();
            long skipped = verdicts.stream().filter(Verdict::skipped).count();
            say("\n" + (verdicts.size() - failed - skipped) + " passed, " + failed + " failed, " + skipped
                    + " skipped");
            if (junit != null) {
                JunitReport.write(verdicts, junit);
            }
            return failed == 0 ? 0 : 1;
        } catch (IOException e) {
            throw new ParameterException(spec.commandLine(), e.getMessage(), e);
        }
    }

    private List<Verdict> run(List<Case> cases) throws IOException {
        List<Verdict> verdicts = new ArrayList<>();
        try (Harness harness = new Harness(
                this::command,
                directory.toAbsolutePath().normalize(),
                Duration.ofSeconds(startTimeout),
                Duration.ofSeconds(timeout),
                observer)) {
            for (Case test : cases) {
                Verdict verdict = harness.run(test);
                verdicts.add(verdict);
                say(verdict.toString());
                if (!harness.hasStarted()) {
                    say("The worker did not get through HELLO, so no other case was run.");
                    break;
                }
            }
        }
        return verdicts;
    }

    private List<String> command(Path ours) {
        return worker == null ? List.of(python, ours.toString()) : Platform.shell(worker);
    }

    private void say(String text) {
        PrintWriter out = spec.commandLine().getOut();
        out.println(text);
        out.flush();
    }

    private void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new ParameterException(spec.commandLine(), otherwise);
        }
    }
}
