package dev.pyferry.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.PoolBuilder;
import dev.pyferry.PythonException;
import dev.pyferry.PythonPool;
import dev.pyferry.spring.PythonBean.Property;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import io.micrometer.core.instrument.distribution.pause.PauseDetector;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.LivenessState;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.boot.health.actuate.endpoint.HealthEndpoint;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;

class StarterTest {
    record Discount(int percent, String code) {}

    @PythonBean(
            value = "shop:Till",
            arguments = {
                @Property("shop.currency"),
                @Property(value = "shop.cents", type = int.class),
                @Property(value = "shop.discount", type = Discount.class)
            })
    interface Till {
        String settings();

        String variable(String name);
    }

    @Profile("mismatch")
    @PythonBean("shop")
    interface Mismatch {
        void refund();
    }

    @Profile("class")
    @PythonBean("shop")
    static class NoInterface {}

    @Profile("unset")
    @PythonBean(value = "shop:Till", arguments = @Property("shop.owner"))
    interface Unset {}

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class WholeApplication {}

    @Configuration(proxyBeanMethods = false)
    @AutoConfigurationPackage
    static class SmallApplication {}

    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withPropertyValues(
                    "pyferry.python=" + System.getProperty("test.python"),
                    "pyferry.class-path=python",
                    "pyferry.workers=1",
                    "shop.currency=007",
                    "shop.cents=42",
                    "shop.discount.percent=5",
                    "shop.discount.code=SPRING");
    private final ApplicationContextRunner small = runner.withUserConfiguration(SmallApplication.class)
            .withConfiguration(AutoConfigurations.of(PyFerryAutoConfiguration.class))
            .withPropertyValues("management.health.python.enabled=false");
    private final ApplicationContextRunner whole = runner.withUserConfiguration(WholeApplication.class);

    private static void await(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) {
            Thread.sleep(5);
        }
    }

    @Test
    void anInterfaceBecomesABeanEvenWithoutTheActuator() {
        List<Long> pids = new ArrayList<>();
        small.withClassLoader(new FilteredClassLoader("io.micrometer.core", "org.springframework.boot.health"))
                .withPropertyValues(
                        "management.health.python.enabled=true",
                        "pyferry.env.SHOP_NAME=corner",
                        "pyferry.zone=Asia/Tokyo")
                .withBean(PoolCustomizer.class, () -> builder -> builder.workers(2))
                .run(context -> {
                    Till till = context.getBean(Till.class);
                    assertThat(till.settings()).isEqualTo("'007' 42 Discount(percent=5, code='SPRING')");
                    assertThat(till.variable("SHOP_NAME")).isEqualTo("corner");
                    assertThat(till.variable("TZ")).isEqualTo("Asia/Tokyo");
                    assertThat(context).doesNotHaveBean("pythonHealthIndicator").doesNotHaveBean("pyFerryMetrics");
                    pids.addAll(context.getBean(PythonPool.class).health().pids());
                });
        assertThat(pids).hasSize(2).allMatch(pid -> ProcessHandle.of(pid).isEmpty());
    }

    @Test
    void theApplicationsOwnPoolIsUsed() {
        small.withBean(
                        PythonPool.class,
                        () -> PythonPool.builder()
                                .python(Path.of(System.getProperty("test.python")))
                                .classPath("python")
                                .workers(1)
                                .env("POOL", "mine")
                                .build())
                .run(context ->
                        assertThat(context.getBean(Till.class).variable("POOL")).isEqualTo("mine"));
    }

    @Test
    void callsHaveAHistogramThatPropertiesCanChange() {
        List<DistributionStatisticConfig> histograms = new ArrayList<>();
        MeterRegistry registry = new SimpleMeterRegistry() {
            @Override
            protected Timer newTimer(Meter.Id id, DistributionStatisticConfig config, PauseDetector pauses) {
                if (id.getName().equals("pyferry.call")) {
                    histograms.add(config);
                }
                return super.newTimer(id, config, pauses);
            }
        };
        whole.withBean(MeterRegistry.class, () -> registry)
                .withPropertyValues("management.metrics.distribution.maximum-expected-value.pyferry.call=2s")
                .run(context -> {
                    context.getBean(Till.class).settings();

                    assertThat(registry.get("pyferry.call")
                                    .tags("interface", "Till", "method", "settings")
                                    .timer()
                                    .count())
                            .isEqualTo(1);
                    assertThat(registry.get("pyferry.function.rows")
                                    .tag("function", "shop:Till.settings")
                                    .functionCounter()
                                    .count())
                            .isEqualTo(1);
                    assertThat(histograms).singleElement().satisfies(histogram -> {
                        assertThat(histogram.isPercentileHistogram()).isTrue();
                        assertThat(histogram.getHistogramBuckets(true))
                                .startsWith(50e3)
                                .endsWith(2e9);
                    });
                });
    }

    @Test
    void theServiceIsReadyWhileAnyWorkerIs(@TempDir Path directory) {
        Path broken = directory.resolve("broken");
        whole.withPropertyValues(
                        "pyferry.workers=2",
                        "pyferry.env.BROKEN=" + broken,
                        "management.endpoints.web.exposure.include=health")
                .run(context -> {
                    HealthEndpoint endpoint = context.getBean(HealthEndpoint.class);
                    PythonPool pool = context.getBean(PythonPool.class);
                    List<Long> pids = pool.health().pids();
                    AvailabilityChangeEvent.publish(context, LivenessState.CORRECT);
                    assertThat(statuses(endpoint))
                            .as("before Spring is ready")
                            .containsExactly("UP", "OUT_OF_SERVICE", "OUT_OF_SERVICE");
                    AvailabilityChangeEvent.publish(context, ReadinessState.ACCEPTING_TRAFFIC);
                    assertThat(statuses(endpoint)).containsExactly("UP", "UP", "UP");

                    Files.createFile(broken);
                    ProcessHandle.of(pids.get(0)).orElseThrow().destroyForcibly();
                    await(() -> !pool.health().isHealthy());
                    assertThat(statuses(endpoint)).containsExactly("DEGRADED", "UP", "UP");

                    ProcessHandle.of(pids.get(1)).orElseThrow().destroyForcibly();
                    await(() -> !pool.health().isReady());
                    assertThat(statuses(endpoint)).containsExactly("DOWN", "OUT_OF_SERVICE", "DOWN");
                    assertThat(endpoint.healthForPath("liveness").getStatus().getCode())
                            .isEqualTo("UP");

                    Files.delete(broken);
                    await(() -> pool.health().isHealthy());
                    assertThat(statuses(endpoint)).containsExactly("UP", "UP", "UP");
                });
    }

    /** Of the pool, of the readiness probe, and of the whole application. */
    private static List<String> statuses(HealthEndpoint endpoint) {
        return Stream.of(endpoint.healthForPath("python"), endpoint.healthForPath("readiness"), endpoint.health())
                .map(health -> health.getStatus().getCode())
                .toList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            pyferry.wrokers=2                 | pyferry.wrokers
            pyferry.workers=0                 | workers must be
            pyferry.timeout=soon              | pyferry.timeout
            pyferry.queue-bytes=0MB           | queueBytes must be
            pyferry.class-path=snake          | no directory "snake" on the class path
            pyferry.environment.packages=a pyferry.environment.script=b.py | exactly one of pyferry.environment
            shop.cents=many                   | shop.cents
            spring.profiles.active=unset      | Unset needs the property shop.owner, which is not set
            spring.profiles.active=mismatch   | Cannot bind Mismatch to shop
            spring.profiles.active=class      | NoInterface is not an interface
            """)
    void aMistakeStopsTheApplicationAndIsNamed(String properties, String message) {
        small.withPropertyValues(properties.split(" "))
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining(message));
    }

    @Test
    void theReportOfAFailedImportHasItsTraceback(@TempDir Path exists) {
        small.withPropertyValues("pyferry.env.BROKEN=" + exists)
                .run(context -> assertThat(new PyFerryFailureAnalyzer()
                                .analyze(context.getStartupFailure())
                                .getDescription())
                        .contains("Cannot load shop", "shop.py\", line", "the model is missing"));
    }

    @Test
    void theReportNamesThePropertyThatWouldMendIt() {
        small.withPropertyValues("pyferry.python=/no/python").run(context -> {
            var report = new PyFerryFailureAnalyzer().analyze(context.getStartupFailure());
            assertThat(report.getDescription()).contains("Cannot run").doesNotContain("python(...)");
            assertThat(report.getAction()).contains("pyferry.python");
        });
    }

    @Test
    void aCallThatFailsDuringStartUpKeepsItsStackTrace() {
        var raised = new PythonException("shop:price raised KeyError", "shop:price", -1, "KeyError", "", "");
        assertThat(new PyFerryFailureAnalyzer().analyze(new IllegalStateException(raised)))
                .isNull();
    }

    @Test
    void everySettingOfTheBuilderIsAPropertyWithADescription() throws IOException {
        List<String> properties = Arrays.stream(PyFerryProperties.class.getRecordComponents())
                .map(RecordComponent::getName)
                .toList();
        assertThat(Arrays.stream(PoolBuilder.class.getMethods())
                        .filter(method -> method.getReturnType() == PoolBuilder.class)
                        .map(Method::getName)
                        .filter(name -> !name.startsWith("trace")))
                .hasSameElementsAs(properties);

        String metadata = Files.readString(Path.of("target/classes/META-INF/spring-configuration-metadata.json"));
        for (String property : properties) {
            String name = property.replaceAll("([A-Z])", "-$1").toLowerCase(Locale.ROOT);
            assertThat(metadata).containsPattern("\"pyferry\\." + name + "[.\"][^}]*\"description\"");
        }
    }
}
