package dev.pyferry.internal.groups;

import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.memory.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One column of an input that is held in memory, as its batches. A row is a <em>reference</em>, with its batch in the
 * high 32 bits and its place in the low 32.
 *
 * <p>The rows of a group lie far apart, so nearly every read misses the cache. A loop that does nothing but read lets the
 * processor wait for many at once, which is several times as fast as reading each row when it is appended.
 */
final class Stored {
    private final Type type;
    private final Column[] batches;
    private final Bytes[] data;
    private final boolean hasNulls;
    private final List<Stored> children = new ArrayList<>();

    /** Keeps the reads of {@link #fetch} from being optimised away. */
    @SuppressWarnings("UnusedVariable")
    private int fetched;

    /** There must be at least one batch. */
    Stored(List<Column> columns) {
        batches = columns.toArray(Column[]::new);
        data = columns.stream().map(Column::data).toArray(Bytes[]::new);
        type = batches[0].type();
        hasNulls = Arrays.stream(batches).anyMatch(batch -> batch.validity() != null);
        for (int i = 0; i < type.children().size(); i++) {
            int child = i;
            children.add(new Stored(
                    columns.stream().map(batch -> batch.children().get(child)).toList()));
        }
    }

    static long reference(int batch, int row) {
        return (long) batch << 32 | row;
    }

    static int batch(long reference) {
        return (int) (reference >>> 32);
    }

    void gather(long[] references, ColumnBuilder out) {
        if (type.width() == 8 && !hasNulls) {
            long[] values = new long[references.length];
            for (int i = 0; i < values.length; i++) {
                values[i] = data[batch(references[i])].getLong(8L * (int) references[i]);
            }
            out.appendPacked(values.length, packed -> packed.asLongBuffer().put(values));
            return;
        }
        fetch(references);
        for (long reference : references) {
            out.append(batches[batch(reference)], (int) reference);
        }
    }

    Column gather(long[] references) {
        ColumnBuilder out = new ColumnBuilder(type, references.length);
        gather(references, out);
        return out.build();
    }

    /** Brings the start of each row into the cache. */
    private void fetch(long[] references) {
        int sum = 0;
        for (int i = 0; hasNulls && i < references.length; i++) {
            Column batch = batches[batch(references[i])];
            sum += (int) references[i] < batch.length() && batch.isNull((int) references[i]) ? 1 : 0;
        }
        long[] starts = references;
        if (type.layout().hasOffsets() || type.layout() == Kind.Layout.FIXED_LIST) {
            starts = new long[references.length];
            for (int i = 0; i < starts.length; i++) {
                int batch = batch(references[i]);
                starts[i] = reference(batch, batches[batch].start((int) references[i]));
            }
        }
        int width = type.layout() == Kind.Layout.BYTES ? 1 : type.width();
        for (int i = 0; width > 0 && i < starts.length; i++) {
            Bytes bytes = data[batch(starts[i])];
            long at = (long) width * (int) starts[i];
            sum += at < bytes.size() ? bytes.getByte(at) : 0;
        }
        fetched = sum;
        for (Stored child : children) {
            child.fetch(starts);
        }
    }
}
