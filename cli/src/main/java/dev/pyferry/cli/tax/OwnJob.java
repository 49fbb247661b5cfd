package dev.pyferry.cli.tax;

import dev.pyferry.PythonPool;
import dev.pyferry.Shape;
import dev.pyferry.Udf;
import dev.pyferry.benchmarks.Input;
import dev.pyferry.benchmarks.Lab;
import dev.pyferry.cli.files.Format;
import dev.pyferry.cli.files.ReadOptions;
import dev.pyferry.cli.files.Request;
import dev.pyferry.cli.files.Rows;
import dev.pyferry.cli.files.UsageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options that name the user's own function and data. picocli mixes them into the command. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class OwnJob {
    @Option(
            names = "--udf",
            paramLabel = "FILE.py:NAME",
            description = "Measure this function on INPUT. Give it twice for a row form and a vectorised form.")
    List<String> functions = new ArrayList<>();

    @Parameters(
            arity = "0..1",
            paramLabel = "INPUT",
            description = "A .csv, .tsv, .json, .jsonl, .parquet or .arrow file.")
    @Nullable
    Path file;

    @Option(
            names = "--args",
            split = ",",
            paramLabel = "COL",
            description = "The columns to pass. Default: those named like the function's parameters.")
    @Nullable
    List<String> arguments;

    @Option(names = "--returns", paramLabel = "TYPE", description = "The result's type. Default: from the hints.")
    @Nullable
    String returns;

    @Mixin
    ReadOptions readOptions;

    /** The data, or null if the user has given no job. */
    @Nullable
    Path data() {
        boolean wanted = !functions.isEmpty() || file != null || arguments != null || returns != null;
        if (wanted && (functions.isEmpty() || file == null)) {
            throw new UsageException("A job of your own needs a function and its data: --udf FILE.py:NAME INPUT."
                    + " Put INPUT before a --html that has no file name.");
        }
        if (!wanted) {
            readOptions.requireUse(List.of());
        }
        return file;
    }

    /** The user's files, which a report must not replace. */
    List<Path> files() {
        return Stream.concat(
                        Stream.ofNullable(file),
                        functions.stream().map(function -> Path.of(function.replaceFirst(":[^:]*$", ""))))
                .filter(Files::exists)
                .toList();
    }

    void climb(Path data, Ladder ladder, PythonPool pool, Lab lab, BufferAllocator memory, Consumer<String> notes)
            throws IOException {
        Udf first = load(pool, functions.get(0));
        Path sample = lab.file("sample.arrows");
        lab.runScript("fill_batch.py", firstRows(data, first, lab, memory, notes), sample);
        try (Input input = new Input(sample)) {
            List<String> rowForms = new ArrayList<>();
            List<String> batchForms = new ArrayList<>();
            for (String function : functions) {
                (load(pool, function).signature().takesBatches() ? batchForms : rowForms).add(function);
            }
            if (rowForms.size() > 1 || batchForms.size() > 1) {
                throw new UsageException("--udf takes at most one row function and one vectorised form of it.");
            }
            Job job = new Job(
                    functions.get(0),
                    "your function, on " + String.join(", ", input.columns()) + " of " + data.getFileName(),
                    input,
                    rowForms.isEmpty() ? null : rowForms.get(0),
                    batchForms.isEmpty() ? null : batchForms.get(0),
                    "vectorised",
                    returns,
                    List.of());
            ladder.climb(job, true, List.of());
            ladder.sweep(job);
        }
    }

    private Udf load(PythonPool pool, String function) {
        Udf udf = Pools.load(pool, function, returns);
        if (udf.signature().shape() != Shape.SCALAR) {
            throw new UsageException(function + " is not a scalar function, which gives one value for each row.");
        }
        return udf;
    }

    private Path firstRows(Path data, Udf udf, Lab lab, BufferAllocator memory, Consumer<String> notes)
            throws IOException {
        List<String> columns = arguments == null ? udf.signature().required() : arguments;
        if (columns.isEmpty()) {
            throw new UsageException(udf + " names no column. Pass some with --args.");
        }
        List<ArrowType> hints = IntStream.range(0, columns.size())
                .mapToObj(
                        index -> udf.signature().type(index).map(Field::getType).orElse(ArrowType.Null.INSTANCE))
                .toList();
        Path copy = lab.file("first-rows.arrows");
        try (var source = new dev.pyferry.cli.files.Input(data, readOptions, memory, notes)) {
            readOptions.requireUse(List.of(source));
            List<String> exact = columns.stream()
                    .map(name -> source.column(name, "Name the columns with --args."))
                    .toList();
            try (Rows rows = source.read(new Request(
                    exact, hints, List.of(), List.of(), false, List.of(), Format.ARROW, Request.BATCH_ROWS))) {
                if (ArrowFiles.write(rows.reader(), rows.arguments(), Request.BATCH_ROWS, copy) == 0) {
                    throw new UsageException(data + " has no rows to measure with.");
                }
            }
        }
        return copy;
    }
}
