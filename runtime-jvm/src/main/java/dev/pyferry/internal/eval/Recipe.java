package dev.pyferry.internal.eval;

import dev.pyferry.BindingException;
import dev.pyferry.Mode;
import dev.pyferry.Shape;
import dev.pyferry.View;
import dev.pyferry.internal.codec.Codec;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Slice;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.protocol.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Everything that one trip to Python does. It is checked here, and described to the workers as a plan.
 *
 * @param columns the columns of a body
 * @param outputs the invocations whose results come back
 * @param isolate whether a row that fails leaves the others to go on
 * @param details what the shape needs to know besides, as SPEC.md lists it
 */
public record Recipe(
        Shape shape,
        List<Type> columns,
        List<Invocation> invocations,
        List<Integer> outputs,
        boolean isolate,
        Json details) {

    /** One scalar function of all the columns. */
    public static Recipe scalar(Use use, List<Type> columns, boolean isolate) {
        return new Recipe(
                Shape.SCALAR, columns, List.of(Invocation.of(use, columns, 0)), List.of(0), isolate, Json.EMPTY);
    }

    /** The type of each output. */
    public List<Type> results() {
        return outputs.stream()
                .map(output -> invocations.get(output).result(shape))
                .toList();
    }

    /** The one column of a result's body. Several outputs are its fields, and a table's rows say where they are from. */
    Type result() {
        List<Type> results = results();
        if (shape == Shape.TABLE) {
            return Type.struct(
                    List.of(Type.of(Kind.INT32).named("row"), results.get(0).named("value")));
        }
        return results.size() == 1
                ? results.get(0)
                : Type.struct(IntStream.range(0, results.size())
                        .mapToObj(i -> results.get(i).named("" + i))
                        .toList());
    }

    /** One output's part of some results. */
    public List<Slice> output(int index, List<Slice> results) {
        return outputs.size() == 1
                ? results
                : results.stream().map(slice -> slice.child(index)).toList();
    }

    boolean isVectorised() {
        return invocations.stream().anyMatch(invocation -> invocation.isVectorised(shape));
    }

    /** Of the modes that callers have chosen, the one that can carry the most. */
    Mode mode() {
        return invocations.stream()
                .map(invocation -> invocation.use().options().mode())
                .filter(chosen -> chosen != Mode.AUTO)
                .min(Comparator.naturalOrder())
                .orElse(Mode.AUTO);
    }

    /** Checks that the workers can do this, and settles the encoding. */
    Codec check(Json hello) {
        int sides = Math.max(1, details.list("sides", Long.class).size());
        invocations.forEach(invocation -> invocation.check(shape, sides));
        List<String> capabilities = hello.list("capabilities", String.class);
        Mode mode = mode();
        Codec codec = mode == Mode.AUTO || mode == Mode.ARROW ? Codec.ARROW : Codec.PICKLE;
        if (mode == Mode.AUTO && !isVectorised()) {
            // Making Python objects is the whole cost for a row function, and these need no package to do it.
            codec = Stream.of(Codec.PACKED, Codec.PICKLE)
                    .filter(each -> capabilities.contains(Invocation.wire(each)))
                    .findFirst()
                    .orElse(codec);
        }
        for (Invocation invocation : invocations) {
            View view = invocation.view(shape);
            String name = Invocation.wire(view);
            if (invocation.isVectorised(shape) && codec != Codec.ARROW) {
                throw new BindingException(invocation.label() + " takes whole batches (" + name + "), which " + mode
                        + " cannot carry. Use ARROW or AUTO.");
            }
            String calling = invocation.use().takesWholeValues() ? "whole" : Invocation.wire(shape);
            for (String needed : List.of(Invocation.wire(codec), name, calling)) {
                if (!capabilities.contains(needed)) {
                    List<String> packages = new ArrayList<>(List.of("pyarrow", "numpy"));
                    if (view == View.PANDAS || view == View.POLARS) {
                        packages.add(name);
                    }
                    throw new BindingException(invocation.label() + " needs " + needed
                            + ", which the worker does not have."
                            + (hello.has("python")
                                    ? " Run: " + hello.text("python") + " -m pip install " + String.join(" ", packages)
                                    : ""));
                }
            }
        }
        return codec;
    }

    Json request(Codec codec) {
        return details.with("op", "plan")
                .with("shape", Invocation.wire(shape))
                .with("encoding", Invocation.wire(codec))
                .with("isolate", isolate)
                .with("columns", columns.stream().map(Type::toJson).toList())
                .with(
                        "functions",
                        invocations.stream()
                                .map(invocation -> invocation.toJson(shape))
                                .toList())
                .with("outputs", outputs.stream().map(Integer::longValue).toList())
                .with("result", result().toJson());
    }
}
