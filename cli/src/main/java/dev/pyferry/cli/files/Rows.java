package dev.pyferry.cli.files;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.function.UnaryOperator;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * A file's rows. A text file's column can be here twice: as it was spelled, for the output, and as a
 * typed copy for the function. That is how {@code 1.10} is a number to one and stays {@code 1.10} in
 * the other.
 *
 * @param reader the batches; the caller closes it, or these rows, before the {@link Input}
 * @param arguments the columns of the reader to pass to the function
 * @param copies the columns of the reader to leave out of the output
 */
public record Rows(ArrowReader reader, List<String> arguments, List<String> copies) implements AutoCloseable {
    @Override
    public void close() throws IOException {
        reader.close();
    }

    /**
     * Returns the same rows with some columns renamed. Memory for anything that is made from them is charged to the
     * given allocator.
     */
    public Rows under(BufferAllocator allocator, Map<String, String> renames) throws IOException {
        UnaryOperator<String> rename = name -> renames.getOrDefault(name, name);
        List<Field> fields = Fields.of(reader).stream()
                .map(field -> Fields.renamed(field, rename.apply(field.getName())))
                .toList();
        return new Rows(
                new Batches(allocator, reader, fields),
                arguments.stream().map(rename).toList(),
                copies);
    }

    /** Takes the copies out of the function's result, and tells the observer the size of each batch. */
    public ArrowReader finish(ArrowReader result, BufferAllocator allocator, IntConsumer observer) throws IOException {
        List<Field> kept = Fields.of(result).stream()
                .filter(field -> !copies.contains(field.getName()))
                .toList();
        return new Batches(allocator, result, kept) {
            @Override
            void load(List<FieldVector> columns, int rows) throws IOException {
                super.load(
                        columns.stream()
                                .filter(column -> !copies.contains(column.getName()))
                                .toList(),
                        rows);
                observer.accept(rows);
            }
        };
    }
}
