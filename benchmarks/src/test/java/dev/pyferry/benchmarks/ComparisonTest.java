package dev.pyferry.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.Mode;
import dev.pyferry.View;
import dev.pyferry.benchmarks.Job.Shape;
import dev.pyferry.benchmarks.Workload.Peer;
import dev.pyferry.benchmarks.Workload.Style;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs pyferry and the floor for real, on little data. */
@Tag("tooling")
class ComparisonTest {
    private static final Schedule ONCE = new Schedule(1, 0, 0, 0, false);

    private static Lab lab;
    private static Comparison comparison;

    /** This checkout has no environment builder, so no peer can be installed. */
    @BeforeAll
    static void openLab(@TempDir Path home) throws IOException {
        Path scripts = Files.createDirectories(home.resolve("benchmarks/python"));
        Path originals = Path.of(System.getProperty("repository.root"), "benchmarks/python");
        try (var files = Files.newDirectoryStream(originals, "*.py")) {
            for (Path file : files) {
                Files.copy(file, scripts.resolve(file.getFileName()));
            }
        }
        Files.writeString(scripts.resolve("unsteady.py"), """
                import os

                def pid(values) -> int:
                    return os.getpid()
                """);
        lab = new Lab(home, Path.of(System.getProperty("test.python")));
        comparison = new Comparison(lab, new Commands(lab, Commands.SparkCache.ARROW));
    }

    @AfterAll
    static void closeLab() throws IOException {
        comparison.close();
        lab.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "pickle-struct",
                "arrow-echo",
                "grouped-map",
                "call-throughput",
                "service-cheap",
                "first-result",
                "sql-filtered"
            })
    void measuresWithoutAPeerThatCannotBeInstalled(String name) throws IOException {
        Speed speed = comparison.run(Workload.named(name).withRows(1001), ONCE);

        assertThat(speed.ours()).isPositive();
        assertThat(speed.floor()).isPositive();
        assertThat(speed.peer()).isNull();
        assertThat(speed.peerName()).startsWith("skipped: ").endsWith("could not be installed");
    }

    /** The others need the launcher, PySpark's jars, or an environment of their own. */
    static Stream<Workload> wideCases() throws IOException {
        return WideCases.read().stream()
                .filter(each -> each.style() != Style.RUN && each.style() != Style.SPARK)
                .filter(each -> each.job().packages().isEmpty());
    }

    @ParameterizedTest
    @MethodSource("wideCases")
    void aWideCaseGivesTheFunctionsOwnResults(Workload workload) throws IOException {
        Speed speed = comparison.run(workload.withoutPeer().scaled(0.005), ONCE);

        assertThat(List.of(speed.ours(), speed.floor())).allMatch(rate -> rate > 0);
    }

    @Test
    void aSweepSkipsTheThousandRowsOnlyForACaseThatHasNoMore() throws IOException {
        Sweep large = Sweep.measure(comparison, of(Job.MEDIAN.withRows(1001)), ONCE);
        Sweep small = Sweep.measure(comparison, of(Job.SHOUT.withRows(1000)), ONCE);

        assertThat(Stream.of(large.one(), large.thousand(), large.full()))
                .extracting(speed -> speed.workload().job().rows())
                .containsExactly(1, 1000, 1001);
        assertThat(large.growth()).isPositive();
        assertThat(small.thousand()).isNull();
    }

    @Test
    void theWideCasesHaveDistinctNamesAndCoverEveryShapeViewAndMode() throws IOException {
        List<Workload> cases = WideCases.read();

        assertThat(cases).extracting(Workload::name).doesNotHaveDuplicates();
        assertThat(cases.stream().map(each -> each.job().shape()).distinct()).hasSize(Shape.values().length - 1);
        assertThat(cases).extracting(each -> each.job().view()).contains(View.values());
        assertThat(cases).extracting(each -> each.job().mode()).contains(Mode.values());
    }

    @ParameterizedTest
    @ValueSource(strings = {"SCALAR", "AGGREGATE"})
    void refusesResultsThatDifferFromTheFloors(Shape shape) {
        List<String> columns = shape == Shape.SCALAR ? List.of("long") : List.of("key", "long");
        Job job = new Job("unsteady:pid", shape, View.VALUES, Mode.AUTO, "long", columns, 1000);

        assertThatThrownBy(() -> comparison.run(of(job), ONCE))
                .hasMessage("the results of pyferry differ from the function's own");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    double    | float         | struct<double0: double>, not float
                    decimal   | decimal(18,2) | struct<decimal0: decimal128(18, 4)>, not decimal128(18, 2)
                    timestamp | timestamp_ntz | struct<timestamp0: timestamp[us, tz=UTC]>, not timestamp[us]
                    """)
    void theFloorRefusesResultsOfAnotherTypeThanTheDeclaredOne(String column, String declared, String difference)
            throws IOException {
        Job job = Job.scalar("copy:copy", View.VALUES, declared, 100, column);
        Path input = lab.writeInput(job.rows(), job.columns());

        try (Side floor = lab.start(new Commands(lab, Commands.SparkCache.ARROW).floor(of(job)))) {
            new Request(Style.ARROW, job, input.toString(), List.of(), false, false).loadIntoFloor(floor);

            assertThatThrownBy(() -> floor.ask("equals", input)).hasMessageContaining("the results are " + difference);
        }
    }

    @Test
    void givesTheOutputOfASideThatFailsAndReplacesIt() throws IOException {
        Job missing = Job.scalar("no_such_module:f", View.VALUES, "long", 100, "long");

        assertThatThrownBy(() -> comparison.run(of(missing), ONCE))
                .hasMessageContaining("No module named 'no_such_module'");
        assertThat(comparison.run(of(Job.CUBE.withRows(100)), ONCE).floor()).isPositive();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void peakMemoryCountsMoreThanTheHeap() throws IOException {
        Memory memory = Memory.measure(lab, of(Job.CUBE.withRows(1)));

        assertThat(List.of(memory.peakBytes(), memory.tenfoldPeakBytes())).allMatch(bytes -> bytes > 64 << 20);
    }

    private static Workload of(Job job) {
        return new Workload("test", Style.ARROW, job, Peer.NONE, null);
    }
}
