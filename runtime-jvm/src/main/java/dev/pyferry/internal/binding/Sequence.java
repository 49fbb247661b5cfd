package dev.pyferry.internal.binding;

import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.RandomAccess;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A collection or an array, as consecutive rows of a column: the items of one value, or the rows of a bulk call. The common
 * primitive arrays go without boxing.
 */
record Sequence(Class<?> container, Mapping item) {
    void write(ColumnBuilder out, Object sequence) {
        Object indexed = indexed(container.cast(sequence));
        write(item, out, indexed, 0, size(indexed));
    }

    /** The sequence in a form whose items are quick to reach by their index. */
    static Object indexed(Object sequence) {
        if (sequence instanceof Iterable<?> items && !(items instanceof List && items instanceof RandomAccess)) {
            List<@Nullable Object> list = new ArrayList<>();
            items.forEach(list::add);
            return list;
        }
        return sequence;
    }

    static List<?> boxed(Object array) {
        return IntStream.range(0, size(array))
                .mapToObj(i -> Array.get(array, i))
                .toList();
    }

    static int size(Object sequence) {
        return sequence instanceof List<?> list ? list.size() : Array.getLength(sequence);
    }

    static void write(Mapping item, ColumnBuilder out, Object array, int from, int to) {
        if (array instanceof List<?> list) {
            for (int i = from; i < to; i++) {
                item.write(out, list.get(i));
            }
        } else if (array instanceof double[] doubles) {
            out.appendPacked(to - from, packed -> packed.asDoubleBuffer().put(doubles, from, to - from));
        } else if (array instanceof float[] floats) {
            out.appendPacked(to - from, packed -> packed.asFloatBuffer().put(floats, from, to - from));
        } else if (array instanceof long[] longs) {
            out.appendPacked(to - from, packed -> packed.asLongBuffer().put(longs, from, to - from));
        } else if (array instanceof int[] ints) {
            out.appendPacked(to - from, packed -> packed.asIntBuffer().put(ints, from, to - from));
        } else {
            for (int i = from; i < to; i++) {
                item.write(out, Array.get(array, i));
            }
        }
    }

    Object create(int size) {
        return container.isArray() ? Array.newInstance(container.getComponentType(), size) : new ArrayList<>(size);
    }

    /** Fills a sequence from {@link #create}, in order, starting at its index {@code at}. */
    @SuppressWarnings("unchecked")
    void read(Column column, int from, int rows, Object target, int at) {
        for (int i = 0; i < rows; i++) {
            if (target instanceof ArrayList<?> list) {
                ((List<@Nullable Object>) list).add(item.read(column, from + i));
            } else if (target instanceof double[] doubles) {
                doubles[at + i] = column.getDouble(from + i);
            } else if (target instanceof float[] floats) {
                floats[at + i] = (float) column.getDouble(from + i);
            } else if (target instanceof long[] longs) {
                longs[at + i] = column.getLong(from + i);
            } else if (target instanceof int[] ints) {
                ints[at + i] = (int) column.getLong(from + i);
            } else {
                Array.set(target, at + i, item.read(column, from + i));
            }
        }
    }
}
