package dev.pyferry.cli;

import dev.pyferry.PythonPool;
import dev.pyferry.Udf;
import dev.pyferry.cli.files.Format;
import dev.pyferry.cli.files.Input;
import dev.pyferry.cli.files.ReadOptions;
import dev.pyferry.cli.files.Rows;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code pyferry run}: streams a file through a function, into another file or onto the screen. */
@Command(
        name = "run",
        description = "Runs a Python function over the rows, batches or groups of a data file.",
        abbreviateSynopsis = true,
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class RunCommand implements Callable<Integer> {
    @Parameters(
            index = "1",
            paramLabel = "INPUT",
            description = "A .csv, .tsv, .json, .jsonl, .parquet or .arrow file, or a pattern such as 'logs/*.csv.gz'.")
    Path inputFile;

    @Mixin
    OutputOptions output;

    @Mixin
    FunctionOptions functionOptions;

    @Mixin
    ShapeOptions shapeOptions;

    @Mixin
    PoolOptions poolOptions;

    @Mixin
    ReadOptions readOptions;

    @ParentCommand
    Main main;

    @Override
    public Integer call() throws IOException {
        Format format = output.check();
        try (Progress progress = new Progress(main.terminal);
                PythonPool pool = poolOptions.start()) {
            // The function is loaded first, so that a mistake in it shows before a long file has been read.
            run(pool, functionOptions.load(pool), format, progress);
            poolOptions.showCounters(pool);
        }
        return ExitCode.OK;
    }

    private void run(PythonPool pool, Udf udf, Format format, Progress progress) throws IOException {
        try (BufferAllocator allocator = new RootAllocator();
                BufferAllocator library = allocator.newChildAllocator("library", 0, Long.MAX_VALUE);
                Input input = open(inputFile, allocator);
                Input second = shapeOptions.second == null ? null : open(shapeOptions.second, allocator)) {
            readOptions.requireUse(second == null ? List.of(input) : List.of(input, second));
            Job job = new Job(pool, udf, functionOptions, shapeOptions, input);
            if (ShapeOptions.isGrouped(job.shape)) {
                // Groups are gathered in memory. An error that names --sorted is better than being killed.
                // The files' readers stay outside the limit, because they cannot give that error.
                library.setLimit(Runtime.getRuntime().maxMemory());
            }
            // The result closes its inputs too, unless the function is refused first.
            try (Rows rows = job.read(format, library);
                    Rows others = second == null ? null : job.readWhole(second);
                    ArrowReader result = rows.finish(job.start(rows, others), allocator, progress::advance)) {
                output.deliver(result, allocator, progress);
            }
        }
    }

    private Input open(Path file, BufferAllocator allocator) throws IOException {
        return new Input(file, readOptions, allocator, main.terminal::say);
    }
}
