package dev.pyferry.internal.vectors;

import dev.pyferry.Shape;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.Slice;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.groups.GroupFeeder;
import dev.pyferry.internal.groups.GroupFeeder.Packed;
import dev.pyferry.internal.groups.Grouping;
import dev.pyferry.internal.plan.Plan;
import dev.pyferry.internal.run.StreamRun;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;

/**
 * Produces the output of the grouped shapes. The rows that a grouped map or a table function returns are the whole
 * output. An aggregate's values are put beside their keys, and a window's beside their rows. Those keys and rows wait
 * on the host meanwhile.
 */
final class GroupStream implements Producer {
    private record Waiting(List<Slice> columns, int rows) {}

    private final Plan plan;
    private final Table table;
    private final Grouping grouping;
    private final StreamRun<Integer> flow;
    private final Deque<Waiting> waiting = new ArrayDeque<>();
    private final Backlog backlog = new Backlog();

    GroupStream(Plan plan, Table table, Grouping grouping, List<Type> keys, List<GroupFeeder.Side> sides) {
        this.plan = plan;
        this.table = table;
        this.grouping = grouping;
        flow = new StreamRun<>(plan, new GroupFeeder(plan, grouping, keys, sides, this::packed));
    }

    private void packed(Packed frame) {
        if (plan.shape() == Shape.WINDOW) {
            waiting.add(new Waiting(frame.kept(), frame.rows()));
        } else if (plan.shape() == Shape.AGGREGATE && frame.groups() > 0) {
            waiting.add(new Waiting(frame.keys(), frame.groups()));
        }
    }

    @Override
    public boolean next(VectorSchemaRoot output, DictionaryProvider dictionaries) throws IOException {
        while (waiting.isEmpty() || backlog.rows() < waiting.element().rows) {
            StreamRun.Output<Integer> results = flow.next();
            if (results == null) {
                if (!waiting.isEmpty() || backlog.rows() > 0) {
                    throw Backlog.mismatch(plan.label());
                }
                grouping.close();
                return false;
            }
            if (plan.shape() == Shape.GROUPED_MAP || plan.shape() == Shape.TABLE) {
                Column rows = plan.shape() == Shape.TABLE
                        ? results.column().children().get(1)
                        : results.column();
                table.load(Table.spread(rows), results.column().length(), output);
                return true;
            }
            backlog.add(results.column());
        }
        Waiting next = waiting.remove();
        List<Slice> values = backlog.take(next.rows);
        List<List<Slice>> contents =
                new ArrayList<>(next.columns.stream().map(List::of).toList());
        for (int i = 0; i < plan.request().outputs().size(); i++) {
            contents.add(plan.request().output(i, values));
        }
        table.load(contents, next.rows, output);
        return true;
    }

    @Override
    public void close() {
        flow.close();
        grouping.close();
    }
}
