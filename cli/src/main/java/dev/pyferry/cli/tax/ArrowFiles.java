package dev.pyferry.cli.tax;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;

/** Hands rows to the scripts, as files. */
final class ArrowFiles {
    private ArrowFiles() {}

    /** Writes whole batches of the columns until it has enough rows or there are no more. Returns how many. */
    static long write(ArrowReader reader, List<String> columns, long enough, Path file) throws IOException {
        VectorSchemaRoot batch = reader.getVectorSchemaRoot();
        // This root is only a view. The reader still owns the vectors, and closes them.
        VectorSchemaRoot chosen =
                new VectorSchemaRoot(columns.stream().map(batch::getVector).toList());
        long rows = 0;
        try (ArrowStreamWriter writer = new ArrowStreamWriter(chosen, null, Files.newOutputStream(file))) {
            while (rows < enough && reader.loadNextBatch()) {
                chosen.setRowCount(batch.getRowCount());
                writer.writeBatch();
                rows += batch.getRowCount();
            }
        }
        return rows;
    }
}
