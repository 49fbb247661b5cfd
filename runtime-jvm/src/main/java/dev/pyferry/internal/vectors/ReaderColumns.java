package dev.pyferry.internal.vectors;

import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.Type;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** Some columns of a reader, a batch at a time, for code that knows no vectors. It owns the reader. */
public final class ReaderColumns implements AutoCloseable {
    private final ArrowReader reader;
    private final Inputs inputs;

    public ReaderColumns(ArrowReader reader) {
        this.reader = reader;
        inputs = Readers.inputs(reader);
    }

    public List<String> names() {
        return inputs.names();
    }

    /** Adds a column to those that {@link #next} gives. */
    public Type select(String name) {
        return inputs.addAll(List.of(name)).get(0);
    }

    /** The selected columns, which are valid until the next call, or null at the end. */
    public @Nullable List<Column> next() throws IOException {
        return inputs.pull(reader);
    }

    @Override
    public void close() throws IOException {
        inputs.release();
        reader.close();
    }
}
