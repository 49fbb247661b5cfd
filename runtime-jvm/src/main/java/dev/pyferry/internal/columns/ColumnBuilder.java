package dev.pyferry.internal.columns;

import dev.pyferry.internal.memory.Bytes;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Builds a column on the heap, a row at a time. The caller appends only what the type can hold. */
public final class ColumnBuilder {
    private final Type type;
    private final int width;
    private final List<ColumnBuilder> children = new ArrayList<>();
    private @Nullable Bytes validity;
    private Bytes offsets = Bytes.EMPTY;
    private Bytes data;
    private int length;

    public ColumnBuilder(Type type, int expectedRows) {
        this.type = type;
        width = type.width();
        data = Bytes.allocate((long) width * expectedRows);
        if (type.layout().hasOffsets()) {
            offsets = Bytes.allocate(4L * expectedRows + 4);
        }
        for (Type child : type.children()) {
            children.add(new ColumnBuilder(child, type.kind() == Kind.STRUCT ? expectedRows : 0));
        }
    }

    public ColumnBuilder child(int index) {
        return children.get(index);
    }

    /** Makes room for the content of strings, which would otherwise be copied each time that it doubles. */
    public void expectBytes(long bytes) {
        data = data.grownTo(bytes);
    }

    public void appendBoolean(boolean value) {
        data = data.grownTo(length / 8 + 1);
        data.putBit(length, value);
        finishRow(true);
    }

    /** Appends a fixed-width value, cutting or sign-extending it to the width. */
    public void appendLong(long value) {
        long at = reserve();
        if (width == 8) {
            data.putLong(at, value);
        } else if (width == 4) {
            data.putInt(at, (int) value);
        } else {
            for (int i = 0; i < width; i++) {
                data.putByte(at + i, (int) (value >> Math.min(8 * i, 63)));
            }
        }
        finishRow(true);
    }

    /** Appends fixed-width values, none of them null, which {@code fill} writes to a little-endian buffer. */
    public void appendPacked(int rows, Consumer<ByteBuffer> fill) {
        long end = ((long) length + rows) * width;
        if (end > Integer.MAX_VALUE - 8) {
            throw Packing.tooLarge();
        }
        data = data.grownTo(end);
        fill.accept(data.slice((long) length * width, (long) rows * width).toBuffer());
        finishRows(rows);
    }

    public void appendDouble(double value) {
        appendLong(width == 4 ? Float.floatToRawIntBits((float) value) : Double.doubleToRawLongBits(value));
    }

    /** Appends a fixed-width value that a long may not hold. */
    public void appendUnscaled(BigInteger value) {
        long at = reserve();
        for (int i = 0; i < width; i += 8) {
            data.putLong(at + i, value.shiftRight(8 * i).longValue());
        }
        finishRow(true);
    }

    public void appendBytes(Bytes source, long from, long size) {
        int start = offsets.getInt(4L * length);
        if (start + size > Integer.MAX_VALUE - 8) {
            throw Packing.tooLarge();
        }
        data = data.grownTo(start + size);
        source.copyForward(from, data, start, size);
        putEnd((int) (start + size));
        finishRow(true);
    }

    public void appendBytes(byte[] value) {
        appendBytes(Bytes.of(value), 0, value.length);
    }

    /** Ends a list, map or struct, whose content has been appended to the children. */
    public void appendNested() {
        if (type.layout() == Kind.Layout.LIST) {
            putEnd(child(0).length);
        }
        finishRow(true);
    }

    public void appendNull() {
        switch (type.layout()) {
            case BITS -> data = data.grownTo(length / 8 + 1);
            case FIXED -> {
                long at = reserve();
                data.slice(at, width).fill(0);
            }
            case BYTES, LIST -> putEnd(offsets.getInt(4L * length));
            case FIXED_LIST -> {
                for (int i = 0; i < type.size(); i++) {
                    child(0).appendBlank();
                }
            }
            case STRUCT -> children.forEach(ColumnBuilder::appendBlank);
            case NONE -> {}
        }
        finishRow(false);
    }

    /** Fills the place under a null parent. Arrow's readers refuse a null there if the type allows none. */
    private void appendBlank() {
        appendNull();
        if (!type.nullable() && validity != null) {
            validity.putBit(length - 1, true);
        }
    }

    /** Appends one row of a column of the same type. */
    public void append(Column source, int row) {
        if (source.isNull(row)) {
            appendNull();
            return;
        }
        switch (type.layout()) {
            case BITS -> appendBoolean(source.data().getBit(row));
            case FIXED -> {
                long at = reserve();
                source.data().copyForward((long) row * width, data, at, width);
                finishRow(true);
            }
            case BYTES -> appendBytes(source.data(), source.start(row), source.start(row + 1) - source.start(row));
            default -> {
                int start = source.start(row);
                int size = source.start(row + 1) - start;
                for (int i = 0; i < children.size(); i++) {
                    child(i).append(source.children().get(i), start, size);
                }
                appendNested();
            }
        }
    }

    /** Appends a run of rows of a column of the same type. */
    public void append(Column source, int from, int rows) {
        if (rows > 8
                && (width > 0 || type.layout() == Kind.Layout.BYTES)
                && new Slice(source, from, rows).nulls() == 0) {
            appendPresent(new Slice(source, from, rows));
            return;
        }
        for (int row = from; row < from + rows; row++) {
            append(source, row);
        }
    }

    /** Appends rows of a fixed-width or string column, none of which is null. */
    private void appendPresent(Slice rows) {
        Column source = rows.column();
        int unit = Math.max(1, width);
        long at = width > 0 ? (long) length * width : offsets.getInt(4L * length);
        long size = (long) rows.contentLength() * unit;
        if (at + size > Integer.MAX_VALUE - 8) {
            throw Packing.tooLarge();
        }
        data = data.grownTo(at + size);
        source.data().copyTo((long) source.start(rows.from()) * unit, data, at, size);
        int shift = (int) at - source.start(rows.from());
        if (width == 0) {
            offsets = offsets.grownTo(4L * (length + rows.rows()) + 4);
            for (int i = 1; i <= rows.rows(); i++) {
                offsets.putInt(4L * (length + i), source.offsets().getInt(4L * (rows.from() + i)) + shift);
            }
        }
        finishRows(rows.rows());
    }

    /** Drops the rows from {@code rows} on, and whatever a failed append left in the children. */
    public void truncate(int rows) {
        length = rows;
        int content = build().start(rows);
        children.forEach(child -> child.truncate(content));
    }

    public static long bytes(List<ColumnBuilder> columns) {
        long bytes = 0;
        for (int i = 0; i < columns.size(); i++) {
            bytes += columns.get(i).bytes();
        }
        return bytes;
    }

    /** About how many bytes the rows so far take. It depends on their values alone. */
    public long bytes() {
        long bytes = (long) length * (type.layout().hasOffsets() ? 4 : Math.max(1, width));
        bytes += type.layout() == Kind.Layout.BYTES ? offsets.getInt(4L * length) : 0;
        return bytes + bytes(children);
    }

    /** The rows so far. The column shares this builder's memory. */
    public Column build() {
        List<Column> built = new ArrayList<>(children.size());
        for (ColumnBuilder child : children) {
            built.add(child.build());
        }
        return new Column(type, length, validity, offsets, data, built);
    }

    private long reserve() {
        long at = (long) length * width;
        data = data.grownTo(at + width);
        return at;
    }

    private void putEnd(int end) {
        offsets = offsets.grownTo(4L * length + 8);
        offsets.putInt(4L * length + 4, end);
    }

    private void finishRows(int present) {
        if (validity == null) {
            length += present;
        } else {
            for (int i = 0; i < present; i++) {
                finishRow(true);
            }
        }
    }

    private void finishRow(boolean present) {
        if (validity == null && !present) {
            validity = Bytes.allocate(length / 8 + 1);
            validity.fill(0xff);
        }
        if (validity != null) {
            validity = validity.grownTo(length / 8 + 1);
            validity.putBit(length, present);
        }
        length++;
    }
}
