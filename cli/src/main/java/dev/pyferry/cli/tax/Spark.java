package dev.pyferry.cli.tax;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.pyferry.benchmarks.BenchException;
import dev.pyferry.benchmarks.Input;
import dev.pyferry.benchmarks.Lab;
import dev.pyferry.benchmarks.Side;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** Real PySpark, in a process of its own that serves every job. It reports a rate, but no steps. */
final class Spark implements AutoCloseable {
    private static final int ROUNDS = 3;

    private final Lab lab;
    private final ProcessBuilder command;
    private final Consumer<String> notes;
    private @Nullable Side side;
    private int jobs;

    Spark(Lab lab, Path python, Path home, Consumer<String> notes) {
        this.lab = lab;
        this.notes = notes;
        command = lab.command(python, lab.script("spark_rung.py"));
        addToPath(home.resolve("worker-python/src").toString()); // For a function's "import pyferry".
        addToPath(System.getenv().getOrDefault("PYTHONPATH", ""));
    }

    /**
     * Measures the job on Spark. If Spark cannot run it, a note says why and the result is empty.
     *
     * @param like a rung of pyferry's, which tells the type of the results
     * @param pace that rung's reading, which tells how many rows make a short Spark job
     */
    Optional<Reading> measure(Job job, Rung like, Reading pace, Answers answers) throws IOException {
        int rows = (int) Math.max(1, Math.min(Trial.MOST_ROWS / 2.0, pace.rowsPerSecond() / 2));
        Path input = lab.file("spark-input-" + jobs++ + ".arrows"); // Spark caches a file by its name.
        Path example = lab.file("spark-example.arrows");
        try (ArrowReader all = job.input().head(rows);
                ArrowReader one = like.apply(job.input(), 1)) {
            ArrowFiles.write(all, List.of(job.input().columns()), rows, input);
            ArrowFiles.write(one, List.of("result"), 1, example);
        }
        List<Object> request = List.of(
                input.toString(), importable(job.simplestFunction()), example.toString(), job.rowFunction() == null);
        try {
            return Optional.of(run(request, rows, answers));
        } catch (BenchException failure) {
            notes.accept("PySpark is left out of " + job.name() + ", since " + failure.getMessage());
            close();
            return Optional.empty();
        }
    }

    private Reading run(List<Object> request, int rows, Answers answers) throws IOException {
        notes.accept("Measuring PySpark");
        if (side == null) {
            side = lab.start(command);
        }
        String setting = side.ask("load", new ObjectMapper().writeValueAsString(request));
        notes.accept(side.greeting() + ": " + setting);
        String name = "PySpark, " + setting.substring(0, setting.indexOf(','));
        Path file = lab.file("spark-results.arrows");
        side.ask("write", file); // This also warms Spark up.
        try (Input results = new Input(file);
                ArrowReader reader = results.head(results.rows())) {
            answers.check(name, reader, rows);
        }
        Label label = new Label(Technique.SPARK, name);
        List<Reading> rounds = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            rounds.add(new Reading(label, 1e9 / side.measure(0), null, null, Map.of()));
        }
        Reading median = Reading.median(rounds);
        if (median.nanos() <= 0) {
            throw new BenchException("its bare scan took longer than its job. The machine is too busy.");
        }
        return median;
    }

    /** Spark's workers import a function by the name of its module. */
    private String importable(String function) {
        int suffix = function.lastIndexOf(".py:");
        if (suffix < 0) {
            return function;
        }
        Path module = Path.of(function.substring(0, suffix)).toAbsolutePath();
        addToPath(String.valueOf(module.getParent()));
        return module.getFileName() + function.substring(suffix + ".py".length());
    }

    private void addToPath(String directories) {
        if (!directories.isEmpty()) {
            command.environment().merge("PYTHONPATH", directories, (old, more) -> more + File.pathSeparator + old);
        }
    }

    @Override
    public void close() throws IOException {
        Side running = side;
        side = null;
        if (running != null) {
            running.close();
        }
    }
}
