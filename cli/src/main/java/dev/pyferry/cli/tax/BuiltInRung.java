package dev.pyferry.cli.tax;

import dev.pyferry.benchmarks.Input;
import dev.pyferry.cli.files.DuckDb;
import dev.pyferry.cli.files.Request;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.vector.ipc.ArrowReader;

/** An SQL expression of the column {@code x}, on one thread of DuckDB, which holds the input in a table. */
record BuiltInRung(DuckDb database, String expression) implements Rung {
    /** Replaces the table, so a rung that was loaded into this database before can no longer be used. */
    static BuiltInRung load(DuckDb database, Input input, String expression) throws IOException {
        try (ArrowReader rows = input.head(input.rows())) {
            // This also sets the database to one thread.
            database.consume(
                    rows,
                    rows.getVectorSchemaRoot().getSchema().getFields(),
                    "CREATE OR REPLACE TABLE job AS SELECT * FROM batches AS given(x)");
        }
        return new BuiltInRung(database, expression);
    }

    @Override
    public Label label() {
        String query = "SELECT " + expression + " FROM job";
        return new Label(Technique.DUCKDB, "DuckDB built-in", new Label.Listing("SQL", query));
    }

    @Override
    public ArrowReader apply(Input input, int rows) throws IOException {
        // A filter on the row id is faster than LIMIT.
        return database.stream(
                "SELECT " + expression + " FROM job WHERE rowid < " + rows, List.of("result"), Request.BATCH_ROWS);
    }
}
