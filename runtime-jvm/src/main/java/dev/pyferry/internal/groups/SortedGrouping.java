package dev.pyferry.internal.groups;

import dev.pyferry.PyFerryException;
import dev.pyferry.Remedy;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.plan.Failures;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Groups of inputs that are sorted by key, a batch at a time. Each row is checked against the one before it. */
public final class SortedGrouping implements Grouping {
    private final class Cursor {
        final Rows.Source source;

        @Nullable
        Rows batch = new Rows(List.of(), List.of(), 0);

        int row;
        long rowsBefore;
        /** The keys of the last row of the batch before this one. */
        @Nullable
        List<Column> previous;

        /** This is null until the first row has been read. */
        @Nullable
        OrderCheck order;

        Cursor(Rows.Source source) {
            this.source = source;
        }

        /** The batch that holds the next row, or null at the end. */
        @Nullable
        Rows peek() throws IOException {
            while (batch != null && row == batch.count()) {
                previous = row > 0 ? copy(batch.keys(), row - 1) : previous;
                rowsBefore += row;
                row = 0;
                batch = source.next();
                if (batch != null) {
                    check(batch);
                }
            }
            return batch;
        }

        private void check(Rows rows) {
            List<Column> keys = rows.keys();
            for (int i = 0; i < rows.count(); i++) {
                List<Column> before = i > 0 ? keys : previous;
                if (order == null || before == null) {
                    order = new OrderCheck(keys, keyCount, cursors.size() > 1);
                } else if (!order.allows(before, Math.max(0, i - 1), keys, i)) {
                    throw new PyFerryException(
                            "The input is not sorted by "
                                    + keys.stream()
                                            .map(key -> key.type().name())
                                            .toList() + ": the key"
                                    + Failures.forRow(rowsBefore + i) + " belongs before the one above it.",
                            Remedy.SORT_INPUT,
                            null);
                }
            }
        }
    }

    private final List<Cursor> cursors = new ArrayList<>();
    private final int keyCount;
    private @Nullable List<Column> key;

    public SortedGrouping(List<Rows.Source> sources, int keyCount) {
        sources.forEach(source -> cursors.add(new Cursor(source)));
        this.keyCount = keyCount;
    }

    private static List<Column> copy(List<Column> columns, int row) {
        List<Column> copies = new ArrayList<>(columns.size());
        for (Column column : columns) {
            ColumnBuilder builder = new ColumnBuilder(column.type(), 1);
            builder.append(column, row);
            copies.add(builder.build());
        }
        return copies;
    }

    @Override
    public boolean next() throws IOException {
        key = null;
        for (Cursor cursor : cursors) {
            Rows rows = cursor.peek();
            if (rows != null && (key == null || Keys.compare(rows.keys(), cursor.row, key, 0, 0, keyCount) < 0)) {
                key = copy(rows.keys(), cursor.row);
            }
        }
        return key != null;
    }

    @Override
    public void appendKey(List<ColumnBuilder> keys) {
        for (int i = 0; key != null && i < keyCount; i++) {
            keys.get(i).append(key.get(i), 0);
        }
    }

    @Override
    public int take(int side, List<ColumnBuilder> values, int most) throws IOException {
        Cursor cursor = cursors.get(side);
        int taken = 0;
        for (Rows rows = current(cursor); rows != null && taken < most; rows = current(cursor)) {
            for (int i = 0; i < values.size(); i++) {
                values.get(i).append(rows.values().get(i), cursor.row);
            }
            cursor.row++;
            taken++;
        }
        return taken;
    }

    @Override
    public boolean hasRows(int side) throws IOException {
        return current(cursors.get(side)) != null;
    }

    /** The batch of the cursor's next row, if that row is in this group. */
    private @Nullable Rows current(Cursor cursor) throws IOException {
        Rows rows = cursor.peek();
        return rows != null && key != null && Keys.compare(rows.keys(), cursor.row, key, 0, 0, keyCount) == 0
                ? rows
                : null;
    }
}
