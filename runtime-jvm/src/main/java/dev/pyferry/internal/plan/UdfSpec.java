package dev.pyferry.internal.plan;

import dev.pyferry.OnError;
import dev.pyferry.View;
import dev.pyferry.internal.columns.Type;
import org.jspecify.annotations.Nullable;

/**
 * A function with all that its caller has said about it. Udf documents the parts.
 *
 * @param copies how many generators or objects the caller has asked for, or 0
 */
public record UdfSpec(
        PythonFunction function,
        @Nullable Type returns,
        Options options,
        BoundValues bound,
        boolean skipNulls,
        OnError onError,
        int copies,
        TableUse table) {

    public UdfSpec(PythonFunction function, @Nullable Type returns, Options options) {
        this(function, returns, options, BoundValues.NONE, false, OnError.FAIL, 0, TableUse.NONE);
    }

    public UdfSpec withReturns(Type returns) {
        return new UdfSpec(function, returns, options, bound, skipNulls, onError, copies, table);
    }

    public UdfSpec withOptions(Options options) {
        return new UdfSpec(function, returns, options, bound, skipNulls, onError, copies, table);
    }

    public UdfSpec withBound(BoundValues bound) {
        return new UdfSpec(function, returns, options, bound, skipNulls, onError, copies, table);
    }

    public UdfSpec withRowRules(boolean skipNulls, OnError onError) {
        return new UdfSpec(function, returns, options, bound, skipNulls, onError, copies, table);
    }

    public UdfSpec withParallel(int copies) {
        return new UdfSpec(function, returns, options, bound, skipNulls, onError, copies, table);
    }

    public UdfSpec withTable(TableUse table) {
        return new UdfSpec(function, returns, options, bound, skipNulls, onError, copies, table);
    }

    /** Whether the function leaves its return type to its {@code analyze} method, and the caller has not given one. */
    public boolean needsAnalysis() {
        return returns == null && function.signature().analyzes();
    }

    /** Null if neither the caller nor the hints name one. */
    public @Nullable View view() {
        if (options.view() != null) {
            return options.view();
        }
        return bindsEveryColumn() ? View.VALUES : function.signature().view();
    }

    /** Whether each hint such as {@code pd.DataFrame} is that of a bound value, and the others are of single values. */
    boolean bindsEveryColumn() {
        Outline outline = function.signature().outline();
        return !outline.columns().isEmpty()
                && outline.columns().stream().allMatch(bound.keywords()::contains)
                && signature().parameters().stream().allMatch(p -> !p.required() || outline.takesValue(p.name()));
    }

    public boolean isPure() {
        return options.pure() || function.signature().pure();
    }

    /** Whether the function is marked as one that takes a row for each single call. */
    public boolean isBatched() {
        return options.input() == Options.Input.BATCHED_CALLS
                || function.signature().columns().batched();
    }

    /** Whether the function is called for each row, with that row's lists as whole columns or tables. */
    public boolean takesWholeValues() {
        return options.input() == Options.Input.WHOLE_VALUES;
    }

    /** How many generators, or objects of a table class, share the input. */
    public int parallel() {
        return Math.max(1, copies);
    }

    /** The signature without the parameters that are bound. */
    public Signature signature() {
        return function.signature().without(bound.keywords());
    }
}
