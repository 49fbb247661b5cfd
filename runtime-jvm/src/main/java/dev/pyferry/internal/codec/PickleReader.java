package dev.pyferry.internal.codec;

import dev.pyferry.internal.codec.PickleParser.Values;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.protocol.ProtocolException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A cursor over one pickled column in the list form of SPEC.md. A nested column has a cursor for each child. */
final class PickleReader {
    private final Bytes in;
    private final Type type;
    private final List<PickleReader> children = new ArrayList<>();
    /** The values, or the sizes of a nested column. Null if packed, or for a struct that gave only its row count. */
    private final @Nullable Values items;

    private final @Nullable Column packed;

    private final long rows;
    private int next;

    static List<Column> read(Bytes in, List<Type> types, int rows, Codec codec) {
        PickleParser parser = new PickleParser(in, rows, codec);
        Values columns = parser.parse();
        List<Column> read = new ArrayList<>(types.size());
        for (int i = 0; i < types.size(); i++) {
            PickleReader reader = new PickleReader(in, parser, columns, i, types.get(i));
            reader.require(columns.size == types.size());
            read.add(reader.all(rows));
        }
        return read;
    }

    /**
     * Reads the whole column. A packed column needs no builder, and nor does a struct or a list of them that is never
     * null.
     */
    private Column all(int count) {
        require(count == rows);
        if (items == null) {
            List<Column> fields =
                    children.stream().map(child -> child.all(count)).toList();
            return packed != null ? packed : new Column(type, count, null, Bytes.EMPTY, Bytes.EMPTY, fields);
        }
        Bytes offsets = type.layout() == Kind.Layout.LIST ? offsets(items) : null;
        if (offsets != null) {
            Column content = children.get(0).all(offsets.getInt(4L * count));
            return new Column(type, count, null, offsets, Bytes.EMPTY, List.of(content));
        }
        ColumnBuilder out = new ColumnBuilder(type, count);
        if (type.layout() == Kind.Layout.BYTES) {
            out.expectBytes(contentBytes(items));
        }
        copy(count, out);
        requireEnd();
        return out.build();
    }

    /**
     * Estimates the bytes of a column's strings. The estimate is capped at the input's size, however often the memo
     * repeats a string.
     */
    private long contentBytes(Values values) {
        long bytes = 0;
        for (int row = 0; row < values.size; row++) {
            bytes += values.values[row] & 0xffff_ffffL;
        }
        return Math.min(bytes, in.size());
    }

    /** Turns the sizes of a nested column into offsets. Returns null unless every row has a size. */
    private @Nullable Bytes offsets(Values sizes) {
        Bytes offsets = Bytes.allocate(4L * sizes.size + 4);
        long end = 0;
        for (int row = 0; row < sizes.size; row++) {
            if (sizes.tags[row] != PickleParser.INTEGER) {
                return null;
            }
            require(sizes.values[row] >= 0 && sizes.values[row] <= Integer.MAX_VALUE - end);
            end += sizes.values[row];
            offsets.putInt(4L * row + 4, (int) end);
        }
        return offsets;
    }

    private PickleReader(Bytes in, PickleParser parser, Values parent, int index, Type type) {
        this.in = in;
        this.type = type;
        packed = unpack(parser, parent, index);
        if (packed != null) {
            items = null;
            rows = packed.length();
            return;
        }
        Values column = parser.list(parent, index);
        if (type.kind() != Kind.STRUCT && type.children().isEmpty()) {
            items = column;
        } else {
            require(column.size == 1 + type.children().size());
            boolean counted = type.kind() == Kind.STRUCT && column.tags[0] == PickleParser.INTEGER;
            items = counted ? null : parser.list(column, 0);
            for (int i = 0; i < type.children().size(); i++) {
                children.add(new PickleReader(
                        in, parser, column, i + 1, type.children().get(i)));
            }
        }
        rows = items == null ? column.values[0] : items.size;
        require(rows == (int) rows);
    }

    /** Returns null for a column in the list form. */
    private @Nullable Column unpack(PickleParser parser, Values parent, int index) {
        if (parser.packs && index < parent.size && parent.tags[index] == PickleParser.BYTES) {
            return Runs.unpack(span(parent.values[index]), type, parser.expectedRows);
        }
        Values sparse = parser.triple(parent, index);
        if (sparse == null) {
            return null;
        }
        require(sparse.tags[1] == PickleParser.BYTES && sparse.tags[2] == PickleParser.BYTES);
        Column filled = Runs.unpack(span(sparse.values[1]), type, parser.expectedRows);
        require(type.nullable() && sparse.tags[0] == PickleParser.INTEGER && sparse.values[0] == filled.length());
        return Runs.withNulls(filled, span(sparse.values[2]));
    }

    private void copy(long count, ColumnBuilder out) {
        require(count >= 0 && count <= rows - next);
        int end = (int) (next + count);
        if (items != null) {
            for (int i = next; i < end; i++) {
                value(items.tags[i], items.values[i], out);
            }
        } else if (packed != null) {
            out.append(packed, next, (int) count);
        } else {
            for (int i = 0; i < children.size(); i++) {
                children.get(i).copy(count, out.child(i));
            }
            for (int i = next; i < end; i++) {
                out.appendNested();
            }
        }
        next = end;
    }

    private Bytes span(long value) {
        return span(in, value);
    }

    static Bytes span(Bytes in, long value) {
        return in.slice(value >>> 32, value & 0xffff_ffffL);
    }

    private void value(byte tag, long value, ColumnBuilder out) {
        Kind kind = type.kind();
        switch (tag) {
            case PickleParser.NONE -> {
                require(type.nullable());
                out.appendNull();
            }
            case PickleParser.BOOLEAN -> {
                require(kind == Kind.BOOLEAN);
                out.appendBoolean(value != 0);
            }
            case PickleParser.FLOAT -> {
                require(kind == Kind.DOUBLE || kind == Kind.FLOAT);
                double number = Double.longBitsToDouble(value);
                require(kind == Kind.DOUBLE || Float.isFinite((float) number) == Double.isFinite(number));
                out.appendDouble(number);
            }
            case PickleParser.STRING, PickleParser.BYTES -> {
                require(kind == (tag == PickleParser.STRING ? Kind.STRING : Kind.BINARY));
                out.appendBytes(in, value >>> 32, value & 0xffff_ffffL);
            }
            case PickleParser.INTEGER -> integer(value, out);
            case PickleParser.WIDE_INTEGER -> wide(span(value), out);
            default -> require(false);
        }
    }

    private void integer(long value, ColumnBuilder out) {
        Kind kind = type.kind();
        if (type.layout() != Kind.Layout.FIXED) {
            require(
                    switch (type.layout()) {
                        case STRUCT -> value == 1;
                        case FIXED_LIST -> value == type.size();
                        default -> type.layout() == Kind.Layout.LIST;
                    });
            nested(value, out);
            return;
        }
        require(kind != Kind.DOUBLE && kind != Kind.FLOAT);
        require(fits(value < 0, 64 - Long.numberOfLeadingZeros(value < 0 ? ~value : value)));
        out.appendLong(value);
    }

    private void wide(Bytes littleEndian, ColumnBuilder out) {
        byte[] bigEndian = new byte[(int) littleEndian.size()];
        for (int i = 0; i < bigEndian.length; i++) {
            bigEndian[i] = littleEndian.getByte(bigEndian.length - 1 - i);
        }
        BigInteger value = new BigInteger(bigEndian);
        require(type.kind().isDecimal() || type.kind() == Kind.UINT64);
        require(fits(value.signum() < 0, value.bitLength()));
        out.appendUnscaled(value);
    }

    private boolean fits(boolean negative, int bits) {
        return type.kind().isUnsigned() ? !negative && bits <= 8 * type.width() : bits < 8 * type.width();
    }

    private void nested(long size, ColumnBuilder out) {
        for (int i = 0; i < children.size(); i++) {
            children.get(i).copy(size, out.child(i));
        }
        out.appendNested();
    }

    private void requireEnd() {
        require(next == rows);
        children.forEach(PickleReader::requireEnd);
    }

    private void require(boolean holds) {
        if (!holds) {
            throw new ProtocolException("a pickle is not a valid column of " + type + " with the stated rows");
        }
    }
}
