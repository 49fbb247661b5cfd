package dev.pyferry.internal.eval;

import dev.pyferry.OnError;
import dev.pyferry.View;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.protocol.Json;
import org.jspecify.annotations.Nullable;

/**
 * A function with all that its caller has said about it. Udf documents the parts.
 *
 * @param bound the keyword arguments that every call gets: for each name, a pickled value or the id of a broadcast
 */
public record Use(
        PythonFunction function,
        @Nullable Type returns,
        Options options,
        Json bound,
        boolean skipNulls,
        OnError onError,
        int parallel) {

    public Use(PythonFunction function, @Nullable Type returns, Options options) {
        this(function, returns, options, Json.EMPTY, false, OnError.FAIL, 1);
    }

    public Use withReturns(Type returns) {
        return new Use(function, returns, options, bound, skipNulls, onError, parallel);
    }

    public Use withOptions(Options options) {
        return new Use(function, returns, options, bound, skipNulls, onError, parallel);
    }

    public Use withBound(String keyword, Json value) {
        return new Use(function, returns, options, bound.with(keyword, value), skipNulls, onError, parallel);
    }

    public Use withRowRules(boolean skipNulls, OnError onError) {
        return new Use(function, returns, options, bound, skipNulls, onError, parallel);
    }

    public Use withParallel(int parallel) {
        return new Use(function, returns, options, bound, skipNulls, onError, parallel);
    }

    /** Null if neither the caller nor the hints name one. */
    public @Nullable View view() {
        return options.view() != null ? options.view() : function.signature().view();
    }

    public boolean isPure() {
        return options.pure() || function.signature().pure();
    }

    /** The signature without the parameters that are bound. */
    public Signature signature() {
        return function.signature().without(bound.fields().keySet());
    }
}
