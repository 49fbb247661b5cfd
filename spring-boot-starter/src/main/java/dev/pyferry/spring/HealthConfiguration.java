package dev.pyferry.spring;

import dev.pyferry.PythonPool;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.AvailabilityState;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.boot.health.application.ReadinessStateHealthIndicator;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * Health tells whether the pool is at its full size, and readiness whether any worker can serve. If a missing worker
 * failed a probe, one request that crashes Python would take every replica out in turn as its client tried again.
 */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(HealthIndicator.class)
final class HealthConfiguration {
    /** Spring leaves a status that it does not know out of the application's own, unless it is given an order. */
    private static final Status DEGRADED = new Status("DEGRADED");

    @Bean
    @ConditionalOnEnabledHealthIndicator("python")
    @ConditionalOnMissingBean(name = "pythonHealthIndicator")
    HealthIndicator pythonHealthIndicator(PythonPool pool) {
        return () -> {
            var state = pool.health();
            Health.Builder health = Health.status(
                            state.isHealthy() ? Status.UP : state.isReady() ? DEGRADED : Status.DOWN)
                    .withDetail("size", state.size())
                    .withDetail("workers", state.pids().size())
                    .withDetail("busy", state.busy())
                    .withDetail("queued", state.queued())
                    .withDetail("crashes", state.crashes());
            state.startFailure().ifPresent(health::withException);
            return health.build();
        };
    }

    /** The readiness probe asks only the bean of this name. */
    @Bean
    @ConditionalOnEnabledHealthIndicator("python")
    @ConditionalOnMissingBean(name = "readinessStateHealthIndicator")
    ReadinessStateHealthIndicator readinessStateHealthIndicator(PythonPool pool, ApplicationAvailability application) {
        return new ReadinessStateHealthIndicator(application) {
            @Override
            protected AvailabilityState getState(ApplicationAvailability availability) {
                return pool.health().isReady() ? super.getState(availability) : ReadinessState.REFUSING_TRAFFIC;
            }
        };
    }
}
