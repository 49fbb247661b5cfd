package dev.pyferry.internal.plan;

import dev.pyferry.BindingException;
import dev.pyferry.Mode;
import dev.pyferry.Shape;
import dev.pyferry.View;
import dev.pyferry.internal.codec.Codec;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Slice;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.protocol.Hello;
import dev.pyferry.internal.protocol.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that one trip to Python does. It is checked here, and described to the workers as a plan.
 *
 * @param columns the columns of a body
 * @param outputs the functions whose results come back
 * @param isolate whether a row that fails leaves the others to go on
 */
public record PlanRequest(
        Shape shape,
        List<Type> columns,
        List<PlanFunction> functions,
        List<Integer> outputs,
        boolean isolate,
        Details details) {
    private static final String GENERATOR = "generator";

    /** One scalar function of all the columns. */
    public static PlanRequest scalar(UdfSpec spec, List<Type> columns, boolean isolate) {
        List<String> keywords = spec.signature().keywords(columns);
        PlanFunction call = new PlanFunction(
                spec,
                IntStream.range(0, columns.size())
                        .mapToObj(i -> new PlanFunction.Argument(columns.get(i), i, keywords.get(i)))
                        .toList());
        return new PlanRequest(Shape.SCALAR, columns, List.of(call), List.of(0), isolate, Details.NONE);
    }

    public PlanRequest with(List<Details.Callback> callbacks) {
        Details more = new Details(details.keys(), details.sides(), details.window(), callbacks, details.generator());
        return new PlanRequest(shape, columns, functions, outputs, isolate, more);
    }

    /** A generator that is called once. It is a table function, but its items come bare and as soon as they exist. */
    public static PlanRequest generator(UdfSpec spec, List<Type> columns) {
        List<PlanFunction> call = scalar(spec, columns, false).functions();
        return new PlanRequest(
                Shape.TABLE, columns, call, List.of(0), false, new Details(0, List.of(), Json.EMPTY, List.of(), true));
    }

    /** The shape by its name in SPEC.md. */
    private String wireShape() {
        return details.generator() ? GENERATOR : PlanFunction.wire(shape);
    }

    /** The type of each output. */
    public List<Type> results() {
        return outputs.stream()
                .map(output -> functions.get(output).result(shape))
                .toList();
    }

    /** The one column of a result's body. Several outputs are its fields, and a table's rows say where they are from. */
    Type result() {
        List<Type> results = results();
        if (shape == Shape.TABLE && !details.generator()) {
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

    /** Whether a worker serves other calls while these wait. A chain's later functions would need its main thread. */
    boolean awaits() {
        return functions.size() == 1
                && functions.get(0).spec().function().signature().concurrency() > 0;
    }

    boolean isVectorised() {
        return functions.stream().anyMatch(planned -> planned.isVectorised(shape));
    }

    /** Of the modes that callers have chosen, the one that can carry the most. */
    Mode mode() {
        return functions.stream()
                .map(planned -> planned.spec().options().mode())
                .filter(chosen -> chosen != Mode.AUTO)
                .min(Comparator.naturalOrder())
                .orElse(Mode.AUTO);
    }

    private int sides() {
        return Math.max(1, details.sides().size());
    }

    /** Checks that the workers can do this, and settles the encoding. */
    Codec check(Hello hello) {
        functions.forEach(planned -> planned.check(shape, sides(), details.generator()));
        if (details.generator() && !hello.has(GENERATOR)) {
            throw new BindingException(functions.get(0).label() + " needs generator, which the worker does not have.");
        }
        if (functions.get(0).spec().table().needsRoles() && !hello.has("analyze")) {
            throw new BindingException(functions.get(0).label() + " needs analyze, which the worker does not have."
                    + " That is for a table argument, and for a class with an analyze method.");
        }
        Mode mode = mode();
        Codec codec = mode == Mode.AUTO || mode == Mode.ARROW ? Codec.ARROW : Codec.PICKLE;
        if (mode == Mode.AUTO && !isVectorised()) {
            // Making Python objects is the main cost for a row function, and these codecs do that without any
            // third-party package.
            codec = Stream.of(Codec.SPARSE, Codec.PACKED, Codec.PICKLE)
                    .filter(each -> hello.has(PlanFunction.wire(each)))
                    .findFirst()
                    .orElse(codec);
        }
        for (PlanFunction planned : functions) {
            View view = planned.view(shape);
            String name = PlanFunction.wire(view);
            if (planned.isVectorised(shape) && codec != Codec.ARROW) {
                throw new BindingException(planned.label() + " takes whole batches (" + name + "), which " + mode
                        + " cannot carry. Use ARROW or AUTO.");
            }
            String calling = planned.spec().takesWholeValues() ? "whole" : wireShape();
            for (String needed : List.of(PlanFunction.wire(codec), name, calling)) {
                if (!hello.has(needed)) {
                    List<String> packages = new ArrayList<>(List.of("pyarrow", "numpy"));
                    if (view != View.VALUES && !packages.contains(name)) {
                        packages.add(name);
                    }
                    throw new BindingException(planned.label() + " needs " + needed
                            + ", which the worker does not have."
                            + (hello.python() != null
                                    ? " Run: " + hello.python() + " -m pip install " + String.join(" ", packages)
                                    : ""));
                }
            }
        }
        checkFreeForm(functions.get(0).label(), toJson(codec), hello);
        return codec;
    }

    /** A worker that does not know free-form values would pass their text to the function as a string. */
    static void checkFreeForm(String label, Object request, Hello hello) {
        if (!hello.has(Type.JSON) && hasFreeForm(request)) {
            throw new BindingException(label + " needs json, which the worker does not have. That is for Object,"
                    + " JsonNode, sealed and recursive types, and collections of mixed types.");
        }
    }

    private static boolean hasFreeForm(@Nullable Object part) {
        if (part instanceof Json json) {
            boolean isType = json.fields().get("kind") instanceof String && json.has("ddl");
            return (isType && Type.fromJson(json).isFreeForm())
                    || json.fields().values().stream().anyMatch(PlanRequest::hasFreeForm);
        }
        return part instanceof List<?> items && items.stream().anyMatch(PlanRequest::hasFreeForm);
    }

    Json toJson(Codec codec) {
        return details.toJson()
                .with("shape", wireShape())
                .with("encoding", PlanFunction.wire(codec))
                .with("isolate", isolate)
                .with("awaits", awaits() ? true : null)
                .with("columns", columns.stream().map(Type::toJson).toList())
                .with(
                        "functions",
                        functions.stream()
                                .map(planned -> planned.toJson(shape, sides()))
                                .toList())
                .with("outputs", outputs.stream().map(Integer::longValue).toList())
                .with("result", result().toJson());
    }
}
