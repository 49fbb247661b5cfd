package dev.pyferry.internal.codec;

import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Slice;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.memory.Payload;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Pickles columns in the list form of SPEC.md, straight from their buffers. A general pickler would need every value as
 * an object first: a string would be decoded from UTF-8 only to be encoded again.
 */
final class PickleWriter {
    /** The most that one value takes, besides the content of a string or a binary. */
    private static final int VALUE_BYTES = 36;

    private static final int LARGE_BYTES = 16_384;

    private Bytes out;
    private long at;

    private final Codec codec;
    private final List<Payload> parts = new ArrayList<>();

    private PickleWriter(long expected, Codec codec) {
        this.codec = codec;
        out = Bytes.allocate(expected);
    }

    static Payload write(List<Slice> columns, Codec codec) {
        long expected = 2 * VALUE_BYTES;
        for (Slice column : columns) {
            expected += codec != Codec.PICKLE ? 0 : column.bytes() + column.rows();
        }
        PickleWriter writer = new PickleWriter(expected, codec);
        writer.opcode(Opcode.PROTO);
        writer.opcode(4);
        writer.opcode(Opcode.MARK);
        for (Slice column : columns) {
            writer.column(column, null);
        }
        writer.opcode(Opcode.LIST);
        writer.opcode(Opcode.STOP);
        writer.parts.add(Payload.of(writer.out.slice(0, writer.at)));
        return Payload.join(writer.parts);
    }

    /** @param hidden the rows, counted from the slice's first, that lie under a null parent and are left out */
    private void column(Slice slice, @Nullable BitSet hidden) {
        Column column = slice.column();
        Kind kind = column.type().kind();
        boolean nested = kind == Kind.STRUCT || !column.children().isEmpty();
        if (nested) {
            opcode(Opcode.MARK);
        }
        boolean whole = hidden == null && slice.nulls() == 0;
        boolean packs = whole ? codec != Codec.PICKLE : codec == Codec.SPARSE && hidden == null;
        Payload packed = packs ? Runs.pack(slice) : null;
        Bytes nullRows = packed == null || whole ? null : Runs.nullRows(slice);
        if (packed != null && whole) {
            run(Opcode.BINBYTES, packed);
        } else if (packed != null && nullRows != null) {
            out = out.grownTo(at + VALUE_BYTES);
            integer(slice.rows());
            run(Opcode.BINBYTES, packed);
            run(Opcode.BINBYTES, Payload.of(nullRows));
            opcode(Opcode.TUPLE3);
        } else if (kind == Kind.STRUCT && whole) {
            out = out.grownTo(at + VALUE_BYTES);
            integer(slice.rows());
        } else {
            opcode(Opcode.MARK);
            for (int row = slice.from(); row < slice.to(); row++) {
                out = out.grownTo(at + VALUE_BYTES);
                if (hidden != null && hidden.get(row - slice.from())) {
                    continue;
                }
                if (!whole && column.isNull(row)) {
                    put(Opcode.NONE);
                } else {
                    value(column, kind, row);
                }
            }
            opcode(Opcode.LIST);
        }
        if (nested) {
            BitSet below = whole ? null : hiddenBelow(slice, hidden);
            for (int i = 0; i < column.children().size(); i++) {
                column(slice.child(i), below);
            }
            opcode(Opcode.LIST);
        }
    }

    private static @Nullable BitSet hiddenBelow(Slice slice, @Nullable BitSet hidden) {
        Column column = slice.column();
        int first = column.start(slice.from());
        BitSet below = new BitSet();
        for (int row = slice.from(); row < slice.to(); row++) {
            if (column.isNull(row) || (hidden != null && hidden.get(row - slice.from()))) {
                below.set(column.start(row) - first, column.start(row + 1) - first);
            }
        }
        return below.isEmpty() ? null : below;
    }

    private void value(Column column, Kind kind, int row) {
        switch (kind) {
            case BOOLEAN -> put(column.data().getBit(row) ? Opcode.NEWTRUE : Opcode.NEWFALSE);
            case FLOAT, DOUBLE -> {
                put(Opcode.BINFLOAT);
                out.putLong(at, Long.reverseBytes(Double.doubleToRawLongBits(column.getDouble(row))));
                at += 8;
            }
            case STRING -> bytes(column, row, Opcode.SHORT_BINUNICODE, Opcode.BINUNICODE);
            case BINARY -> bytes(column, row, Opcode.SHORT_BINBYTES, Opcode.BINBYTES);
            case DECIMAL, DECIMAL256, UINT64 -> wide(column.getBytes(row), kind == Kind.UINT64);
            case LIST, FIXED_LIST, MAP -> integer(column.start(row + 1) - column.start(row));
            case STRUCT -> integer(1);
            default -> integer(column.getLong(row));
        }
    }

    private void integer(long value) {
        if (value >= 0 && value < 256) {
            put(Opcode.BININT1);
            put((int) value);
        } else if (value == (int) value) {
            put(Opcode.BININT);
            out.putInt(at, (int) value);
            at += 4;
        } else {
            int size = (72 - Long.numberOfLeadingZeros(value < 0 ? ~value : value)) / 8;
            put(Opcode.LONG1);
            put(size);
            out.putLong(at, value);
            at += size;
        }
    }

    /** Arrow and pickle both hold a wide integer as little-endian two's complement. */
    private void wide(Bytes value, boolean unsigned) {
        put(Opcode.LONG1);
        put((int) value.size() + (unsigned ? 1 : 0));
        value.copyTo(0, out, at, value.size());
        at += value.size();
        if (unsigned) {
            put(0);
        }
    }

    private void bytes(Column column, int row, int shortForm, int longForm) {
        int start = column.start(row);
        int size = column.start(row + 1) - start;
        if (size >= LARGE_BYTES) {
            run(longForm, Payload.of(column.data().slice(start, size)));
            return;
        }
        out = out.grownTo(at + VALUE_BYTES + size);
        put(size < 256 ? shortForm : longForm);
        out.putInt(at, size);
        at += size < 256 ? 1 : 4;
        column.data().copyForward(start, out, at, size);
        at += size;
    }

    /** A run, or a large value, is not copied here. It is written straight to where the body goes. */
    private void run(int opcode, Payload packed) {
        out = out.grownTo(at + VALUE_BYTES);
        put(opcode);
        out.putInt(at, Math.toIntExact(packed.size()));
        parts.add(Payload.of(out.slice(0, at + 4)));
        parts.add(packed);
        out = Bytes.EMPTY;
        at = 0;
    }

    private void opcode(int opcode) {
        out = out.grownTo(at + 1);
        put(opcode);
    }

    private void put(int value) {
        out.putByte(at++, value);
    }
}
