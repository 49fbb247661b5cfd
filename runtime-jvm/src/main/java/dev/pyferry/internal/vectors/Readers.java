package dev.pyferry.internal.vectors;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Reads a reader's schema, which is the only I/O before its first batch is asked for. */
final class Readers {
    private Readers() {}

    static VectorSchemaRoot root(ArrowReader reader) {
        try {
            return reader.getVectorSchemaRoot();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Inputs inputs(ArrowReader reader) {
        return new Inputs(root(reader), reader);
    }
}
