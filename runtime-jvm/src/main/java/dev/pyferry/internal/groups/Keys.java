package dev.pyferry.internal.groups;

import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.memory.Bytes;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * The order and equality of keys: nulls first, NaN last and equal to itself, -0.0 equal to 0.0, text and binary by their
 * unsigned bytes, and lists and structs item by item. This is Spark's ascending order. DuckDB's, with NULLS FIRST,
 * differs only in that it puts a null last inside a list or a struct.
 */
final class Keys {
    private static final long MIX = 0x9E3779B97F4A7C15L;

    /** Where a null belongs among the other values. */
    enum Nulls {
        FIRST,
        LAST_INSIDE,
        LAST;

        Nulls inside() {
            return this == FIRST ? FIRST : LAST;
        }
    }

    private Keys() {}

    /** Compares by the columns from {@code from} to {@code to}. */
    static int compare(List<Column> left, int leftRow, List<Column> right, int rightRow, int from, int to) {
        return compare(left, leftRow, right, rightRow, from, to, Nulls.FIRST);
    }

    static int compare(
            List<Column> left, int leftRow, List<Column> right, int rightRow, int from, int to, Nulls nulls) {
        int order = 0;
        for (int i = from; i < to && order == 0; i++) {
            order = compare(left.get(i), leftRow, right.get(i), rightRow, nulls);
        }
        return order;
    }

    /** Compares the rows of some columns by their numbers. */
    static Comparator<Integer> comparator(List<Column> columns) {
        Column first = columns.get(0);
        Comparator<Integer> full = (a, b) -> compare(columns, a, columns, b, 0, columns.size());
        if (!isWord(first.type())) {
            return full;
        }
        long[] ranks = new long[first.length()];
        Arrays.setAll(ranks, row -> first.isNull(row) ? Long.MIN_VALUE : rank(first, row));
        return (a, b) -> ranks[a] != ranks[b] ? Long.compare(ranks[a], ranks[b]) : full.compare(a, b);
    }

    /** Whether {@link #rank} applies, so that two values, neither null, have the same hash only if they are equal. */
    static boolean isWord(Type type) {
        return type.layout() == Kind.Layout.FIXED && type.width() <= 8;
    }

    /** Maps a value to a long, so that comparing the longs compares the values. */
    private static long rank(Column column, int row) {
        return switch (column.type().kind()) {
            case FLOAT, DOUBLE -> {
                long bits = Double.doubleToLongBits(column.getDouble(row) + 0.0);
                yield bits < 0 ? bits ^ Long.MAX_VALUE : bits;
            }
            case UINT64 -> column.getLong(row) + Long.MIN_VALUE;
            default -> column.getLong(row);
        };
    }

    private static int compare(Column left, int leftRow, Column right, int rightRow, Nulls nulls) {
        if (left.isNull(leftRow) || right.isNull(rightRow)) {
            int order = Boolean.compare(left.isNull(leftRow), right.isNull(rightRow));
            return nulls == Nulls.LAST ? order : -order;
        }
        return switch (left.type().kind()) {
            case BOOLEAN ->
                Boolean.compare(left.data().getBit(leftRow), right.data().getBit(rightRow));
            case DECIMAL, DECIMAL256 -> left.getUnscaled(leftRow).compareTo(right.getUnscaled(rightRow));
            case STRUCT ->
                (left.type().detail().equals(OrderColumns.DESCENDING) ? -1 : 1)
                        * compare(
                                left.children(),
                                leftRow,
                                right.children(),
                                rightRow,
                                0,
                                left.children().size(),
                                nulls.inside());
            case STRING, BINARY, LIST, FIXED_LIST, MAP -> compareItems(left, leftRow, right, rightRow, nulls.inside());
            default -> Long.compare(rank(left, leftRow), rank(right, rightRow));
        };
    }

    private static int compareItems(Column left, int leftRow, Column right, int rightRow, Nulls nulls) {
        int leftStart = left.start(leftRow);
        int rightStart = right.start(rightRow);
        int leftSize = left.start(leftRow + 1) - leftStart;
        int rightSize = right.start(rightRow + 1) - rightStart;
        int shared = Math.min(leftSize, rightSize);
        int order = 0;
        if (left.type().layout() == Kind.Layout.BYTES) {
            for (int i = 0; i < shared && order == 0; i += 8) {
                order = Long.compareUnsigned(
                        Long.reverseBytes(left.data().getWord(leftStart + i, shared - i)),
                        Long.reverseBytes(right.data().getWord(rightStart + i, shared - i)));
            }
        } else {
            for (int i = 0; i < shared && order == 0; i++) {
                order = compare(left.items(), leftStart + i, right.items(), rightStart + i, nulls);
            }
        }
        return order != 0 ? order : Integer.compare(leftSize, rightSize);
    }

    /** Adds each row's value to its hash. Equal values give equal hashes. */
    static void hash(long[] hashes, Column column) {
        if (isWord(column.type()) && column.all().nulls() == 0) {
            for (int row = 0; row < hashes.length; row++) {
                hashes[row] = mix(hashes[row], rank(column, row));
            }
        } else {
            Arrays.setAll(hashes, row -> hash(hashes[row], column, row));
        }
    }

    static long hash(long hash, Column column, int row) {
        if (column.isNull(row)) {
            return hashNull(hash);
        }
        return switch (column.type().kind()) {
            case BOOLEAN -> mix(hash, column.data().getBit(row) ? 1 : 0);
            case STRING, BINARY -> hashBytes(hash, column.data(), column.start(row), column.start(row + 1));
            case DECIMAL, DECIMAL256 ->
                hashBytes(hash, column.getBytes(row), 0, column.type().width());
            case STRUCT, LIST, FIXED_LIST, MAP -> {
                for (Column child : column.children()) {
                    for (int item = column.start(row); item < column.start(row + 1); item++) {
                        hash = hash(hash, child, item);
                    }
                }
                yield mix(hash, column.start(row + 1) - column.start(row));
            }
            default -> mix(hash, rank(column, row));
        };
    }

    static long hashNull(long hash) {
        return mix(hash, MIX);
    }

    private static long hashBytes(long hash, Bytes bytes, long start, long end) {
        for (long at = start; at < end; at += 8) {
            hash = mix(hash, bytes.getWord(at, end - at));
        }
        return mix(hash, end - start);
    }

    /**
     * Mixes a value into a hash. Each step can be undone, so from one hash, different values give different results.
     */
    private static long mix(long hash, long value) {
        long mixed = (hash ^ value) * MIX;
        return (mixed ^ mixed >>> 32) * MIX;
    }
}
