package dev.pyferry.spring;

import dev.pyferry.PythonPool;
import dev.pyferry.micrometer.PyFerryMetrics;
import dev.pyferry.micrometer.PyFerryObservations;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import java.time.Duration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;

/** The pool's meters, and a histogram of the latency of calls. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(MeterFilter.class)
final class MetricsConfiguration {
    /** Micrometer's buckets would begin at a millisecond, which is longer than many calls take. */
    private static final Duration FIRST_BUCKET = Duration.ofNanos(50_000);

    @Bean
    @ConditionalOnMissingBean
    PyFerryMetrics pyFerryMetrics(PythonPool pool) {
        return new PyFerryMetrics(pool);
    }

    /**
     * Turns the histogram on. This filter comes before Spring's own, so that {@code management.metrics.distribution.*}
     * can override it.
     */
    @Bean
    @Order(-1)
    MeterFilter pyFerryHistogram() {
        return new MeterFilter() {
            @Override
            public DistributionStatisticConfig configure(Meter.Id id, DistributionStatisticConfig config) {
                return id.getName().equals(PyFerryObservations.NAME)
                        ? DistributionStatisticConfig.builder()
                                .percentilesHistogram(true)
                                .minimumExpectedValue((double) FIRST_BUCKET.toNanos())
                                .build()
                                .merge(config)
                        : config;
            }
        };
    }
}
