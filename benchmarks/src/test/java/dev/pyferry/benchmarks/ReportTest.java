package dev.pyferry.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReportTest {
    private static final Speed SKIPPED = new Speed(Workload.named("first-result"), 2, 50, null, "skipped");

    @Test
    void aTargetAsksForNoMoreThanItsShareOfTheFloor() {
        Report report = new SpeedReport(
                List.of(
                        new Speed(Workload.named("row-int"), 15e6, 50e6, 5e6, "A"),
                        new Speed(Workload.named("row-string"), 15e6, 20e6, 5e6, "B"),
                        new Speed(Workload.named("call-latency"), 50_000, 62_500, 12_500.0, "C"),
                        SKIPPED),
                List.of(new Memory(Workload.named("row-int"), 2_000_000, 100 << 20, 120 << 20, 1e6)));

        assertThat(report.markdown().replaceAll(" +", " ").lines())
                .containsSubsequence(
                        "| `row-int` | 15 M rows/s | 5 M rows/s | 3× | 50 M rows/s | 4× | **no** | A |",
                        "| `row-string` | 15 M rows/s | 5 M rows/s | 3× | 20 M rows/s | 2.8× (70% of floor) | yes | B |",
                        "| `call-latency` | 20 µs | 80 µs | 4× | 16 µs | 2.5×, and at most 1.3× the floor | yes | C |",
                        "| `first-result` | 0.5 s | - | - | 0.02 s | 15× | - | skipped |",
                        "| `row-int` | 2 M | 100 MiB | 120 MiB | 1.20× | at most 1.1× | **no** |");
    }

    @Test
    void theFloorDoesNotLowerTheTargetOfAFunctionThatSkipsRepeats() {
        assertThat(new Speed(Workload.named("row-repeats"), 5e6, 1e6, 5e5, "A").target())
                .isEqualTo(20);
    }

    @Test
    void aBlockingCallMustAlsoStayNearTheBareSocket() {
        assertThat(new Speed(Workload.named("call-latency"), 50_000, 70_000, 12_500.0, "C").met())
                .isFalse();
        assertThat(new Speed(Workload.named("call-latency-busy"), 50_000, 70_000, 12_500.0, "C").met())
                .isTrue();
    }

    @Test
    void queriesBesideABulkCallAreJudgedByTheTimeThatItAdds() {
        Workload mixed = Workload.named("service-mixed");

        assertThat(new Speed(mixed, 1 / 0.054, 300, 1 / 0.005, "idle").met()).isTrue();
        assertThat(new Speed(mixed, 1 / 0.056, 300, 1 / 0.005, "idle").met()).isFalse();
    }

    @Test
    void aWorkloadWithoutATargetHasNoVerdict() {
        Speed speed = new Speed(Workload.named("service-model-single"), 8e4, 1e5, 4e4, "D");

        assertThat(new SpeedReport(List.of(speed), List.of()).markdown().replaceAll(" +", " "))
                .contains("| `service-model-single` | 80 k calls/s | 40 k calls/s | 2× | 100 k calls/s | - | - | D |");
    }

    @Test
    void theWideReportStartsWithGrowthThatIsNotLinearAndThenTheLowestRatio() {
        Report report = new WideReport(List.of(
                sweep("row-int", null, 4e6),
                sweep("row-string", 1e6, 4e6),
                sweep("row-struct", 4e6, 4e6),
                sweep("pickle-int", 1e5, 2e6)));

        assertThat(report.markdown().replaceAll(" +", " ").lines())
                .containsSubsequence(
                        "| `pickle-int` | 0.5 ms (100×) | - | 2 M | 500 ms (40×) | 50% | **20×** |",
                        "| `row-struct` | 0.5 ms (100×) | - | 2 M | 500 ms (**1×**) | 50% | 10× |",
                        "| `row-string` | 0.5 ms (100×) | - | 2 M | 500 ms (4×) | 50% | 10× |",
                        "| `row-int` | 0.5 ms (100×) | - | 2 M | 500 ms | 50% | 10× |");
        assertThat(report.json().get(1).get("met").asBoolean()).isFalse();
        assertThat(report.json().at("/0/smaller/0/rows").asInt()).isEqualTo(1);
    }

    private static Sweep sweep(String name, Double peer, double tenfoldRate) {
        Workload workload = Workload.named(name);
        return new Sweep(
                new Speed(workload.withRows(1), 2000, 1e6, 20.0, "A"),
                null,
                new Speed(workload.withRows(2_000_000), 4e6, 8e6, peer, "A"),
                tenfoldRate);
    }

    @Test
    void jsonHasNullForAFigureThatWasNotMeasured() throws IOException {
        ObjectMapper mapper = new ObjectMapper();

        assertThat(mapper.readTree(
                        new SpeedReport(List.of(SKIPPED), List.of()).json().toString()))
                .isEqualTo(mapper.readTree("""
                        [{"workload": "first-result", "ours": 2.0, "peer": null, "floor": 50.0,
                          "peer_name": "skipped", "met": null}]"""));
    }
}
