package dev.pyferry;

import dev.pyferry.internal.binding.UntypedCalls;
import dev.pyferry.internal.binding.Values;
import dev.pyferry.internal.columns.Ddl;
import dev.pyferry.internal.plan.Library;
import dev.pyferry.internal.plan.Options;
import dev.pyferry.internal.plan.Signature;
import dev.pyferry.internal.plan.UdfSpec;
import dev.pyferry.internal.plan.WindowBounds;
import dev.pyferry.internal.vectors.ArrowTypes;
import dev.pyferry.internal.vectors.Grouped;
import dev.pyferry.internal.vectors.OneBatch;
import dev.pyferry.internal.vectors.Readers;
import dev.pyferry.internal.vectors.ResultTypes;
import dev.pyferry.internal.vectors.RowStream;
import dev.pyferry.internal.vectors.ScalarStream;
import dev.pyferry.internal.vectors.Term;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * A Python function, to be run over Arrow data or {@link Records}. It is immutable and thread-safe: each setting returns a new one. A
 * setting that does not apply to the way in which the function is then called is a {@link BindingException}.
 *
 * <p>Results are allocated by the input's allocator, and the caller closes them. A result reader keeps the order of
 * its input, and closes the input when it is closed. A scalar function gives one batch for each input batch. The input's
 * data is never changed.
 */
public final class Udf {
    private static final String RESULT = "result";

    private final Library library;
    private final UdfSpec spec;
    private final UntypedCalls untyped;
    private final OneBatch batches;

    Udf(Library library, UdfSpec spec) {
        this.library = library;
        this.spec = spec;
        untyped = new UntypedCalls(library, spec);
        batches = new OneBatch(library);
    }

    /** Declares the return type in DDL, such as {@code array<float>} or {@code tier string, bonus double}. */
    public Udf returns(String ddl) {
        return new Udf(library, spec.withReturns(Ddl.parse(ddl)));
    }

    /** Declares a return type that has no children. */
    public Udf returns(ArrowType type) {
        return returns(Field.nullable(RESULT, type));
    }

    /** Declares the return type, and whether it may be null. Large and view types come back in their plain form. */
    public Udf returns(Field field) {
        return new Udf(library, spec.withReturns(ArrowTypes.toType(field, ArrowTypes.NO_DICTIONARIES)));
    }

    /** Declares the return type as that of a Java class. For a function that returns rows, it is the record of one. */
    public Udf returns(Class<?> type) {
        return new Udf(library, spec.withReturns(Values.resultType(type)));
    }

    /** Sets the mode, in place of the pool's. */
    public Udf mode(Mode mode) {
        return withOptions(spec.options().withMode(Objects.requireNonNull(mode)));
    }

    /** Sets the view, in place of the one that the hints name. */
    public Udf view(View view) {
        return withOptions(spec.options().withView(Objects.requireNonNull(view)));
    }

    /**
     * Sets the most rows in a batch, which is 131,072 by default. A larger input batch is split, but smaller ones are
     * never joined.
     */
    public Udf batchRows(int rows) {
        return withOptions(spec.options().withBatchRows(rows));
    }

    /** Sets the time allowed for each batch or single call, in place of the pool's. */
    public Udf timeout(Duration limit) {
        return withOptions(spec.options().withTimeout(limit));
    }

    /** Makes the promise of {@link Pure}, for a function that gives one value for each row. */
    public Udf pure() {
        return withOptions(spec.options().asPure());
    }

    /** Gives a pandas function masked dtypes, such as {@code Int64}, whether or not a batch holds a null. */
    public Udf masked() {
        return withOptions(spec.options().asMasked());
    }

    /** Adds the cost of the calls to a tally, as well as to {@link PythonPool#statistics}. */
    public Udf tally(Tally tally) {
        return withOptions(spec.options().withTally(tally.counters));
    }

    private Udf withOptions(Options changed) {
        return new Udf(library, spec.withOptions(changed));
    }

    /**
     * Gives every call a keyword argument: a {@link Broadcast}, or any value that a bound interface could pass. Workers
     * keep the value until the returned function is unreachable.
     */
    public Udf with(String keyword, @Nullable Object value) {
        if (!(value instanceof Broadcast broadcast)) {
            return new Udf(library, spec.withBound(spec.bound().with(keyword, Values.of(toString(), value))));
        } else if (!broadcast.hold.isOf(library)) {
            throw new BindingException("The broadcast for \"" + keyword + "\" belongs to another pool.");
        }
        return new Udf(library, spec.withBound(spec.bound().with(keyword, broadcast.hold)));
    }

    /** Gives a null, without calling the function, for each row in which any argument is null. */
    public Udf skipNulls() {
        return new Udf(library, spec.withRowRules(true, spec.onError()));
    }

    /** Says what becomes of a row that fails. */
    public Udf onError(OnError rule) {
        return new Udf(library, spec.withRowRules(spec.skipNulls(), Objects.requireNonNull(rule)));
    }

    /** Runs so many generators, or objects of a table class, in place of one. They get the input's batches in turn. */
    public Udf parallel(int count) {
        return new Udf(library, spec.withParallel((int) Options.positive(count, "parallel")));
    }

    /** Describes the function, as its hints and these settings make it. */
    public FunctionSignature signature() {
        Signature hinted = spec.signature();
        return new FunctionSignature(
                hinted.shape(),
                Optional.ofNullable(spec.view()),
                hinted.parameters().stream()
                        .map(each -> new FunctionSignature.Parameter(
                                each.name(),
                                each.positional(),
                                each.required(),
                                Optional.ofNullable(each.type()).map(ArrowTypes::toField)))
                        .toList(),
                hinted.frame(),
                spec.isPure(),
                hinted.stateful(),
                spec.needsAnalysis());
    }

    /**
     * Returns the column that {@link #apply} would give for arguments of these types. The function does not run.
     *
     * @throws BindingException if a call with such arguments would be refused
     */
    public Field resultType(Field... arguments) {
        return resultType(Shape.SCALAR, List.of(arguments), Map.of());
    }

    /**
     * Works like {@link #resultType(Field...)} for any shape, with arguments by position and by keyword. If the shape
     * returns rows, the type is a struct of their columns. A group's keys are not among the arguments.
     */
    public Field resultType(Shape shape, List<Field> arguments, Map<String, Field> keywords) {
        return ResultTypes.of(library, spec, shape, arguments, keywords);
    }

    /**
     * Streams the named columns through the function, giving one column called {@code result}. The input is pulled only
     * inside the result's {@code loadNextBatch}, a few batches ahead. For a source that may pause, use {@link
     * #applyAsync}.
     */
    public ArrowReader apply(ArrowReader input, String... columns) {
        return Readers.open(() -> ScalarStream.open(library, input, named(RESULT, columns), false), input);
    }

    /** Streams the input with the result as a last column, or in place of the column of that name. */
    public ArrowReader append(ArrowReader input, String name, String... columns) {
        return Readers.open(() -> ScalarStream.open(library, input, named(name, columns), true), input);
    }

    /** Runs the function over one batch. */
    public VectorSchemaRoot apply(VectorSchemaRoot input, String... columns) {
        return batches.apply(input, named(RESULT, columns));
    }

    /** Returns a copy of one batch with the result added. */
    public VectorSchemaRoot append(VectorSchemaRoot input, String name, String... columns) {
        return OneBatch.apply(library, input, named(name, columns), true);
    }

    /**
     * Starts the function on one batch, and returns at once. The arguments are copied, so the caller may then change or
     * close the batch. Cancelling the future stops the call in Python.
     */
    public CompletableFuture<VectorSchemaRoot> applyAsync(VectorSchemaRoot input, String... columns) {
        return OneBatch.applyAsync(library, input, named(RESULT, columns), false);
    }

    /** The asynchronous form of {@link #append(VectorSchemaRoot, String, String...)}. */
    public CompletableFuture<VectorSchemaRoot> appendAsync(VectorSchemaRoot input, String name, String... columns) {
        return OneBatch.applyAsync(library, input, named(name, columns), true);
    }

    /**
     * Calls the function once, with any values that a bound interface could pass. An array or list is one whole value,
     * unless the function has {@code batched=True}; see {@link Batched}. A struct comes back as a Map.
     */
    public @Nullable Object call(@Nullable Object... arguments) {
        return untyped.call(arguments);
    }

    /** Like {@link #call}, but returns once the arguments are copied. Every failure arrives through the future. */
    public CompletableFuture<@Nullable Object> callAsync(@Nullable Object... arguments) {
        return untyped.submit(arguments);
    }

    /** Describes a call of this function on columns, for the methods of {@link PythonPool} that take expressions. */
    public Expression of(String... columns) {
        return new Expression(on(columns), spec.function().name(), "");
    }

    /** Describes a call of this function on columns, constants, structs and the results of other calls. */
    public Expression of(Expression first, Expression... more) {
        return new Expression(
                new Term.Call(spec, Expression.terms(first, more)),
                spec.function().name(),
                "");
    }

    /**
     * Passes the named columns, or all if none is named, as tables, and streams the rows that come back. A function
     * that takes an iterator, or has no hints, runs as a single generator that sees every batch. A function that takes
     * a table is called once for each batch.
     */
    public ArrowReader map(ArrowReader input, String... columns) {
        return Readers.open(() -> RowStream.open(library, input, Shape.MAP, on(columns), false, null), input);
    }

    /**
     * Streams the rows that a generator, or a class with {@code eval} and {@code terminate}, yields for each row. If a
     * PySpark class has an {@code analyze} method in place of a return type, that runs before this returns.
     */
    public ArrowReader flatMap(ArrowReader input, String... columns) {
        return new TableCall(library, spec, on(columns).arguments(), null).open(input, false);
    }

    /**
     * Works like {@link #flatMap(ArrowReader, String...)}, with constants, structs, a table or keywords among the
     * arguments.
     */
    public ArrowReader flatMap(ArrowReader input, Expression first, Expression... more) {
        return new TableCall(library, spec, Expression.terms(first, more), null).open(input, false);
    }

    /**
     * Calls a table class with SQL's {@code PARTITION BY} and {@code ORDER BY}. Each group gets a new object of the
     * class, which sees the group's rows in order and is then terminated. The groups are shared among all workers.
     */
    public ArrowReader flatMap(ArrowReader input, Groups partitions, Expression first, Expression... more) {
        return new TableCall(library, spec, Expression.terms(first, more), Objects.requireNonNull(partitions))
                .open(input, false);
    }

    /**
     * Works like {@link #flatMap(ArrowReader, String...)}, but starts each yielded row with the columns of the input
     * row that it came from. An input column is left out if the function yields one of the same name. In a row that
     * {@code terminate} yields, the input's columns are null.
     */
    public ArrowReader lateral(ArrowReader input, String... columns) {
        return new TableCall(library, spec, on(columns).arguments(), null).open(input, true);
    }

    /** Works like {@link #lateral(ArrowReader, String...)}, with constants, structs or keywords among the arguments. */
    public ArrowReader lateral(ArrowReader input, Expression first, Expression... more) {
        return new TableCall(library, spec, Expression.terms(first, more), null).open(input, true);
    }

    /**
     * Works like {@link #lateral(ArrowReader, Expression, Expression...)}, but keeps only the named columns of the
     * input. A large argument, such as a document, then need not be copied into each row that it yields.
     */
    public ArrowReader lateral(ArrowReader input, List<String> kept, List<Expression> arguments) {
        return new TableCall(
                        library, spec, arguments.stream().map(Expression::term).toList(), null)
                .keeping(kept)
                .open(input, !kept.isEmpty());
    }

    /**
     * Runs the {@code analyze} method of a table class, for an engine that plans a call before it has the rows.
     *
     * @param input gives the types of the columns; its rows, if it has any, are not read
     */
    public Analysis analyze(VectorSchemaRoot input, List<Expression> arguments) {
        return new TableCall(
                        library, spec, arguments.stream().map(Expression::term).toList(), null)
                .analyze(input, ArrowTypes.NO_DICTIONARIES);
    }

    /**
     * Takes the return type and the constructor's argument from an analysis, which may be that of another pool with the
     * same code. It is then up to the caller to partition, order and select the table as the analysis asks.
     */
    public Udf analyzed(Analysis analysis) {
        return new Udf(library, TableCall.analyzed(spec, analysis));
    }

    /**
     * Calls the function with each group as a table, or as an iterator of tables, and streams the rows that it returns. It
     * gets the named columns, or all if none is named, and the key as a tuple first if it has a parameter for that.
     */
    public ArrowReader mapGroups(ArrowReader input, Groups groups, String... columns) {
        return Readers.open(() -> new Grouped(library, groups.by, List.of(input)).map(spec, List.of(columns)), input);
    }

    /** Like {@link #mapGroups}, with a table from each input. A key that one of them lacks has an empty table there. */
    public ArrowReader cogroup(ArrowReader left, ArrowReader right, Groups groups) {
        return Readers.open(
                () -> new Grouped(library, groups.by, List.of(left, right)).map(spec, List.of()), left, right);
    }

    /** Gives one row for each group: its keys, and the function's value as {@code result}. */
    public ArrowReader aggregate(ArrowReader input, Groups groups, String... columns) {
        return Readers.open(
                () -> new Grouped(library, groups.by, List.of(input))
                        .aggregate(Shape.AGGREGATE, named(RESULT, columns), WindowBounds.NONE),
                input);
    }

    /** Gives the input's rows, partition by partition, each with the aggregate of its window as a last column. */
    public ArrowReader window(ArrowReader input, Window window, String name, String... columns) {
        return Readers.open(
                () -> new Grouped(library, window.partitions.by, List.of(input))
                        .aggregate(Shape.WINDOW, named(name, columns), window.bounds),
                input);
    }

    private Term.Call on(String... columns) {
        return new Term.Call(spec, Term.references(List.of(columns)));
    }

    private List<Term.Named> named(String name, String... columns) {
        return List.of(new Term.Named(on(columns), name, ""));
    }

    /** Returns the function's name, as {@code module:name}. */
    @Override
    public String toString() {
        return spec.function().label();
    }
}
