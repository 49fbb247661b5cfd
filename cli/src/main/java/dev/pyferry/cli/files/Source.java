package dev.pyferry.cli.files;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The reader of one format. It reads its files as one table. */
interface Source {
    /** Checks the next file. A text file is UTF-8 by now, and the source may put a copy in its place. */
    void add(Path file, Format format) throws IOException;

    List<String> columns();

    /**
     * Returns SQL that can follow FROM to read the files where they lie. It is empty unless DuckDB reads them correctly
     * by itself.
     */
    default Optional<String> inPlace() throws IOException {
        return Optional.empty();
    }

    /**
     * Starts reading the rows. It is called once, after the last file is added, and the request has exact column names.
     */
    Rows read(Request request) throws IOException;

    static IOException unlikeFirst(Object columns, Object first) {
        return new IOException("it has " + columns + " where the first file has " + first + ".");
    }
}
