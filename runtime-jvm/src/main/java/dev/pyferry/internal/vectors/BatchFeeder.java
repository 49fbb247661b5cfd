package dev.pyferry.internal.vectors;

import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.Packing;
import dev.pyferry.internal.columns.Slice;
import dev.pyferry.internal.plan.Plan;
import dev.pyferry.internal.run.StreamCall;
import dev.pyferry.internal.run.StreamRun;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjIntConsumer;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Feeds a flow with the batches of a reader: each piece to a call of its own, or all to the same few calls. */
final class BatchFeeder implements StreamRun.Feeder<BatchFeeder.Origin> {
    /**
     * Where an input went, and what stays on the host for its results.
     *
     * @param kept the rows of the columns that are not sent; none for the end of a call's input
     */
    record Origin(int call, List<Slice> kept) {}

    private final ArrowReader input;
    private final Inputs inputs;
    private final Plan plan;
    private final int calls;
    private final ObjIntConsumer<VectorSchemaRoot> onBatch;
    private final List<StreamCall<Origin>> tasks = new ArrayList<>();
    private List<Column> sent = List.of();
    private List<Column> kept = List.of();
    private int rows;
    private int next;
    private long rowsBefore;
    private int call = -1;

    /**
     * @param inputs the plan's columns, then those to keep
     * @param calls how many calls share the batches, in turn; 0 if the function has no state
     * @param onBatch is given each batch, and the number of the call that will get it
     */
    BatchFeeder(ArrowReader input, Inputs inputs, Plan plan, int calls, ObjIntConsumer<VectorSchemaRoot> onBatch) {
        this.input = input;
        this.inputs = inputs;
        this.plan = plan;
        this.calls = calls;
        this.onBatch = onBatch;
    }

    @Override
    public boolean feed(StreamRun<Origin> flow) throws IOException {
        while (tasks.size() < calls) {
            tasks.add(flow.open());
        }
        if (calls > 0 && tasks.stream().allMatch(StreamCall::isOver)) {
            return false;
        }
        while (next == rows) {
            if (!pull()) {
                for (int i = 0; i < calls; i++) {
                    flow.end(tasks.get(i), new Origin(i, List.of()));
                }
                return false;
            }
        }
        int count = plan.fit(sent, next, plan.isVectorised() ? rows - next : Math.min(rows - next, plan.pacedRows()));
        Origin origin = new Origin(call, Slice.of(kept, next, count));
        StreamCall<Origin> task = calls == 0 ? flow.open() : tasks.get(call);
        flow.send(task, Slice.of(sent, next, count), count, count, rowsBefore + next, calls == 0, origin);
        next += count;
        return true;
    }

    private boolean pull() throws IOException {
        List<Column> columns = inputs.pull(input);
        if (columns == null) {
            return false;
        }
        VectorSchemaRoot root = input.getVectorSchemaRoot();
        int sentCount = plan.request().columns().size();
        sent = columns.subList(0, sentCount);
        kept = columns.subList(sentCount, columns.size()).stream()
                .map(Packing::copy)
                .toList();
        rowsBefore += rows;
        rows = root.getRowCount();
        next = 0;
        call = (call + 1) % Math.max(1, calls);
        onBatch.accept(root, call);
        return true;
    }
}
