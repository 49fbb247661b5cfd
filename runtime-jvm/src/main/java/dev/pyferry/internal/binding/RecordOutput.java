package dev.pyferry.internal.binding;

import dev.pyferry.BindingException;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.vectors.ReaderColumns;
import dev.pyferry.internal.vectors.Readers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Spliterator;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a reader as Java objects. Each batch is cast to the mapping's type on the heap, so that nothing here
 * points into the reader's memory once that is freed. A row that cannot be cast fails only when its turn comes.
 */
public final class RecordOutput<T> implements Spliterator<T> {
    private final ReaderColumns columns;
    private final Mapping mapping;
    /** Whether each row is the value of the only column, and not made of several columns. */
    private final boolean single;

    private final Type source;
    private final Casts.Cast cast;
    private Column batch;
    private @Nullable Unfit afterBatch;
    private int next;
    private long rowsRead;
    private boolean ended;
    private boolean closed;

    private RecordOutput(Class<T> type, ArrowReader reader) {
        columns = new ReaderColumns(reader);
        mapping = Mappings.ofColumns(new JavaType(type, List.of()));
        String name = type.getSimpleName();
        List<String> names = columns.names();
        List<Type> fields = mapping.type().children();
        boolean record = mapping.type().kind() == Kind.STRUCT;
        if (!record && names.size() > 1) {
            throw new BindingException(name + " takes one column, but there are " + names + ". Read a record.");
        }
        List<Type> selected = new ArrayList<>();
        if (names.size() == 1) {
            selected.add(columns.select(names.get(0)));
        } else {
            fields.forEach(field -> selected.add(columns.select(names.get(Casts.find(field, names, name)))));
        }
        single = !record || (names.size() == 1 && holdsRecords(selected.get(0), fields));
        source = single ? selected.get(0) : Type.struct(selected);
        cast = Casts.of(source, mapping.type(), name);
        batch = new ColumnBuilder(mapping.type(), 0).build();
    }

    /**
     * Tells whether the only column, a struct such as a scalar function gives, holds the records themselves. It does,
     * unless the record is only a wrapper with that struct as its component.
     */
    private static boolean holdsRecords(Type column, List<Type> fields) {
        return column.kind() == Kind.STRUCT
                && !(fields.size() == 1
                        && fields.get(0).kind() == Kind.STRUCT
                        && fields.get(0).name().equals(column.name()));
    }

    public static <T> Stream<T> stream(Class<T> type, ArrowReader reader) {
        try {
            RecordOutput<T> rows = new RecordOutput<>(type, reader);
            return StreamSupport.stream(rows, false).onClose(rows::close);
        } catch (RuntimeException | Error e) {
            Readers.closeAfter(e, reader);
            throw e;
        }
    }

    @Override
    @SuppressWarnings({"unchecked", "NullAway"}) // The mapping is that of T, and a null row is a null item.
    public boolean tryAdvance(Consumer<? super T> action) {
        if (ended) {
            return false;
        } else if (closed) {
            // A stream that was cut short must never look like a finished one.
            throw new IllegalStateException("This stream has failed, or is closed.");
        }
        try {
            Object row;
            try {
                if (!hasRow()) {
                    ended = true;
                    close();
                    return false;
                }
                row = mapping.read(batch, next++);
            } catch (Unfit e) {
                throw e.in("The result", "holds", rowsRead);
            }
            rowsRead++;
            action.accept((T) row);
            return true;
        } catch (RuntimeException | Error e) {
            Readers.closeAfter(e, this::close);
            throw e;
        }
    }

    private boolean hasRow() {
        while (next == batch.length()) {
            if (afterBatch != null) {
                throw afterBatch;
            }
            List<Column> read;
            try {
                read = columns.next();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            if (read == null) {
                return false;
            }
            int rows = read.get(0).length();
            load(single ? read.get(0) : new Column(source, rows, null, Bytes.EMPTY, Bytes.EMPTY, read));
        }
        return true;
    }

    private void load(Column rows) {
        ColumnBuilder builder = new ColumnBuilder(mapping.type(), rows.length());
        int row = 0;
        try {
            for (; row < rows.length(); row++) {
                cast.append(rows, row, builder);
            }
        } catch (Unfit e) {
            builder.truncate(row);
            afterBatch = e;
        }
        batch = builder.build();
        next = 0;
    }

    private void close() {
        if (!closed) {
            closed = true;
            try {
                columns.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** The workers are already parallel, and a split would have to buffer rows. */
    @Override
    public @Nullable Spliterator<T> trySplit() {
        return null;
    }

    @Override
    public long estimateSize() {
        return Long.MAX_VALUE;
    }

    @Override
    public int characteristics() {
        return ORDERED;
    }
}
