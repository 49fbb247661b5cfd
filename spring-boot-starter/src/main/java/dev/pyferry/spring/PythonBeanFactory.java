package dev.pyferry.spring;

import dev.pyferry.BindingException;
import dev.pyferry.PythonPool;
import dev.pyferry.micrometer.PyFerryObservations;
import io.micrometer.observation.ObservationRegistry;
import java.util.Arrays;
import java.util.Objects;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/** Binds an interface as its {@link PythonBean} says. */
final class PythonBeanFactory {
    static final String NAME = "pythonBeanFactory";

    private final PythonPool pool;
    private final Binder properties;
    private final ObservationRegistry observations;

    PythonBeanFactory(PythonPool pool, Environment environment, ObservationRegistry observations) {
        this.pool = pool;
        this.properties = Binder.get(environment);
        this.observations = observations;
    }

    <T> T bind(Class<T> type) {
        PythonBean bean = Objects.requireNonNull(type.getAnnotation(PythonBean.class));
        Object[] arguments = Arrays.stream(bean.arguments())
                .map(property -> read(property, type))
                .toArray();
        T bound = pool.bind(type, bean.value(), arguments);
        // A registry's handlers may come later, so isNoop() cannot tell yet whether it will observe anything.
        return observations.equals(ObservationRegistry.NOOP)
                ? bound
                : PyFerryObservations.observe(type, bound, observations);
    }

    private Object read(PythonBean.Property property, Class<?> owner) {
        return properties
                .bind(property.value(), property.type())
                .orElseThrow(() -> new BindingException(
                        owner.getName() + " needs the property " + property.value() + ", which is not set."));
    }
}
