package dev.pyferry.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs a job with {@code ./pyferry run}: a new JVM and pool each time, from an Arrow file to a Parquet file. */
final class CommandRunner implements Runner {
    private final Path output;
    private final ProcessBuilder command;

    CommandRunner(Request request) {
        Job job = request.job();
        output = Path.of(request.input()).resolveSibling("run.parquet");
        List<String> words = new ArrayList<>(List.of(
                Pools.functions().resolve("../../pyferry").normalize().toString(),
                "run",
                Pools.functions().resolve(job.function().replace(":", ".py:")).toString(),
                request.input(),
                "--returns=" + job.returns(),
                "--python=" + Pools.python(),
                "--workers=" + Pools.WORKERS,
                "-o=" + output));
        words.add(
                switch (job.shape()) {
                    case SCALAR -> "--args=*";
                    case GROUPED_MAP -> "--group-by=" + job.names().get(0);
                    default -> throw new BenchException("no command is written for the shape " + job.shape());
                });
        command = new ProcessBuilder(words);
    }

    @Override
    public void run() throws IOException {
        Lab.run(command);
    }

    @Override
    public Path write(Path file) throws IOException {
        run();
        return output;
    }
}
