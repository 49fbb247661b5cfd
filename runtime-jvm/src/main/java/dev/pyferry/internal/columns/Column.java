package dev.pyferry.internal.columns;

import dev.pyferry.internal.memory.Bytes;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Values in Arrow's layout, wherever they lie: in a caller's vectors, in shared memory or on the heap. A column owns no
 * memory. Buffers that its layout lacks are empty.
 *
 * @param validity null if no value is null
 */
public record Column(
        Type type, int length, @Nullable Bytes validity, Bytes offsets, Bytes data, List<Column> children) {

    /** The length and null count of one column, as an IPC message lists them. */
    public record Node(int length, int nulls) {}

    /** Builds a column from nodes and buffers in IPC order: depth first, parents before children. */
    public static Column assemble(Type type, Iterator<Node> nodes, Iterator<Bytes> buffers) {
        Kind.Layout layout = type.layout();
        Node node = nodes.next();
        Bytes validity = layout == Kind.Layout.NONE ? null : buffers.next();
        Bytes offsets = layout.hasOffsets() ? buffers.next() : Bytes.EMPTY;
        Bytes data = layout.hasData() ? buffers.next() : Bytes.EMPTY;
        List<Column> children = new ArrayList<>();
        for (Type child : type.children()) {
            children.add(assemble(child, nodes, buffers));
        }
        return new Column(type, node.length, node.nulls == 0 ? null : validity, offsets, data, children);
    }

    public Slice all() {
        return new Slice(this, 0, length);
    }

    public boolean isNull(int row) {
        return validity != null ? !validity.getBit(row) : type.kind() == Kind.NULL;
    }

    /** An integer, or the count that stands for a date or time. A uint64 keeps its bits. */
    public long getLong(int row) {
        boolean unsigned = type.kind().isUnsigned();
        return switch (type.width()) {
            case 1 -> unsigned ? data.getByte(row) & 0xff : data.getByte(row);
            case 2 -> unsigned ? data.getShort(2L * row) & 0xffff : data.getShort(2L * row);
            case 4 -> unsigned ? Integer.toUnsignedLong(data.getInt(4L * row)) : data.getInt(4L * row);
            default -> data.getLong(8L * row);
        };
    }

    public double getDouble(int row) {
        return type.kind() == Kind.FLOAT
                ? Float.intBitsToFloat(data.getInt(4L * row))
                : Double.longBitsToDouble(data.getLong(8L * row));
    }

    /** The bytes of a string, a binary or any fixed-width value. */
    public Bytes getBytes(int row) {
        if (type.layout() == Kind.Layout.FIXED) {
            return data.slice((long) row * type.width(), type.width());
        }
        int start = start(row);
        return data.slice(start, start(row + 1) - start);
    }

    /** A decimal without its point. */
    public BigInteger getUnscaled(int row) {
        Bytes littleEndian = getBytes(row);
        byte[] bigEndian = new byte[type.width()];
        for (int i = 0; i < bigEndian.length; i++) {
            bigEndian[i] = littleEndian.getByte(bigEndian.length - 1 - i);
        }
        return new BigInteger(bigEndian);
    }

    /** Where a row's content starts, in the data of a string or the children of a nested type. */
    public int start(int row) {
        return switch (type.layout()) {
            case BYTES, LIST -> length == 0 ? 0 : offsets.getInt(4L * row);
            case FIXED_LIST -> Math.multiplyExact(row, type.size());
            default -> row;
        };
    }

    /** The only child of a list or map. */
    public Column items() {
        return children.get(0);
    }
}
