package dev.pyferry.internal.columns;

import dev.pyferry.ConversionException;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.memory.Payload;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Joins slices end to end, and lays them out as Arrow buffers in IPC order. It makes a frame's body from one slice of
 * each argument, and a result vector from the answers to a batch. Nothing is copied until a buffer's payload is
 * written.
 */
public final class Packing {
    private final List<Column.Node> nodes = new ArrayList<>();
    private final List<Payload> buffers = new ArrayList<>();

    public List<Column.Node> nodes() {
        return nodes;
    }

    public List<Payload> buffers() {
        return buffers;
    }

    /** A copy of a column that outlives the original's memory. */
    public static Column copy(Column column) {
        return copy(column, Payload::onHeap);
    }

    /** Copies a column into the memory that {@code write} chooses for each buffer. */
    public static Column copy(Column column, Function<Payload, Bytes> write) {
        Packing packing = new Packing().add(column.type(), List.of(column.all()));
        return Column.assemble(
                column.type(),
                packing.nodes.iterator(),
                packing.buffers.stream().map(write).iterator());
    }

    /** Adds one column, made of the given slices. */
    public Packing add(Type type, List<Slice> slices) {
        int rows = total(slices, Slice::rows);
        int nulls = total(slices, Slice::nulls);
        nodes.add(new Column.Node(rows, nulls));
        if (type.layout() != Kind.Layout.NONE) {
            buffers.add(nulls == 0 ? Payload.of(Bytes.EMPTY) : bits(slices, rows, Column::validity));
        }
        switch (type.layout()) {
            case BITS -> buffers.add(bits(slices, rows, Column::data));
            case FIXED -> buffers.add(data(slices, type.width()));
            case BYTES -> {
                var unused = total(slices, Slice::contentLength); // It throws if the offsets would overflow.
                buffers.add(offsets(slices, rows));
                buffers.add(data(slices, 1));
            }
            case LIST -> buffers.add(offsets(slices, rows));
            default -> {}
        }
        for (int i = 0; i < type.children().size(); i++) {
            List<Slice> parts = new ArrayList<>(slices.size());
            for (Slice slice : slices) {
                parts.add(slice.child(i));
            }
            add(type.children().get(i), parts);
        }
        return this;
    }

    private static int total(List<Slice> slices, ToLongFunction<Slice> count) {
        long total = 0;
        for (Slice slice : slices) {
            total += count.applyAsLong(slice);
        }
        if (total > Integer.MAX_VALUE) {
            throw tooLarge();
        }
        return (int) total;
    }

    public static ConversionException tooLarge() {
        return new ConversionException(
                "One batch of a column holds more than 2 GiB of text, bytes or list items. Pass smaller batches.");
    }

    private static Payload data(List<Slice> slices, int width) {
        List<Payload> parts = new ArrayList<>(slices.size());
        for (Slice slice : slices) {
            long start = (long) slice.column().start(slice.from()) * width;
            parts.add(Payload.of(slice.column().data().slice(start, (long) slice.contentLength() * width)));
        }
        return parts.size() == 1 ? parts.get(0) : Payload.join(parts);
    }

    private static Payload offsets(List<Slice> slices, int rows) {
        return new Payload(4L * rows + 4, target -> {
            target.putInt(0, 0);
            long at = 4;
            int end = 0;
            for (Slice slice : slices) {
                Bytes source = slice.column().offsets();
                int shift = end - slice.column().start(slice.from());
                if (shift == 0 && slice.rows() > 0) {
                    source.copyTo(4L * slice.from() + 4, target, at, 4L * slice.rows());
                } else {
                    for (int i = 0; i < slice.rows(); i++) {
                        target.putInt(at + 4L * i, source.getInt(4L * (slice.from() + i) + 4) + shift);
                    }
                }
                at += 4L * slice.rows();
                end += slice.contentLength();
            }
        });
    }

    /** Joins one bitmap of each slice. A slice that lacks the bitmap counts as all ones. */
    private static Payload bits(List<Slice> slices, int rows, Function<Column, @Nullable Bytes> bitmap) {
        return new Payload((rows + 7L) / 8, target -> {
            target.fill(0xff);
            long at = 0;
            for (Slice slice : slices) {
                Bytes source = bitmap.apply(slice.column());
                if (source != null) {
                    copyBits(source, slice.from(), target, at, slice.rows());
                }
                at += slice.rows();
            }
        });
    }

    /** Copies single bits up to the start of one of the target's bytes, then whole bytes, and then the last few bits. */
    private static void copyBits(Bytes source, long from, Bytes target, long to, int count) {
        long head = Math.min(count, -to & 7);
        long bytes = (count - head) / 8;
        long first = (from + head) / 8;
        long shift = (from + head) % 8;
        if (shift == 0 && bytes > 0) {
            source.copyTo(first, target, (to + head) / 8, bytes);
        }
        for (long i = 0; shift != 0 && i < bytes; i++) {
            target.putByte((to + head) / 8 + i, source.getShort(first + i) >> shift);
        }
        for (long i = 0; i < head; i++) {
            target.putBit(to + i, source.getBit(from + i));
        }
        for (long i = head + 8 * bytes; i < count; i++) {
            target.putBit(to + i, source.getBit(from + i));
        }
    }
}
