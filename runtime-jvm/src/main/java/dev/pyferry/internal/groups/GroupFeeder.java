package dev.pyferry.internal.groups;

import dev.pyferry.Shape;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Slice;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.plan.Failures;
import dev.pyferry.internal.plan.Plan;
import dev.pyferry.internal.run.StreamCall;
import dev.pyferry.internal.run.StreamRun;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Packs groups into frames. A frame has one row for each group: its key, and each of its columns as a list. Many small
 * groups thus travel, and are converted, together. A group that is too large for a frame goes on in further frames of
 * the same call, cut at places that depend on that group alone.
 */
public final class GroupFeeder implements StreamRun.Feeder<Integer> {
    private static final int MAX_STRIDE = 1024;

    /** The columns of one input. The first {@code sent} go to Python, and the rest are only for the output. */
    public record Side(List<Type> columns, int sent) {}

    /** What a frame held, with the key of a group only in the frame that ends it. */
    public record Packed(List<Slice> keys, int groups, List<Slice> kept, int rows) {}

    private final Plan plan;
    private final Grouping grouping;
    private final List<Type> keyTypes;
    private final List<Side> sides;
    private final Consumer<Packed> onPacked;
    /** The call whose last group is still under way. */
    private @Nullable StreamCall<Integer> unfinished;

    private boolean anyGroup;

    public GroupFeeder(Plan plan, Grouping grouping, List<Type> keyTypes, List<Side> sides, Consumer<Packed> onPacked) {
        this.plan = plan;
        this.grouping = grouping;
        this.keyTypes = keyTypes;
        this.sides = sides;
        this.onPacked = onPacked;
    }

    /** The columns of a frame. */
    public static List<Type> columns(List<Type> keyTypes, List<Side> sides) {
        List<Type> columns = new ArrayList<>(keyTypes);
        sides.forEach(side -> side.columns
                .subList(0, side.sent)
                .forEach(type -> columns.add(Type.list(type).named(type.name()))));
        return columns;
    }

    @Override
    public boolean feed(StreamRun<Integer> flow) throws IOException {
        Draft frame = new Draft();
        if (unfinished != null) {
            frame.send(flow, unfinished, frame.addGroup());
            return true;
        }
        int wanted = plan.pacedRows();
        boolean more = true;
        boolean whole = true;
        while (whole && frame.rows < wanted && frame.bytes() < Plan.MAX_JOB_BYTES && more) {
            more = grouping.next();
            whole = !more || frame.addGroup();
        }
        // An aggregate with no key has one group even when there are no rows.
        if (!more && !anyGroup && keyTypes.isEmpty() && plan.shape() == Shape.AGGREGATE) {
            frame.endGroup();
        }
        if (frame.groups > 0) {
            frame.send(flow, flow.open(), whole);
        }
        return more;
    }

    /** A frame that is being filled. */
    private final class Draft {
        final List<ColumnBuilder> keys = builders(keyTypes);
        final List<ColumnBuilder> lists = new ArrayList<>();
        final List<List<ColumnBuilder>> values = new ArrayList<>();
        int groups;
        int rows;

        Draft() {
            for (Side side : sides) {
                List<ColumnBuilder> own = builders(columns(List.of(), List.of(side)));
                lists.addAll(own);
                List<ColumnBuilder> items =
                        new ArrayList<>(own.stream().map(list -> list.child(0)).toList());
                items.addAll(builders(side.columns.subList(side.sent, side.columns.size())));
                values.add(items);
            }
        }

        private static List<ColumnBuilder> builders(List<Type> types) {
            return types.stream().map(type -> new ColumnBuilder(type, 16)).toList();
        }

        /** Adds the current group, or as much of it as one frame takes. Returns whether that was the rest of it. */
        boolean addGroup() throws IOException {
            grouping.appendKey(keys);
            long bytesBefore = bytes();
            int taken = 0;
            boolean whole = true;
            for (int side = 0; side < sides.size() && whole; side++) {
                // The stride starts at one row and grows, because even a few rows may be more than a frame can hold.
                for (int stride = 1; whole && grouping.hasRows(side); stride = Math.min(16 * stride, MAX_STRIDE)) {
                    whole = taken == 0 || (taken < plan.batchRows() && bytes() - bytesBefore < Plan.MAX_JOB_BYTES);
                    taken += whole
                            ? grouping.take(side, values.get(side), Math.min(stride, plan.batchRows() - taken))
                            : 0;
                }
            }
            rows += taken;
            endGroup();
            return whole;
        }

        void endGroup() {
            lists.forEach(ColumnBuilder::appendNested);
            groups++;
            anyGroup = true;
        }

        long bytes() {
            long bytes = 0;
            for (List<ColumnBuilder> side : values) {
                bytes += ColumnBuilder.bytes(side);
            }
            return bytes;
        }

        /** @param whole whether the last group ends here */
        void send(StreamRun<Integer> flow, StreamCall<Integer> task, boolean whole) {
            unfinished = whole ? null : task;
            List<Column> columns = new ArrayList<>(built(keys));
            int ended = whole ? groups : groups - 1;
            List<ColumnBuilder> kept =
                    values.get(0).subList(sides.get(0).sent, values.get(0).size());
            onPacked.accept(new Packed(Slice.of(columns, 0, ended), ended, Slice.of(built(kept), 0, rows), rows));
            columns.addAll(built(lists));
            flow.send(task, Slice.of(columns, 0, groups), groups, rows, Failures.NO_ROW, whole, 0);
        }

        private static List<Column> built(List<ColumnBuilder> builders) {
            return builders.stream().map(ColumnBuilder::build).toList();
        }
    }
}
