package dev.pyferry.internal.binding;

import dev.pyferry.internal.plan.Library;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * An interface that has been checked against its Python code, with a handler for each method.
 *
 * @param load keeps the Python code loaded
 * @param holds keep its plans, and its exception classes, on the workers
 */
record Binding(String name, Map<Method, Handler> handlers, Library.Hold load, List<Library.Hold> holds) {
    private static final Object[] NO_ARGUMENTS = {};

    /** @param close what the proxy's own {@code close} does */
    InvocationHandler dispatcher(Runnable close) {
        return (proxy, method, arguments) -> {
            Handler handler = handlers.get(method);
            if (handler != null) {
                return handler.invoke(proxy, Objects.requireNonNullElse(arguments, NO_ARGUMENTS));
            }
            return switch (method.getName()) {
                case "close" -> {
                    close.run();
                    yield null;
                }
                case "hashCode" -> System.identityHashCode(proxy);
                case "equals" -> proxy == arguments[0];
                default -> "the binding of " + name;
            };
        };
    }

    void close() {
        holds.forEach(Library.Hold::close);
        load.closeAndAwait();
    }
}
