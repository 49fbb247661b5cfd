package dev.pyferry.internal.binding;

import dev.pyferry.PythonException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One interface method, resolved once. */
interface Handler {
    @Nullable
    Object invoke(Object proxy, @Nullable Object[] arguments) throws Throwable;

    /** The same handler, with these rules for the exceptions that arrive among a generator's items. */
    default Handler translatingItems(Function<PythonException, Throwable> rules) {
        return this;
    }
}
