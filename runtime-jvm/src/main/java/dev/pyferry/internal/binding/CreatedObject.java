package dev.pyferry.internal.binding;

import dev.pyferry.PythonException;
import dev.pyferry.internal.plan.Library;
import dev.pyferry.internal.plan.Plan;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Handles the calls on the proxy of one created object. All objects of a class share one {@link Binding}, so creating
 * another does not check or plan the methods again. An object gets its own queue for a method when that method is first
 * called.
 */
final class CreatedObject implements InvocationHandler {
    private final Library.Hold hold;
    private final InvocationHandler shared;
    private final Map<Object, Handler> own = new ConcurrentHashMap<>(2);

    CreatedObject(Binding binding, Library.Hold hold) {
        this.hold = hold;
        shared = binding.dispatcher(hold::closeAndAwait);
    }

    /** A handler for a shared binding, which passes each call on to the handler of the proxy's own object. */
    static Handler forEach(Plan plan, Function<Plan, Handler> handler) {
        return new ForEach(plan, handler);
    }

    private record ForEach(Plan plan, Function<Plan, Handler> handler) implements Handler {
        @Override
        public Handler translatingItems(Function<PythonException, Throwable> rules) {
            return new ForEach(plan, handler.andThen(each -> each.translatingItems(rules)));
        }

        @Override
        public @Nullable Object invoke(Object proxy, @Nullable Object[] arguments) throws Throwable {
            CreatedObject object = (CreatedObject) Proxy.getInvocationHandler(proxy);
            return object.own
                    .computeIfAbsent(handler, unused -> handler.apply(plan.on(object.hold)))
                    .invoke(proxy, arguments);
        }
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        return shared.invoke(proxy, method, arguments);
    }
}
