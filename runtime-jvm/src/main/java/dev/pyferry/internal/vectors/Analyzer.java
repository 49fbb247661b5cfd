package dev.pyferry.internal.vectors;

import dev.pyferry.BindingException;
import dev.pyferry.Shape;
import dev.pyferry.View;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Slice;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.plan.Details;
import dev.pyferry.internal.plan.Failures;
import dev.pyferry.internal.plan.Library;
import dev.pyferry.internal.plan.Plan;
import dev.pyferry.internal.plan.PlanFunction;
import dev.pyferry.internal.plan.PlanRequest;
import dev.pyferry.internal.plan.UdfSpec;
import dev.pyferry.internal.protocol.Json;
import dev.pyferry.internal.run.StreamRun;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;

/**
 * Runs the {@code analyze} method of a table class. This is an ordinary call of the table shape, so it has the usual
 * timeout and errors. Its one row holds the value of each constant and a null for each other argument, and it yields one
 * string of JSON.
 */
public final class Analyzer {
    private Analyzer() {}

    /** Reads only the types of the input, and none of its rows. */
    public static Json run(Library library, VectorSchemaRoot input, DictionaryProvider dictionaries, Term.Call call) {
        UdfSpec given = call.spec();
        if (!given.function().signature().analyzes()) {
            throw new BindingException(given.function().label() + " is not a table class that leaves its return type"
                    + " to an analyze method.");
        }
        UdfSpec spec = given.withReturns(Type.of(Kind.STRING).nullable(false))
                .withOptions(given.options().withView(View.VALUES))
                .withTable(given.table().asAnalyzing());
        Inputs inputs = new Inputs(input, dictionaries);
        PlanFunction planned = inputs.invoke(new Term.Call(spec, call.arguments()));
        List<Type> types = inputs.types();
        Plan plan =
                library.plan(new PlanRequest(Shape.TABLE, types, List.of(planned), List.of(0), false, Details.NONE));
        List<Slice> row = IntStream.range(0, types.size())
                .mapToObj(i -> value(call.arguments().get(i).term(), types.get(i)))
                .toList();
        try (StreamRun<Integer> run = new StreamRun<>(plan, each -> {
            each.send(each.open(), row, 1, 1, Failures.NO_ROW, true, 0);
            return false;
        })) {
            StreamRun.Output<Integer> output = run.next();
            if (output == null || run.next() != null) {
                throw Backlog.mismatch(plan.label());
            }
            return Json.parse(ByteBuffer.wrap(
                    output.column().children().get(1).getBytes(0).toArray()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Slice value(Term term, Type type) {
        ColumnBuilder builder = new ColumnBuilder(type, 1);
        if (term instanceof Term.Constant constant) {
            builder.append(constant.value(), 0);
        } else {
            builder.appendNull();
        }
        return builder.build().all();
    }
}
