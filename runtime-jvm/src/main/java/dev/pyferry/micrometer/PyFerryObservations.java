package dev.pyferry.micrometer;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Makes each call of a bound interface a Micrometer observation, which the registry's handlers turn into a span and a
 * timer. It has the tags {@code interface} and {@code method}, and its span is named {@code Interface.method}.
 */
public final class PyFerryObservations {
    /** The name of the observations, and so of their timer. */
    public static final String NAME = "pyferry.call";

    /** @param method a copy that can be invoked even if the interface is not public */
    private record Target(Method method, String spanName) {}

    private PyFerryObservations() {}

    /**
     * Returns a proxy that observes the calls of {@code bound}. The observation of a future, a stream, an iterator or a
     * publisher lasts until that ends. A default method is one observation, with all the calls that it makes.
     */
    public static <T> T observe(Class<T> type, T bound, ObservationRegistry registry) {
        String owner = type.getSimpleName();
        Map<Method, Target> targets = new HashMap<>();
        for (Method method : type.getMethods()) {
            method.setAccessible(true);
            targets.put(method, new Target(method, owner + "." + method.getName()));
        }
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    if (method.getDeclaringClass() == Object.class) {
                        return method.getName().equals("equals")
                                ? proxy == arguments[0]
                                : invoke(method, bound, arguments);
                    }
                    Target target = Objects.requireNonNull(targets.get(method));
                    if (bound instanceof AutoCloseable && method.getName().equals("close") && arguments == null) {
                        return invoke(target.method, bound, null);
                    }
                    Observation observation = Observation.createNotStarted(NAME, registry)
                            .contextualName(target.spanName)
                            .lowCardinalityKeyValue("interface", owner)
                            .lowCardinalityKeyValue("method", method.getName());
                    ObservedCall call = new ObservedCall(observation.start());
                    // Inside the scope a tracer has put this span into the MDC, from where Python's log lines get it.
                    Object result;
                    try (Observation.Scope unused = observation.openScope()) {
                        result = invoke(target.method, bound, arguments);
                    } catch (Throwable e) {
                        call.end(e);
                        throw e;
                    }
                    return call.endWith(method.getReturnType(), result);
                }));
    }

    private static @Nullable Object invoke(Method method, Object bound, Object @Nullable [] arguments)
            throws Throwable {
        try {
            return method.invoke(bound, arguments);
        } catch (InvocationTargetException e) {
            throw Objects.requireNonNull(e.getCause());
        }
    }
}
