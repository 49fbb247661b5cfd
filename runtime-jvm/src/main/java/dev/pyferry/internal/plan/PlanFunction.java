package dev.pyferry.internal.plan;

import dev.pyferry.BindingException;
import dev.pyferry.OnError;
import dev.pyferry.Remedy;
import dev.pyferry.Shape;
import dev.pyferry.View;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.protocol.Json;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One function of a plan, and where its arguments come from. */
public record PlanFunction(UdfSpec spec, List<Argument> arguments) {
    /** A bound value that the worker keeps for TaskContext, and does not pass to the function. */
    private static final String SPARK_TASK = "pyspark.TaskContext";

    /**
     * @param source a column of the body or, counting on from those, the result of an earlier function
     * @param keyword empty for a positional argument
     */
    public record Argument(Type type, int source, String keyword) {}

    /** With the body's columns, from {@code first} on, as its positional arguments. */
    public static PlanFunction of(UdfSpec spec, List<Type> columns, int first) {
        return new PlanFunction(
                spec,
                IntStream.range(0, columns.size())
                        .mapToObj(i -> new Argument(columns.get(i), first + i, ""))
                        .toList());
    }

    /** The type that the function itself has to return. */
    private Type declared(Shape shape) {
        boolean many = shape == Shape.SCALAR
                ? isVectorised(shape) && !spec.takesWholeValues()
                : shape != Shape.AGGREGATE && shape != Shape.WINDOW;
        List<Type> types = arguments.stream().map(Argument::type).toList();
        Type type = spec.returns() != null
                ? spec.returns()
                : spec.function().signature().returnType(types, many);
        if (type == null) {
            String hint = spec.function().signature().outline().returnHint();
            throw new BindingException(
                    label() + " does not say what type it returns"
                            + (hint.isEmpty() ? "" : ", since its hint " + hint + " names none")
                            + ".",
                    Remedy.DECLARE_RESULT,
                    null);
        }
        return type;
    }

    /** The type of its column, once the rules for nulls and errors have been applied. */
    public Type result(Shape shape) {
        Type type = hasRowRules() ? declared(shape).nullable(true) : declared(shape);
        return spec.onError() == OnError.VALUE
                ? Type.struct(List.of(type.named("value"), Type.of(Kind.STRING).named("error")))
                : type;
    }

    String label() {
        return spec.function().label();
    }

    /** An unhinted function gets single values if it is called by the row, and else pandas. */
    public View view(Shape shape) {
        return Objects.requireNonNullElse(
                spec.view(), shape == Shape.SCALAR || shape == Shape.TABLE ? View.VALUES : View.PANDAS);
    }

    boolean isVectorised(Shape shape) {
        return view(shape) != View.VALUES || (shape != Shape.SCALAR && shape != Shape.TABLE);
    }

    /** Whether the worker must do more for each row than call the function. */
    boolean hasRowRules() {
        return spec.skipNulls() || spec.onError() != OnError.FAIL;
    }

    List<String> keywords() {
        return Stream.concat(arguments.stream().map(Argument::keyword), spec.bound().keywords().stream())
                .filter(keyword -> !keyword.isEmpty() && !keyword.equals(SPARK_TASK))
                .toList();
    }

    void check(Shape shape, int sides, boolean generator) {
        Signature signature = spec.function().signature();
        // An iterator of tables is also how a function of a struct column is hinted.
        Shape hinted = shape == Shape.ITERATOR && signature.shape() == Shape.MAP ? shape : signature.shape();
        // A function of a whole list is hinted just as one of a whole group is.
        if ((spec.takesWholeValues() || spec.bindsEveryColumn()) && hinted != Shape.TABLE) {
            hinted = Shape.SCALAR;
        }
        if (hinted != shape && (shape == Shape.SCALAR || shape == Shape.ITERATOR) && hinted != Shape.SCALAR) {
            throw switch (hinted) {
                case ITERATOR, MAP ->
                    new BindingException(label() + " takes an iterator of batches.", Remedy.CALL_ON_STREAM, null);
                case TABLE -> new BindingException(label() + " yields rows.", Remedy.CALL_AS_TABLE, null);
                default -> new BindingException(label() + " takes whole groups.", Remedy.CALL_ON_GROUPS, null);
            };
        }
        checkSettings(shape);
        boolean calledByRow = !isVectorised(shape) || spec.takesWholeValues();
        if (signature.concurrency() > 0 && !(calledByRow && (shape == Shape.SCALAR || generator))) {
            throw new BindingException(label() + " is async, so it must be a scalar function of single values, or a"
                    + " generator whose method returns a Stream, an Iterator or a Flow.Publisher.");
        }
        List<String> keywords = keywords();
        int positional = (int) arguments.stream()
                .filter(argument -> argument.keyword.isEmpty())
                .count();
        boolean together = signature.iterates() || shape == Shape.MAP || shape == Shape.GROUPED_MAP;
        String refusal = signature.refuses(
                together ? sides + (takesKey(shape, sides) ? 1 : 0) : positional, keywords, spec.takesWholeValues());
        if (refusal != null) {
            throw new BindingException(label() + " " + refusal + ".");
        }
    }

    /** A setting that could have no effect is refused, since its caller counts on one. */
    private void checkSettings(Shape shape) {
        Signature signature = spec.function().signature();
        boolean rowForRow = shape == Shape.SCALAR || shape == Shape.ITERATOR;
        if (shape != Shape.SCALAR && hasRowRules()) {
            throw new BindingException(
                    "Rules for nulls and errors are for scalar functions, and not for " + label() + ".",
                    Remedy.OMIT_ROW_RULES,
                    null);
        }
        refuse(
                spec.copies() > 0 && !isStateful(shape),
                "parallel",
                shape,
                "It is for a function of an iterator over a stream, or a table class. Others use every worker as it is.");
        refuse(spec.options().masked() && view(shape) != View.PANDAS, "masked", shape, "It is for the pandas view.");
        refuse(spec.isPure() && !rowForRow, "pure", shape, "It is for a function that gives one value for each row.");
        refuse(
                spec.isBatched() && !(rowForRow && isVectorised(shape)),
                "@Batched or batched=True",
                shape,
                "It is for a function that is hinted with columns or tables, and gives one value for each row.");
        refuse(
                spec.options().batchRows() > 0 && spec.takesWholeValues(),
                "batchRows",
                shape,
                "An array or list in a single call is one value, and is never cut.");
        boolean startsWithTable = spec.takesWholeValues()
                || (arguments.size() == 1 && arguments.get(0).type.kind() == Kind.STRUCT);
        for (Argument argument : arguments) {
            if (!argument.keyword.isEmpty()
                    && (signature.iterates() || (signature.frame() && !startsWithTable))
                    && signature.parameters().stream()
                            .limit(1)
                            .noneMatch(first -> first.name().equals(argument.keyword))) {
                throw new BindingException(
                        doesNotApply("The keyword \"" + argument.keyword + "\"", shape)
                                + " All its columns go into one parameter.",
                        Remedy.PASS_CONSTANT,
                        null);
            }
        }
    }

    private void refuse(boolean misplaced, String setting, Shape shape, String advice) {
        if (misplaced) {
            throw new BindingException(doesNotApply(setting, shape) + " " + advice);
        }
    }

    private String doesNotApply(String setting, Shape shape) {
        return setting + " does not apply to " + label() + ", which is called in the shape " + wire(shape)
                + " with the view " + wire(view(shape)) + ".";
    }

    /** Whether one generator, or one object, has to see every batch of its input. */
    public boolean isStateful(Shape shape) {
        Signature signature = spec.function().signature();
        return switch (shape) {
            case ITERATOR -> true;
            // An unhinted function of map is taken to be Spark's kind, which is given an iterator.
            case MAP -> signature.iterates() || signature.view() == null;
            case TABLE -> signature.stateful() && !spec.table().partitioned();
            default -> false;
        };
    }

    /** A grouped function gets its key first if it needs more arguments than there are tables. */
    private boolean takesKey(Shape shape, int sides) {
        return shape == Shape.GROUPED_MAP
                && spec.signature().positional().stream()
                                .filter(Signature.Parameter::required)
                                .count()
                        > sides;
    }

    Json toJson(Shape shape, int sides) {
        List<TableUse.Role> roles = spec.table().roles();
        return Json.EMPTY
                .with("target", spec.function().hold.request.id())
                .with("function", spec.function().name())
                .with("label", label())
                .with("view", wire(view(shape)))
                .with(
                        "arguments",
                        arguments.stream()
                                .map(argument -> Json.EMPTY
                                        .with("source", argument.source)
                                        .with("keyword", argument.keyword.isEmpty() ? null : argument.keyword)
                                        .with("type", argument.type.toJson()))
                                .toList())
                .with("bound", spec.bound().values)
                .with("result", declared(shape).toJson())
                .with("pure", spec.isPure())
                .with("masked", spec.options().masked())
                .with("whole", spec.takesWholeValues() ? true : null)
                .with("takesKey", takesKey(shape, sides) ? true : null)
                .with("perBatch", (shape == Shape.MAP && !isStateful(shape)) ? true : null)
                .with(
                        "roles",
                        spec.table().needsRoles()
                                ? roles.stream().map(PlanFunction::wire).toList()
                                : null)
                .with("analyze", spec.table().analyzing() ? true : null)
                .with(
                        "analysis",
                        spec.table().state().isEmpty() ? null : spec.table().state())
                .with("skipNulls", spec.skipNulls())
                .with("onError", wire(spec.onError()))
                .with("column", hasRowRules() ? result(shape).toJson() : null);
    }

    static String wire(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT);
    }
}
