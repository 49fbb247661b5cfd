package dev.pyferry.micrometer;

import io.micrometer.common.KeyValues;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/**
 * Makes each call of a bound interface a Micrometer observation, which the registry's handlers turn into a span and a
 * timer. It has the tags {@code interface} and {@code method}, and its span is named {@code Interface.method}.
 */
public final class PyFerryObservations {
    /** The name of the observations, and so of their timer. */
    public static final String NAME = "pyferry.call";

    /** @param method a copy that can be invoked even if the interface is not public */
    private record Target(Method method, String spanName, KeyValues tags) {
        Observation observation(ObservationRegistry registry) {
            return Observation.createNotStarted(NAME, registry)
                    .contextualName(spanName)
                    .lowCardinalityKeyValues(tags);
        }
    }

    private PyFerryObservations() {}

    /**
     * Returns a proxy that observes the calls of {@code bound}. The observation of a future, a stream or an iterator lasts
     * until that ends, and each subscription to a publisher has its own. A default method is one observation, with all
     * the calls that it makes.
     */
    public static <T> T observe(Class<T> type, T bound, ObservationRegistry registry) {
        String owner = type.getSimpleName();
        Map<Method, Target> targets = new HashMap<>();
        for (Method method : type.getMethods()) {
            method.setAccessible(true);
            KeyValues tags = KeyValues.of("interface", owner, "method", method.getName());
            targets.put(method, new Target(method, owner + "." + method.getName(), tags));
        }
        InvocationHandler handler = (proxy, method, arguments) -> {
            if (method.getDeclaringClass() == Object.class) {
                return method.getName().equals("equals") ? proxy == arguments[0] : invoke(method, bound, arguments);
            }
            Target target = Objects.requireNonNull(targets.get(method));
            boolean closes = bound instanceof AutoCloseable && method.getName().equals("close") && arguments == null;
            return closes ? invoke(target.method, bound, null) : call(target, bound, arguments, registry);
        };
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    private static @Nullable Object call(
            Target target, Object bound, Object @Nullable [] arguments, ObservationRegistry registry) throws Throwable {
        Class<?> returned = target.method.getReturnType();
        if (returned == Flow.Publisher.class) {
            // Python runs only once somebody subscribes, which may be on a thread that knows nothing of the caller.
            Observation parent = registry.getCurrentObservation();
            return invoke(target.method, bound, arguments) instanceof Flow.Publisher<?> publisher
                    ? ObservedCall.ofEachSubscription(
                            publisher, () -> target.observation(registry).parentObservation(parent))
                    : null;
        }
        ObservedCall call = new ObservedCall(target.observation(registry));
        return call.endWith(returned, call.run(() -> invoke(target.method, bound, arguments)));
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
