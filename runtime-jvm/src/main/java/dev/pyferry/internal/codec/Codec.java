package dev.pyferry.internal.codec;

import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.Slice;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.memory.Payload;
import dev.pyferry.internal.protocol.ProtocolException;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.stream.Collectors;

/** The encodings of a body. None carries types: both ends know them from the plan. */
public enum Codec {
    ARROW,
    PICKLE,
    /** A pickle in which whole columns may be {@link Runs}. */
    PACKED,
    /** Like PACKED, but a column with nulls may be a run too. */
    SPARSE;

    /** Encodes columns. They must stay valid until the payload has been written, since it may read them only then. */
    public Payload encode(List<Slice> columns, int rows) {
        return this == ARROW ? IpcWriter.write(columns, rows) : PickleWriter.write(columns, this);
    }

    /** Whether a decoded column may be a view of the body, which must then outlive it. */
    public boolean borrows() {
        return this != PICKLE;
    }

    /** Decodes a body of one column, and checks that every row of it can be read. */
    public Column decode(Bytes body, Type type, int rows) {
        return decode(body, List.of(type), rows).get(0);
    }

    /** Decodes and checks a body of any number of columns, such as that of a DATA frame. */
    public List<Column> decode(Bytes body, List<Type> types, int rows) {
        try {
            List<Column> columns =
                    this == ARROW ? IpcReader.read(body, types) : PickleReader.read(body, types, rows, this);
            for (Column column : columns) {
                if (column.length() != rows
                        || (!column.type().nullable() && column.all().nulls() > 0)) {
                    throw new ProtocolException("a body does not hold " + rows + " rows of " + column.type());
                }
            }
            return columns;
        } catch (IndexOutOfBoundsException | NoSuchElementException | ArithmeticException e) {
            String names = types.stream().map(Type::toString).collect(Collectors.joining(", "));
            throw new ProtocolException("a body is cut short, or is not of type " + names, e);
        }
    }
}
