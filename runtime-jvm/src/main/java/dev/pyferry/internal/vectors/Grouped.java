package dev.pyferry.internal.vectors;

import dev.pyferry.BindingException;
import dev.pyferry.Shape;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.groups.GroupFeeder;
import dev.pyferry.internal.groups.GroupFeeder.Side;
import dev.pyferry.internal.groups.Grouping;
import dev.pyferry.internal.groups.HashGrouping;
import dev.pyferry.internal.groups.OrderColumns;
import dev.pyferry.internal.groups.Rows;
import dev.pyferry.internal.groups.SortedGrouping;
import dev.pyferry.internal.plan.Details;
import dev.pyferry.internal.plan.Library;
import dev.pyferry.internal.plan.Plan;
import dev.pyferry.internal.plan.PlanFunction;
import dev.pyferry.internal.plan.PlanRequest;
import dev.pyferry.internal.plan.UdfSpec;
import dev.pyferry.internal.plan.WindowBounds;
import dev.pyferry.internal.protocol.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Sets up one grouped call: its keys, the columns of each side, its plan and its output. */
public final class Grouped {
    /** By which columns to group, in what order within a group, and whether the input is already so. */
    public record By(List<String> keys, List<OrderColumns.Order> order, boolean sorted) {
        List<String> orderColumns() {
            return order.stream().map(OrderColumns.Order::column).toList();
        }
    }

    private final Library library;
    private final By by;
    private final List<ArrowReader> readers;
    /**
     * What is read from each side, in this order: the keys, the order columns, the columns for Python, and those for
     * the output.
     */
    private final List<Inputs> inputs = new ArrayList<>();

    private final List<Type> keys;
    private final List<Side> sides = new ArrayList<>();

    public Grouped(Library library, By by, List<ArrowReader> readers) {
        this.library = library;
        this.by = by;
        this.readers = readers;
        List<Type> keysOfSides = new ArrayList<>();
        for (ArrowReader reader : readers) {
            Inputs side = Readers.inputs(reader);
            inputs.add(side);
            keysOfSides.add(Type.struct(side.addAll(by.keys)));
            side.addAll(by.orderColumns()).forEach(OrderColumns::check);
        }
        Type left = keysOfSides.get(0);
        Type right = keysOfSides.get(readers.size() - 1);
        if (!left.holdsSame(right)) {
            throw new BindingException("The keys " + by.keys + " have different types on the two sides: "
                    + inputs.stream()
                            .map(side -> by.keys.stream()
                                    .map(key -> side.fields.get(side.find(key)))
                                    .toList())
                            .toList()
                    + ". Cast one side.");
        }
        keys = left.union(right).children();
    }

    /** With no columns named, the function gets all of them. */
    public ArrowReader map(UdfSpec spec, List<String> columns) {
        List<Type> all = new ArrayList<>();
        for (Inputs side : inputs) {
            List<Type> types = side.addAll(columns.isEmpty() ? side.names() : columns);
            sides.add(new Side(types, types.size()));
            all.addAll(types);
        }
        PlanFunction planned = PlanFunction.of(spec, all, keys.size());
        return open(Shape.GROUPED_MAP, List.of(planned), Json.EMPTY, Table.spread(planned.result(Shape.GROUPED_MAP)));
    }

    /** Aggregates each group or, given the bounds of a window, a span of rows for each row. */
    public ArrowReader aggregate(Shape shape, List<Term.Named> terms, WindowBounds bounds) {
        Inputs input = inputs.get(0);
        List<String> names = Projection.names(terms);
        List<Type> columns = new ArrayList<>();
        List<PlanFunction> functions = new ArrayList<>();
        for (Term.Named term : terms) {
            functions.add(invoke(Projection.call(term), columns, " to aggregate."));
        }
        List<Type> ends = input.addAll(bounds.ends());
        List<Type> order = bounds.isRange() ? input.addAll(by.orderColumns()) : List.of();
        Json window =
                bounds.toJson(ends, order, !order.isEmpty() && by.order.get(0).descending());
        if (bounds.isRange()) {
            library.require("range", "A window over a range");
        }
        columns.addAll(ends);
        columns.addAll(order);
        int sent = columns.size();
        List<Type> output = new ArrayList<>(keys);
        if (shape == Shape.WINDOW) {
            output = new ArrayList<>(input.addAllBut(names));
            columns.addAll(output);
        }
        sides.add(new Side(columns, sent));
        for (int i = 0; i < names.size(); i++) {
            output.add(functions.get(i).result(shape).named(names.get(i)));
        }
        return open(shape, functions, window, output);
    }

    /** Gives a table function the rows of each group in turn, with a new object of its class for each. */
    public ArrowReader table(Term.Call call) {
        library.require("partitions", "A table function over groups");
        List<Type> columns = new ArrayList<>();
        PlanFunction planned = invoke(call, columns, " for its partitions.");
        sides.add(new Side(columns, columns.size()));
        return open(Shape.TABLE, List.of(planned), Json.EMPTY, Table.spread(planned.result(Shape.TABLE)));
    }

    /** Adds a call's arguments to the columns that are sent. */
    private PlanFunction invoke(Term.Call call, List<Type> columns, String purpose) {
        if (call.arguments().isEmpty()) {
            throw new BindingException(call.spec().function().label() + " needs a column" + purpose);
        }
        List<PlanFunction.Argument> arguments = new ArrayList<>();
        for (Term.Named argument : call.arguments()) {
            Type type = inputs.get(0).add(argument);
            arguments.add(new PlanFunction.Argument(type, keys.size() + columns.size(), argument.keyword()));
            columns.add(type);
        }
        return new PlanFunction(call.spec(), arguments);
    }

    private ArrowReader open(Shape shape, List<PlanFunction> functions, Json window, List<Type> output) {
        Table table = new Table(output);
        Details details = Details.ofGroups(
                keys.size(), sides.stream().map(side -> (long) side.sent()).toList(), window);
        List<Integer> outputs = IntStream.range(0, functions.size()).boxed().toList();
        Plan plan = library.plan(
                new PlanRequest(shape, GroupFeeder.columns(keys, sides), functions, outputs, false, details));
        List<Rows.Source> sources =
                IntStream.range(0, readers.size()).mapToObj(this::source).toList();
        // With no key and no order, any input is sorted.
        Grouping grouping = by.sorted || (by.keys.isEmpty() && by.order.isEmpty())
                ? new SortedGrouping(sources, keys.size())
                : new HashGrouping(sources, keys.size(), inputs.get(0).allocator);
        return new ResultReader(
                readers, inputs, table.fields(), plan, new GroupStream(plan, table, grouping, keys, sides));
    }

    private Rows.Source source(int side) {
        ArrowReader reader = readers.get(side);
        int keyColumns = by.keys.size() + by.order.size();
        return () -> {
            List<Column> columns = inputs.get(side).pull(reader);
            if (columns == null) {
                return null;
            }
            List<Column> keysAndOrder = new ArrayList<>(columns.subList(0, keyColumns));
            for (int i = by.keys.size(); i < keyColumns; i++) {
                keysAndOrder.set(i, by.order.get(i - by.keys.size()).sortable(columns.get(i)));
            }
            return new Rows(
                    keysAndOrder,
                    List.copyOf(columns.subList(keyColumns, columns.size())),
                    reader.getVectorSchemaRoot().getRowCount());
        };
    }
}
