package dev.pyferry.internal.vectors;

import dev.pyferry.ConversionException;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Packing;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.memory.Bytes;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.ObjIntConsumer;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BaseLargeVariableWidthVector;
import org.apache.arrow.vector.BaseVariableWidthViewVector;
import org.apache.arrow.vector.DateMilliVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntervalDayVector;
import org.apache.arrow.vector.IntervalMonthDayNanoVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.LargeListViewVector;
import org.apache.arrow.vector.complex.ListViewVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;

/** Sees a caller's vector as a column: in place if its form is plain, else through a plain copy. */
final class VectorColumns {
    private static final long MILLIS_PER_DAY = 86_400_000;

    private VectorColumns() {}

    /** The column is valid until the vector changes. */
    static Column borrow(FieldVector vector, Type type, DictionaryProvider dictionaries) {
        int rows = vector.getValueCount();
        if (rows == 0) {
            return new ColumnBuilder(type, 0).build();
        }
        if (vector.getField().getDictionary() != null) {
            FieldVector values =
                    ArrowTypes.dictionary(vector.getField(), dictionaries).getVector();
            Column source = borrow(values, type, dictionaries);
            BaseIntVector indices = (BaseIntVector) vector;
            return rebuild(vector, type, (out, row) -> out.append(source, entry(indices.getValueAsLong(row), source)));
        }
        if (vector instanceof BaseVariableWidthViewVector views) {
            return rebuild(vector, type, (out, row) -> out.appendBytes(views.get(row)));
        }
        if (vector instanceof DateMilliVector dates) {
            return rebuild(vector, type, (out, row) -> out.appendLong(days(dates.get(row), type)));
        }
        if (vector instanceof IntervalDayVector intervals) {
            return rebuild(vector, type, (out, row) -> out.appendLong(micros(0, intervals.getObject(row), type)));
        }
        if (vector instanceof IntervalMonthDayNanoVector) {
            ArrowBuf data = vector.getDataBuffer();
            return rebuild(vector, type, (out, row) -> {
                Duration length = Duration.ofDays(IntervalMonthDayNanoVector.getDays(data, row))
                        .plusNanos(IntervalMonthDayNanoVector.getNanoseconds(data, row));
                out.appendLong(micros(IntervalMonthDayNanoVector.getMonths(data, row), length, type));
            });
        }
        List<Column> children = new ArrayList<>();
        for (FieldVector child : vector.getChildrenFromFields()) {
            children.add(borrow(child, type.children().get(children.size()), dictionaries));
        }
        if (vector instanceof ListViewVector || vector instanceof LargeListViewVector) {
            return listViews(vector, type, children.get(0));
        }
        if (type.kind() == Kind.MAP) {
            children.set(0, entries(children.get(0), type));
        }
        Kind.Layout layout = type.layout();
        Bytes offsets = layout.hasOffsets() ? view(vector.getOffsetBuffer()) : Bytes.EMPTY;
        if (vector instanceof BaseLargeVariableWidthVector || vector instanceof LargeListVector) {
            offsets = narrow(offsets, rows);
        }
        Bytes validity = layout == Kind.Layout.NONE ? null : view(vector.getValidityBuffer());
        return new Column(
                type, rows, validity, offsets, layout.hasData() ? view(vector.getDataBuffer()) : Bytes.EMPTY, children);
    }

    static Bytes view(ArrowBuf buffer) {
        return Bytes.at(buffer.memoryAddress(), buffer.capacity());
    }

    private static Column rebuild(FieldVector vector, Type type, ObjIntConsumer<ColumnBuilder> append) {
        ColumnBuilder out = new ColumnBuilder(type, vector.getValueCount());
        for (int row = 0; row < vector.getValueCount(); row++) {
            if (vector.isNull(row)) {
                out.appendNull();
            } else {
                append.accept(out, row);
            }
        }
        return out.build();
    }

    private static int entry(long index, Column dictionary) {
        if (index < 0 || index >= dictionary.length()) {
            throw new ConversionException("\"" + dictionary.type().name() + "\" holds the index " + index
                    + ", but its dictionary has " + dictionary.length() + " values.");
        }
        return (int) index;
    }

    /** An entry is never null, though code that fills a map's key and value vectors seldom marks it as set. */
    private static Column entries(Column entries, Type map) {
        if (entries.children().get(0).all().nulls() > 0) {
            throw new ConversionException("\"" + map.name() + "\" holds a null key, which a map cannot have.");
        }
        return new Column(entries.type(), entries.length(), null, Bytes.EMPTY, Bytes.EMPTY, entries.children());
    }

    private static Column listViews(FieldVector vector, Type type, Column items) {
        boolean large = vector instanceof LargeListViewVector;
        Bytes starts = view(vector.getOffsetBuffer());
        Bytes sizes = view(
                large ? ((LargeListViewVector) vector).getSizeBuffer() : ((ListViewVector) vector).getSizeBuffer());
        int width = large ? 8 : 4;
        return rebuild(vector, type, (out, row) -> {
            // An item's index is an int, so the low half of a large offset is all of it.
            int start = starts.getInt((long) row * width);
            for (int i = 0; i < sizes.getInt((long) row * width); i++) {
                out.child(0).append(items, start + i);
            }
            out.appendNested();
        });
    }

    private static Bytes narrow(Bytes large, int rows) {
        if (large.getLong(8L * rows) > Integer.MAX_VALUE) {
            throw Packing.tooLarge();
        }
        Bytes offsets = Bytes.allocate(4L * rows + 4);
        for (long row = 0; row <= rows; row++) {
            offsets.putInt(4 * row, (int) large.getLong(8 * row));
        }
        return offsets;
    }

    /** An interval's day counts as 24 hours, as that of a timedelta does. A month has no such length. */
    private static long micros(int months, Duration rest, Type type) {
        if (months != 0) {
            throw new ConversionException("\"" + type.name() + "\" holds an interval of " + months
                    + " months, which a timedelta cannot hold. Pass its parts as numbers.");
        }
        long micros = TimeUnit.MICROSECONDS.convert(rest);
        if (!Duration.of(micros, ChronoUnit.MICROS).equals(rest)) {
            throw new ConversionException("\"" + type.name() + "\" holds the interval " + rest
                    + ", which is too long or too fine for a count of microseconds. Pass its parts as numbers.");
        }
        return micros;
    }

    private static int days(long millis, Type type) {
        int days = (int) (millis / MILLIS_PER_DAY);
        if (days * MILLIS_PER_DAY != millis) {
            throw new ConversionException("\"" + type.name() + "\" holds " + millis
                    + " ms, which is not a date. Cast the column to a timestamp.");
        }
        return days;
    }
}
