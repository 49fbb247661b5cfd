package dev.pyferry.cli.files;

import dev.pyferry.duckdb.ArrowView;
import dev.pyferry.duckdb.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;

/** DuckDB's COPY statement, guarded against the types and names that it would change. */
final class Copy {
    private Copy() {}

    /** The select list names the reader's columns by {@link DuckDb#column}, with the types of the fields. */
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

    /** For a format whose header DuckDB writes. */
    static void requireNames(List<Field> columns) throws IOException {
        refuse(ArrowView.refusal(columns));
    }

    private static void refuse(Optional<String> refusal) throws IOException {
        if (refusal.isPresent()) {
            throw new IOException(refusal.get() + ". Change it, or write an .arrow file.");
        }
    }
}
