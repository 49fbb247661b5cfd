package dev.pyferry.cli;

import dev.pyferry.cli.files.Format;
import dev.pyferry.cli.files.Output;
import dev.pyferry.cli.files.UsageException;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options that send a command's rows into a file or onto the screen. picocli mixes them into the command. */
final class OutputOptions {
    @Option(
            names = {"-o", "--output"},
            paramLabel = "OUT",
            description = "The .csv, .tsv, .jsonl, .parquet or .arrow file to write. Default: print the first rows.")
    @Nullable
    Path file;

    @Option(names = "--keep-formulas", description = "Write CSV text such as =A1 with no apostrophe in front.")
    boolean keepFormulas;

    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    CommandSpec command;

    /**
     * Returns the output's format, or fails before any work is done if the file cannot be written. The screen counts as
     * CSV, since it shows values as text.
     */
    Format check() {
        Format format = file == null ? Format.CSV : new Output(file).format();
        if (keepFormulas && (file == null || !format.isDelimited())) {
            throw new UsageException("--keep-formulas is for -o with a .csv or .tsv file.");
        }
        return format;
    }

    void deliver(ArrowReader rows, BufferAllocator allocator, Progress progress) throws IOException {
        if (file == null) {
            String table = Preview.of(rows);
            progress.close();
            PrintWriter out = command.commandLine().getOut();
            out.println(table);
            if (out.checkError()) {
                throw new IOException("Cannot write to standard output.");
            }
        } else {
            new Output(file).write(rows, keepFormulas, allocator, Main.terminal(command)::say);
            progress.finish("written to " + file);
        }
    }
}
