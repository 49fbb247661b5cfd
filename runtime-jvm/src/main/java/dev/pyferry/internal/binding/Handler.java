package dev.pyferry.internal.binding;

import dev.pyferry.PythonException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs the calls of one interface method. It is made once, when the interface is bound. */
interface Handler {
    @Nullable
    Object invoke(Object proxy, @Nullable Object[] arguments) throws Throwable;

    /**
     * Returns a handler that applies these rules to the exceptions that arrive among a generator's items. A handler
     * that has no items returns itself.
     */
    default Handler translatingItems(Function<PythonException, Throwable> rules) {
        return this;
    }
}
