package dev.pyferry.duckdb;

import static java.util.stream.Collectors.joining;

import dev.pyferry.ConversionException;
import dev.pyferry.PythonException;
import dev.pyferry.Udf;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBWritableVector;

/** A Python function under one SQL signature. Each of DuckDB's chunks is one batch, and one trip to Python. */
record Overload(Udf udf, List<Field> arguments, List<ScalarType> parameters, ScalarType result) {
    private static final String IN_CHUNK = "\nRows are counted within one of DuckDB's chunks.";
    private static final int MOST_CHARACTERS = 80;

    void call(DuckDBDataChunkReader chunk, DuckDBWritableVector output, BufferAllocator allocator) {
        try (VectorSchemaRoot batch = batch(arguments, allocator)) {
            for (int index = 0; index < arguments.size(); index++) {
                Vectors.read(chunk.vector(index), batch.getVector(index), udf);
            }
            batch.setRowCount((int) chunk.rowCount());
            try (VectorSchemaRoot results = apply(batch)) {
                Vectors.write(results.getVector(0), output, udf);
            }
        }
    }

    /** A row's number in a chunk does not help to find it, so an error shows its arguments. */
    private VectorSchemaRoot apply(VectorSchemaRoot batch) {
        try {
            return udf.apply(batch, names(arguments));
        } catch (ConversionException e) {
            throw new ConversionException(e.getMessage() + IN_CHUNK);
        } catch (PythonException e) {
            if (e.row().isEmpty()) {
                throw e;
            }
            String message = String.valueOf(e.getMessage()).stripTrailing() + IN_CHUNK + " This one's arguments were "
                    + show(batch, (int) e.row().getAsLong()) + ".";
            throw new PythonException(
                    message,
                    e.function(),
                    -1,
                    e.pythonType(),
                    e.pythonMessage(),
                    e.traceback(),
                    e.baseClasses(),
                    e.attributes());
        }
    }

    private String show(VectorSchemaRoot batch, int row) {
        return IntStream.range(0, arguments.size())
                .mapToObj(index -> Vectors.text(batch.getVector(index), row))
                .map(text -> text.length() > MOST_CHARACTERS ? text.substring(0, MOST_CHARACTERS) + "..." : text)
                .collect(joining(", ", "(", ")"));
    }

    /** Without arguments it still has a column, because the library takes its allocator from the input's vectors. */
    private static VectorSchemaRoot batch(List<Field> arguments, BufferAllocator allocator) {
        return arguments.isEmpty()
                ? VectorSchemaRoot.of(new IntVector("unused", allocator))
                : VectorSchemaRoot.create(new Schema(arguments), allocator);
    }

    private static String[] names(List<Field> arguments) {
        return arguments.stream().map(Field::getName).toArray(String[]::new);
    }
}
