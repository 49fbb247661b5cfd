package dev.pyferry.cli.files;

import dev.pyferry.duckdb.ArrowView;
import dev.pyferry.duckdb.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;

/** Writes a file with DuckDB's COPY statement, after refusing the types and names that DuckDB would change. */
final class Copy {
    private Copy() {}

    /**
     * Writes the rows to the file. In {@code select}, a column is named by {@link DuckDb#column} and has the type of
     * its field.
     */
    static void run(DuckDb database, ArrowReader rows, List<Field> fields, String select, Path file, String options)
            throws IOException {
        for (Field column : fields) {
            refuse(ArrowView.refusal(column));
        }
        database.consume(
                rows,
                fields,
                "COPY (SELECT " + select + " FROM batches) TO " + Sql.literal(file) + " (" + options + ")");
    }

    /** Refuses column names that DuckDB would change. Only formats in which DuckDB writes the names need this. */
    static void requireNames(List<Field> columns) throws IOException {
        refuse(ArrowView.refusal(columns));
    }

    private static void refuse(Optional<String> refusal) throws IOException {
        if (refusal.isPresent()) {
            throw new IOException(refusal.get() + ". Change it, or write an .arrow file.");
        }
    }
}
