package dev.pyferry.benchmarks;

import dev.pyferry.PythonPool;
import dev.pyferry.Udf;
import dev.pyferry.duckdb.ArrowView;
import dev.pyferry.duckdb.PythonSql;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * Runs a job on a table in DuckDB's memory. A query calls a scalar function by name. A function of another shape reads
 * one query's result, and a second query reads its own.
 */
final class SqlRunner implements Runner {
    private final BufferAllocator allocator = new RootAllocator();
    private final Connection connection;
    private final PythonSql sql;
    private final PythonPool pool;
    private final Job job;
    private final Udf function;

    SqlRunner(PythonPool pool, Request request) throws IOException, SQLException {
        this.pool = pool;
        job = request.job();
        function = ArrowRunner.udf(pool, job);
        connection = DriverManager.getConnection("jdbc:duckdb:");
        sql = new PythonSql(connection, allocator);
        sql.execute("SET threads = " + Pools.WORKERS);
        try (Input input =
                new Input(Path.of(request.input()), allocator.newChildAllocator("input", 0, Long.MAX_VALUE))) {
            execute("CREATE TABLE input AS FROM results", input.head(input.rows()));
        }
        if (isScalar()) {
            sql.register(
                    "f", function, job.columns().stream().map(SqlRunner::type).toArray(String[]::new));
        }
    }

    @Override
    public void run() throws IOException, SQLException {
        query("SELECT count(COLUMNS(*)) FROM (", ")");
    }

    @Override
    public Path write(Path file) throws IOException, SQLException {
        String parquet = file + ".sql.parquet";
        query("COPY (", ") TO '" + parquet.replace("'", "''") + "'");
        return Path.of(parquet);
    }

    /** Runs the statement that has the job's results between two pieces of text. */
    private void query(String before, String after) throws IOException, SQLException {
        if (isScalar()) {
            String filter = job.shape() == Job.Shape.FILTERED ? " WHERE #1 % 100 = 0" : "";
            sql.execute(before + "SELECT f(" + String.join(", ", job.names()) + ") FROM input" + filter + after);
        } else {
            execute(
                    before + "FROM results" + after,
                    ArrowRunner.call(pool, function, job, () -> sql.query("FROM input")));
        }
    }

    @SuppressWarnings("try") // The statement uses the view, by its name.
    private void execute(String statement, ArrowReader results) throws IOException, SQLException {
        try (ArrowView view = sql.view("results", results)) {
            sql.execute(statement);
        }
    }

    private boolean isScalar() {
        return job.shape() == Job.Shape.SCALAR || job.shape() == Job.Shape.FILTERED;
    }

    /** The hints of a vectorised function name no types. The other kinds of column are named after theirs. */
    private static String type(String kind) {
        return switch (kind) {
            case "phrase", "document" -> "string";
            case "decimal" -> "decimal(18,4)";
            default -> kind.replace("sparse_", "");
        };
    }

    @Override
    public void close() throws SQLException {
        try (allocator) {
            connection.close();
        }
    }
}
