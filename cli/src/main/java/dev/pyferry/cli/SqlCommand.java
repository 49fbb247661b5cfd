package dev.pyferry.cli;

import dev.pyferry.PythonPool;
import dev.pyferry.cli.files.FileException;
import dev.pyferry.cli.files.QuerySession;
import dev.pyferry.cli.files.ReadOptions;
import dev.pyferry.cli.files.Rows;
import dev.pyferry.cli.files.UsageException;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code pyferry sql}: runs a query that calls Python functions, over data files. */
@Command(
        name = "sql",
        description = "Runs a DuckDB query that calls Python functions, over data files.",
        abbreviateSynopsis = true,
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class SqlCommand implements Callable<Integer> {
    @Parameters(paramLabel = "QUERY", description = "One query, such as \"SELECT f(x) FROM 'in.csv'\".")
    String query;

    @Mixin
    SqlFunctions functions;

    @Option(
            names = "--table",
            paramLabel = "NAME=FILE",
            description =
                    "A .csv, .tsv, .json, .jsonl, .parquet or .arrow file, or a pattern, as a table. May be repeated.")
    List<String> tables = new ArrayList<>();

    @Mixin
    OutputOptions output;

    @Mixin
    PoolOptions poolOptions;

    @Mixin
    ReadOptions readOptions;

    @ParentCommand
    Main main;

    @Override
    public Integer call() throws IOException, SQLException {
        output.check();
        try (Progress progress = new Progress(main.terminal);
                PythonPool pool = poolOptions.start();
                BufferAllocator allocator = new RootAllocator();
                QuerySession session = new QuerySession(readOptions, allocator, main.terminal::say)) {
            // The functions come first, so that a mistake in one shows before a long file has been read.
            functions.register(pool, session.functions());
            for (String table : tables) {
                String[] parts = table.split("=", 2);
                if (parts.length < 2 || parts[0].isBlank()) {
                    throw new UsageException("--table needs a name and a file, as in --table sales=" + table + ".");
                }
                session.addTable(parts[0], Path.of(parts[1]));
            }
            try (Rows rows = run(session);
                    ArrowReader result = rows.finish(rows.reader(), allocator, progress::advance)) {
                output.deliver(result, allocator, progress);
            }
            poolOptions.showCounters(pool);
        }
        return ExitCode.OK;
    }

    private Rows run(QuerySession session) throws IOException {
        try {
            return session.run(query);
        } catch (FileException failure) {
            throw functions.explain(String.valueOf(failure.getMessage())).orElseThrow(() -> failure);
        }
    }
}
