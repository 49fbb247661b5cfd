package dev.pyferry.internal.binding;

import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.vectors.ColumnReader;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;

/** A stream of Java objects as the rows of an input. */
public final class RecordInput implements ColumnReader.RowSource {
    private final Mapping mapping;
    private final Stream<?> stream;
    private final Iterator<?> items;

    private RecordInput(Mapping mapping, Stream<?> stream) {
        this.mapping = mapping;
        this.stream = stream;
        items = stream.iterator();
    }

    public static ArrowReader open(Class<?> type, Stream<?> rows) {
        Mapping mapping = Values.mapping(type);
        Type item = mapping.type();
        Type row = item.kind() == Kind.STRUCT ? item : Type.struct(List.of(item.named("value")));
        return new ColumnReader(row, new RecordInput(mapping, rows));
    }

    @Override
    public boolean appendNext(ColumnBuilder rows, long number) {
        if (!items.hasNext()) {
            return false;
        }
        Object item = items.next();
        try {
            if (mapping.type().kind() != Kind.STRUCT) {
                mapping.write(rows.child(0), item);
                rows.appendNested();
            } else if (item == null) {
                throw new Unfit(null, "a row cannot be null. Only its components can.");
            } else {
                mapping.write(rows, item);
            }
        } catch (Unfit e) {
            throw e.in("Records.of", "was given", number);
        }
        return true;
    }

    @Override
    public void close() {
        stream.close();
    }
}
