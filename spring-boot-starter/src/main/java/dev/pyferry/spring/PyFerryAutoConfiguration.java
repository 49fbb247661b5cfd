package dev.pyferry.spring;

import dev.pyferry.PoolBuilder;
import dev.pyferry.PythonPool;
import io.micrometer.observation.ObservationRegistry;
import java.util.Objects;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/**
 * Defines a pool, unless the application has its own, and a bean for each {@link PythonBean}. It runs before Spring's
 * two configurations of availability, so that pyferry's readiness indicator takes the place of the one that they would
 * add.
 */
// The readiness indicator takes the place of the one that these two would add.
@AutoConfiguration(
        beforeName = {
            "org.springframework.boot.health.autoconfigure.application.AvailabilityHealthContributorAutoConfiguration",
            "org.springframework.boot.health.autoconfigure.actuate.endpoint.AvailabilityProbesAutoConfiguration"
        })
@EnableConfigurationProperties(PyFerryProperties.class)
@Import({PythonBeanScanner.class, HealthConfiguration.class, MetricsConfiguration.class})
public final class PyFerryAutoConfiguration {
    /** Builds the pool. Spring closes it after the web server has answered its last request. */
    @Bean
    @ConditionalOnMissingBean
    PythonPool pythonPool(
            PyFerryProperties properties, ObjectProvider<PoolCustomizer> customizers, ApplicationContext context) {
        PoolBuilder builder = properties.toBuilder(Objects.requireNonNull(context.getClassLoader()));
        customizers.orderedStream().forEach(customizer -> customizer.customize(builder));
        return builder.build();
    }

    @Bean(PythonBeanFactory.NAME)
    PythonBeanFactory pythonBeanFactory(
            PythonPool pool, Environment environment, ObjectProvider<ObservationRegistry> observations) {
        return new PythonBeanFactory(pool, environment, observations.getIfAvailable(() -> ObservationRegistry.NOOP));
    }
}
