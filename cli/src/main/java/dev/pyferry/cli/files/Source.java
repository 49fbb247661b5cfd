package dev.pyferry.cli.files;

import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** The reader of one format. */
interface Source {
    List<String> columns();

    /** What a query can put after FROM to read the file where it lies, if DuckDB reads it rightly by itself. */
    default Optional<String> inPlace() throws IOException {
        return Optional.empty();
    }

    /** Called once, with exact column names. */
    Rows read(Request request) throws IOException;
}
