package dev.pyferry.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.cli.Processes.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The launcher of a fresh copy of the sources, called through a link from another directory. */
@Tag("tooling")
class LauncherTest {
    private static final Set<String> NOT_SOURCES = Set.of(".git", ".pyferry", ".venv", ".mypy_cache", "target");

    @TempDir
    static Path directory;

    private static Outcome first;

    @BeforeAll
    static void useForTheFirstTime() throws Exception {
        Path checkout = directory.resolve("a checkout");
        copy(Processes.ROOT, checkout);
        Files.createSymbolicLink(directory.resolve("link"), Path.of("a checkout/pyferry"));
        first = example("celsius");
    }

    @Test
    void buildsOnFirstUseAndRunsTheExample() {
        assertThat(first.status()).as(first.err()).isZero();
        assertThat(first.err()).contains("Building");
        assertThat(first.out()).startsWith("station").containsPattern("-4.0 +31 +0.05 +-20.0\n");
    }

    @Test
    void buildsOnlyOnce() throws Exception {
        Outcome second = example("wind_chill");
        assertThat(second.err()).isEmpty();
        assertThat(second.out()).containsPattern("-4.0 +31 +0.05 +-31.6\n");
    }

    @Test
    void passesOnTheExitStatus() throws Exception {
        assertThat(example("absent").status()).isEqualTo(2);
    }

    @Test
    void aSignalLeavesTheOutputAsItWasAndNoWorker() throws Exception {
        Files.writeString(directory.resolve("stuck.py"), """
                import time
                def stuck(day: str) -> str:
                    print("started", flush=True)
                    time.sleep(300)
                """);
        Path output = Files.writeString(directory.resolve("out.csv"), "before");
        Process run = start("stuck.py:stuck", "-o", "out.csv");
        try {
            assertThat(run.errorReader().readLine()).contains("started");
            List<ProcessHandle> workers = run.descendants().toList();
            assertThat(workers).isNotEmpty();
            run.toHandle().destroy();
            assertThat(run.waitFor()).isEqualTo(143);
            for (ProcessHandle worker : workers) {
                worker.onExit().get(30, TimeUnit.SECONDS);
            }
        } finally {
            run.destroyForcibly();
        }
        assertThat(output).hasContent("before");
        assertThat(directory).isDirectoryNotContaining("glob:**/.pyferry-*");
    }

    /** A limit on the size of files stands in for a full disk. */
    @ParameterizedTest
    @CsvSource({"run, csv", "run, jsonl", "run, parquet", "run, arrow", "sql, csv", "sql, arrows"})
    void aFullDiskLeavesTheOutputAsItWas(String command, String extension) throws Exception {
        Files.writeString(directory.resolve("noise.py"), """
                import os
                def noise(day: str) -> str:
                    return os.urandom(1_000_000).hex()
                """);
        String input = "a checkout/examples/weather.csv";
        Path output = Files.writeString(directory.resolve("résultat 1." + extension), "before");
        List<String> line = new ArrayList<>(List.of("bash", "-c", "ulimit -f 8000 && exec \"$@\"", "bash", "./link"));
        line.addAll(
                command.equals("run")
                        ? List.of("run", "noise.py:noise", input)
                        : List.of(
                                "sql",
                                "--udfs",
                                "noise.py",
                                "SELECT noise(site) FROM '" + input + "'",
                                "--text",
                                "station"));
        line.addAll(List.of("--workers", "1", "-o", output.getFileName().toString()));
        assertThat(Processes.await(launch(line)))
                .isEqualTo(new Outcome(1, "", "Cannot write " + output.getFileName() + ": File too large\n"));
        assertThat(output).hasContent("before");
        assertThat(directory).isDirectoryNotContaining("glob:**/.pyferry-*");
    }

    private static Outcome example(String name) throws Exception {
        return Processes.await(start("a checkout/examples/weather.py:" + name));
    }

    private static Process start(String function, String... options) throws IOException {
        List<String> command = new ArrayList<>(List.of("./link", "run", function, "a checkout/examples/weather.csv"));
        command.addAll(List.of(options));
        return launch(command);
    }

    private static Process launch(List<String> command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
        builder.environment()
                .put(
                        "VIRTUAL_ENV",
                        Path.of(Processes.PYTHON).getParent().getParent().toString());
        return builder.start();
    }

    private static void copy(Path from, Path to) throws IOException {
        Files.copy(from, to, StandardCopyOption.COPY_ATTRIBUTES);
        if (Files.isDirectory(from)) {
            try (Stream<Path> children = Files.list(from)) {
                for (Path child : children.toList()) {
                    String name = child.getFileName().toString();
                    if (!NOT_SOURCES.contains(name)) {
                        copy(child, to.resolve(name));
                    }
                }
            }
        }
    }
}
