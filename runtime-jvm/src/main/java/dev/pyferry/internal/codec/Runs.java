package dev.pyferry.internal.codec;

import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Slice;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.memory.Payload;
import dev.pyferry.internal.protocol.ProtocolException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The packed form of a column: numbers as they lie in memory, and strings with a NUL between each two. Python turns
 * either into a list, and back, with one call of its standard library. A null keeps its place in the run, and the rows
 * that are null travel beside it as a list of numbers. Python would need a step for every row to read a bitmap.
 */
final class Runs {
    /** For fewer rows than this, Python's extra call costs more than it saves. */
    private static final int MIN_ROWS = 16;

    private Runs() {}

    private static boolean isNumber(Kind kind) {
        return kind.isInteger() || kind == Kind.FLOAT || kind == Kind.DOUBLE;
    }

    /** Returns null for a slice that has no packed form. */
    static @Nullable Payload pack(Slice slice) {
        Column column = slice.column();
        int width = column.type().width();
        if (slice.rows() < MIN_ROWS) {
            return null;
        } else if (isNumber(column.type().kind())) {
            return Payload.of(column.data().slice((long) slice.from() * width, (long) slice.rows() * width));
        } else if (column.type().kind() != Kind.STRING) {
            return null;
        }
        Bytes text = column.data().slice(column.start(slice.from()), slice.contentLength());
        Bytes offsets = column.offsets().slice(4L * slice.from(), 4L * slice.rows() + 4);
        return text.indexOfZero(0) < text.size()
                ? null
                : new Payload(text.size() + slice.rows() - 1, out -> separate(text, offsets, out));
    }

    /**
     * Lists the rows that are null, as 32-bit numbers. Returns null if a null string has bytes under it, since those
     * need not be UTF-8 and Python would fail to decode the run.
     */
    static @Nullable Bytes nullRows(Slice slice) {
        Column column = slice.column();
        Bytes validity = Objects.requireNonNull(column.validity());
        boolean isText = column.type().kind() == Kind.STRING;
        Bytes rows = Bytes.allocate(4L * slice.nulls());
        long at = 0;
        for (long first = slice.from() & -Long.SIZE; first < slice.to(); first += Long.SIZE) {
            for (long nulls = ~validity.getWord(first / 8, 8); nulls != 0; nulls &= nulls - 1) {
                long row = first + Long.numberOfTrailingZeros(nulls);
                if (row >= slice.from() && row < slice.to()) {
                    if (isText && column.start((int) row) != column.start((int) row + 1)) {
                        return null;
                    }
                    rows.putInt(at, (int) row - slice.from());
                    at += 4;
                }
            }
        }
        return rows;
    }

    static Column withNulls(Column filled, Bytes nullRows) {
        Bytes validity = Bytes.allocate(filled.length() / 8 + 1);
        validity.fill(0xff);
        int previous = -1;
        for (long at = 0; at < nullRows.size(); at += 4) {
            int row = nullRows.getInt(at);
            if (row <= previous || row >= filled.length()) {
                throw new ProtocolException("the null rows of a sparse column are out of order, or past its end");
            }
            validity.putBit(row, false);
            previous = row;
        }
        return new Column(filled.type(), filled.length(), validity, filled.offsets(), filled.data(), List.of());
    }

    private static void separate(Bytes text, Bytes offsets, Bytes out) {
        int rows = (int) (offsets.size() / 4 - 1);
        int first = offsets.getInt(0);
        int start = 0;
        for (int row = 0; row < rows; row++) {
            int end = offsets.getInt(4L * row + 4) - first;
            text.copyForward(start, out, (long) start + row, end - start);
            if (row < rows - 1) {
                out.putByte((long) end + row, 0);
            }
            start = end;
        }
    }

    /** Reads a run. A column of numbers is a view of the given bytes, and a column of strings is a copy. */
    static Column unpack(Bytes packed, Type type, int expectedRows) {
        if (isNumber(type.kind()) && packed.size() % type.width() == 0) {
            return new Column(type, (int) (packed.size() / type.width()), null, Bytes.EMPTY, packed, List.of());
        } else if (type.kind() != Kind.STRING) {
            throw new ProtocolException("a packed column is not one of " + type);
        }
        Bytes offsets = Bytes.allocate(4 * Math.min(expectedRows, packed.size() + 1) + 4);
        Bytes text = Bytes.allocate(packed.size());
        int rows = 0;
        for (long start = 0; start <= packed.size(); rows++) {
            long end = packed.indexOfZero(start);
            packed.copyForward(start, text, start - rows, end - start);
            offsets = offsets.grownTo(4L * rows + 8);
            offsets.putInt(4L * rows + 4, (int) (end - rows));
            start = end + 1;
        }
        return new Column(type, rows, null, offsets, text, List.of());
    }
}
