package dev.pyferry.internal.vectors;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.function.Supplier;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/** What happens to an input before its first batch is asked for: its schema is read, and the call may be refused. */
public final class Readers {
    private Readers() {}

    /**
     * Opens a call, and closes the inputs that came from {@code Records.of} if it is refused. Callers write those inline
     * and have nothing to close them with. Any other reader stays the caller's until a result owns it.
     */
    public static ArrowReader open(Supplier<ArrowReader> call, ArrowReader... inputs) {
        try {
            return call.get();
        } catch (RuntimeException | Error e) {
            Arrays.stream(inputs).filter(Readers::isOfRecords).forEach(input -> closeAfter(e, input));
            throw e;
        }
    }

    private static boolean isOfRecords(ArrowReader reader) {
        return reader instanceof ColumnReader
                || (reader instanceof Selection selection && isOfRecords(selection.input))
                || (reader instanceof ResultReader result
                        && result.inputs.stream().allMatch(Readers::isOfRecords));
    }

    /** Closes a resource without hiding the failure that is on its way to the caller. */
    public static void closeAfter(Throwable failure, AutoCloseable resource) {
        try {
            resource.close();
        } catch (Exception e) {
            failure.addSuppressed(e);
        }
    }

    public static VectorSchemaRoot root(ArrowReader reader) {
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
