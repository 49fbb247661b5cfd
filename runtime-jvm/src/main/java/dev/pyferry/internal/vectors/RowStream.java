package dev.pyferry.internal.vectors;

import dev.pyferry.BindingException;
import dev.pyferry.Shape;
import dev.pyferry.View;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Slice;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.plan.Details;
import dev.pyferry.internal.plan.Library;
import dev.pyferry.internal.plan.Plan;
import dev.pyferry.internal.plan.PlanFunction;
import dev.pyferry.internal.plan.PlanRequest;
import dev.pyferry.internal.plan.UdfSpec;
import dev.pyferry.internal.run.StreamRun;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** The rows that a map or a table function yields, in the batches in which they arrive. */
public final class RowStream implements Producer {
    private final StreamRun<BatchFeeder.Origin> flow;
    private final Table table;
    private final boolean isTable;
    private final List<Type> kept;

    private RowStream(StreamRun<BatchFeeder.Origin> flow, Table table, boolean isTable, List<Type> kept) {
        this.flow = flow;
        this.table = table;
        this.isTable = isTable;
        this.kept = kept;
    }

    /**
     * Starts a map or a table function over the input.
     *
     * @param lateral whether each yielded row comes after the columns of the row that it is from
     * @param only which of those columns to keep, or null to keep them all
     */
    public static ArrowReader open(
            Library library,
            ArrowReader input,
            Shape shape,
            Term.Call call,
            boolean lateral,
            @Nullable List<String> only) {
        Inputs inputs = Readers.inputs(input);
        UdfSpec spec = call.spec();
        List<Term.Named> given =
                call.arguments().isEmpty() && shape == Shape.MAP ? Term.references(inputs.names()) : call.arguments();
        PlanFunction planned = inputs.invoke(new Term.Call(spec, given));
        if (lateral && planned.view(shape) != View.VALUES) {
            throw new BindingException(spec.function().label()
                    + " takes whole batches, so its rows do not say which row they are from. Use flatMap.");
        }
        Plan plan =
                library.plan(new PlanRequest(shape, inputs.types(), List.of(planned), List.of(0), false, Details.NONE));

        List<Type> yielded = Table.spread(planned.result(shape));
        List<String> taken = yielded.stream().map(Type::name).toList();
        List<String> wanted = lateral ? Objects.requireNonNullElse(only, inputs.names()) : List.of();
        List<Type> kept = inputs.addAll(
                wanted.stream().filter(name -> !taken.contains(name)).toList());
        List<Type> columns = new ArrayList<>(kept);
        columns.addAll(yielded);
        Table table = new Table(columns);

        BatchFeeder feeder = new BatchFeeder(
                input, inputs, plan, planned.isStateful(shape) ? spec.parallel() : 0, (root, number) -> {});
        RowStream stream = new RowStream(new StreamRun<>(plan, feeder), table, shape == Shape.TABLE, kept);
        return new ResultReader(List.of(input), List.of(inputs), table.fields(), plan, stream);
    }

    @Override
    public boolean next(VectorSchemaRoot output, DictionaryProvider dictionaries) throws IOException {
        StreamRun.Output<BatchFeeder.Origin> results = flow.next();
        if (results == null) {
            return false;
        }
        Column column = results.column();
        List<List<Slice>> contents = new ArrayList<>();
        for (int i = 0; i < kept.size(); i++) {
            // Rows that are yielded at the end of the input are from no row.
            Slice source = results.tag().kept().isEmpty()
                    ? new ColumnBuilder(kept.get(i), 0).build().all()
                    : results.tag().kept().get(i);
            Column from = column.children().get(0);
            contents.add(List.of(Table.gather(
                    source.column(),
                    column.length(),
                    row -> from.isNull(row)
                            ? -1
                            : source.from() + Objects.checkIndex((int) from.getLong(row), source.rows()))));
        }
        contents.addAll(Table.spread(isTable ? column.children().get(1) : column));
        table.load(contents, column.length(), output);
        return true;
    }

    @Override
    public void close() {
        flow.close();
    }
}
