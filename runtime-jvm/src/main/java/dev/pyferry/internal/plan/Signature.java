package dev.pyferry.internal.plan;

import dev.pyferry.Shape;
import dev.pyferry.View;
import dev.pyferry.internal.columns.Ddl;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.protocol.Json;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a worker read from a function's hints and decorator.
 *
 * @param parameters those that can be given by position, then those that need a keyword
 * @param view null if nothing is hinted
 * @param frame whether its one parameter is a table, into which all arguments go as columns
 * @param iterates whether its one parameter is an iterator over batches of all arguments
 * @param stateful whether it is a class, one object of which has to see every row
 * @param analyzes whether that class leaves its return type to its analyze method
 * @param returnsEach the type of each row, if the function is taken to return many
 * @param declared whether the return type is from the decorator, not inferred from a hint
 * @param concurrency how many rows of an async function a worker runs at once; 0 for any other function
 * @param batchRows the batch size that the function is used to, or 0
 * @param columns which of its hints are columns or tables
 */
public record Signature(
        List<Parameter> parameters,
        boolean variadic,
        boolean anyKeyword,
        Shape shape,
        @Nullable View view,
        boolean frame,
        boolean iterates,
        boolean stateful,
        boolean analyzes,
        @Nullable Type returns,
        @Nullable Type returnsEach,
        boolean declared,
        boolean pure,
        int concurrency,
        int batchRows,
        Columns columns,
        Outline outline) {

    /**
     * What decides whether a single call is a row of a batch, or passes its lists whole.
     *
     * @param parameters the positions that are hinted as columns or tables. The one after the last is {@code *args}
     * @param returns the view of the return hint, if that is a column or table
     * @param batched whether the decorator says that the function takes a row for each call
     */
    public record Columns(List<Long> parameters, @Nullable View returns, boolean returnsTable, boolean batched) {}

    /** A parameter, with the type of its hint if that names one. */
    public record Parameter(
            String name,
            boolean positional,
            boolean required,
            @Nullable Type type) {}

    static Signature of(Json json) {
        return new Signature(
                json.list("parameters", Json.class).stream()
                        .map(p -> new Parameter(
                                p.text("name"), !p.flag("keywordOnly"), p.flag("required"), type(p, "type")))
                        .toList(),
                json.flag("variadic"),
                json.flag("anyKeyword"),
                Shape.valueOf(json.text("shape", "scalar").toUpperCase(Locale.ROOT)),
                view(json, "view"),
                json.flag("frame"),
                json.flag("iterates"),
                json.flag("stateful"),
                json.flag("analyzes"),
                type(json, "returns"),
                type(json, "returnsEach"),
                json.flag("declared"),
                json.flag("pure"),
                json.has("concurrency") ? (int) json.number("concurrency") : 0,
                json.has("batchRows") ? (int) json.number("batchRows") : 0,
                new Columns(
                        json.list("columns", Long.class),
                        view(json, "returnsView"),
                        json.flag("returnsFrame"),
                        json.flag("batched")),
                new Outline(json.object("outline")));
    }

    private static @Nullable View view(Json json, String field) {
        return json.has(field) ? View.valueOf(json.text(field).toUpperCase(Locale.ROOT)) : null;
    }

    private static @Nullable Type type(Json json, String field) {
        return json.has(field) ? Ddl.parse(json.text(field)) : null;
    }

    Signature without(Set<String> names) {
        return with(parameters.stream().filter(p -> !names.contains(p.name)).toList(), returns, returnsEach);
    }

    /** With the return types that a Java result is checked against. */
    public Signature outlined() {
        return declared
                ? this
                : with(parameters, outline.returns("returns", returns), outline.returns("returnsEach", returnsEach));
    }

    private Signature with(List<Parameter> parameters, @Nullable Type returns, @Nullable Type returnsEach) {
        return new Signature(
                parameters,
                variadic,
                anyKeyword,
                shape,
                view,
                frame,
                iterates,
                stateful,
                analyzes,
                returns,
                returnsEach,
                declared,
                pure,
                concurrency,
                batchRows,
                columns,
                outline);
    }

    /**
     * Java has no keywords, so the arguments for which no position is left go to the keyword-only parameters: to the
     * one of their own name, or else to the next.
     *
     * @return the keyword of each argument, which is empty if it goes by position
     */
    public List<String> keywords(List<Type> arguments) {
        List<String> free = new ArrayList<>();
        // A table takes any number of arguments as its columns, unless the first is that table by itself.
        if (!variadic && !iterates && (!frame || (!arguments.isEmpty() && isTable(arguments.get(0))))) {
            parameters.stream().filter(p -> !p.positional).forEach(p -> free.add(p.name));
        }
        int first = positional().size();
        List<String> keywords = new ArrayList<>(Collections.nCopies(arguments.size(), ""));
        if (arguments.size() - first > free.size()) {
            return keywords;
        }
        for (int i = first; i < arguments.size(); i++) {
            if (free.remove(arguments.get(i).name())) {
                keywords.set(i, arguments.get(i).name());
            }
        }
        for (int i = first; i < arguments.size(); i++) {
            if (keywords.get(i).isEmpty()) {
                keywords.set(i, free.remove(0));
            }
        }
        return keywords;
    }

    private static boolean isTable(Type type) {
        return (type.kind() == Kind.LIST ? type.item() : type).kind() == Kind.STRUCT;
    }

    public List<Parameter> positional() {
        return parameters.stream().filter(Parameter::positional).toList();
    }

    /** A datetime hint does not say whether it has a zone, so it follows the first timestamp among the arguments. */
    @Nullable
    public Type returnType(List<Type> arguments, boolean many) {
        Type type = many && !declared ? returnsEach : returns;
        Type model =
                arguments.stream().flatMap(Signature::timestamps).findFirst().orElse(null);
        return type == null || declared || model == null ? type : withZone(type, model.detail());
    }

    private static Stream<Type> timestamps(Type type) {
        return type.kind() == Kind.TIMESTAMP
                ? Stream.of(type)
                : type.children().stream().flatMap(Signature::timestamps);
    }

    private static Type withZone(Type type, String zone) {
        return type.kind() == Kind.TIMESTAMP
                ? Type.of(Kind.TIMESTAMP, 0, type.scale(), zone)
                        .named(type.name())
                        .nullable(type.nullable())
                : type.withChildren(type.children().stream()
                        .map(child -> withZone(child, zone))
                        .toList());
    }

    private boolean has(String name) {
        return parameters.stream().anyMatch(p -> p.name.equals(name));
    }

    private int most() {
        return variadic || frame ? Integer.MAX_VALUE : positional().size();
    }

    /** Why the function cannot take these arguments, or null if it can. */
    public @Nullable String refuses(int arguments, Collection<String> keywords, boolean wholeValues) {
        List<String> names = positional().stream().map(Parameter::name).toList();
        // Whole values go into one table only if there are too few parameters to give each its own.
        boolean packed = frame && (!wholeValues || arguments > names.size());
        Set<String> given = new HashSet<>(names.subList(0, Math.min(packed ? 1 : names.size(), arguments)));
        for (String keyword : keywords) {
            if (!anyKeyword && !has(keyword)) {
                return "has no parameter \"" + keyword + "\"";
            } else if (!given.add(keyword)) {
                return "is given \"" + keyword + "\" twice";
            }
        }
        List<Parameter> missing = parameters.stream()
                .filter(p -> p.required && !given.contains(p.name))
                .toList();
        if (arguments <= most() && (missing.isEmpty() || !missing.get(0).positional || !keywords.isEmpty())) {
            return missing.isEmpty() ? null : "needs a value for \"" + missing.get(0).name + "\"";
        }
        long least = positional().stream().filter(Parameter::required).count();
        String count = least == most()
                ? "" + least
                : most() == Integer.MAX_VALUE ? "at least " + least : least + " to " + most();
        return "takes " + count + (count.endsWith(" 1") || count.equals("1") ? " argument " : " arguments ") + names
                + ", but is given " + arguments;
    }

    /** Whether every plan made for an earlier signature is right for this one too. */
    boolean canReplace(Signature earlier, Predicate<String> isPassedByName) {
        return (anyKeyword
                        || earlier.parameters.stream()
                                .map(Parameter::name)
                                .filter(isPassedByName)
                                .allMatch(this::has))
                && requiredCount() <= earlier.requiredCount()
                && most() >= earlier.most()
                && shape == earlier.shape
                && view == earlier.view
                && frame == earlier.frame
                && columns.batched == earlier.columns.batched
                && columns.parameters.containsAll(earlier.columns.parameters)
                && iterates == earlier.iterates
                && stateful == earlier.stateful
                && analyzes == earlier.analyzes
                && Objects.equals(returns, earlier.returns)
                && Objects.equals(returnsEach, earlier.returnsEach)
                && (pure || !earlier.pure)
                && (concurrency > 0) == (earlier.concurrency > 0);
    }

    private long requiredCount() {
        return parameters.stream().filter(Parameter::required).count();
    }
}
