package dev.pyferry.internal.binding;

import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.run.CallMerger;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * How the values of one Java type go into a column and come out of one. The writer and reader never see a null.
 *
 * @param empty what a null is read as
 */
record Mapping(
        Type type,
        BiConsumer<ColumnBuilder, Object> writer,
        CallMerger.Reader reader,
        @Nullable Object empty) {
    Mapping(Type type, BiConsumer<ColumnBuilder, Object> writer, CallMerger.Reader reader) {
        this(type, writer, reader, null);
    }

    Mapping as(Type other) {
        return new Mapping(other, writer, reader, empty);
    }

    void write(ColumnBuilder out, @Nullable Object value) {
        if (value == null) {
            out.appendNull();
            return;
        }
        try {
            writer.accept(out, value);
        } catch (ClassCastException e) {
            throw new Unfit(value, "the other values in its place are of type " + type + ".");
        } catch (ArithmeticException e) {
            throw new Unfit(value, "that is out of the range of " + type + ".");
        }
    }

    @Nullable
    Object read(Column column, int row) {
        return column.isNull(row) ? empty : reader.read(column, row);
    }
}
