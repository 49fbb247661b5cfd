package dev.pyferry.it.faults;

import static dev.pyferry.it.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.Mode;
import dev.pyferry.it.Support;
import dev.pyferry.it.faults.Rig.Route;
import dev.pyferry.it.faults.Rig.Stage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Faults while a worker starts or imports. No value travels yet, so only the socket can matter. */
@EnabledOnOs(OS.LINUX)
class StartFaultTest {
    @TempDir
    Path directory;

    static Stream<Arguments> faults() {
        return Stream.of(Fault.values())
                .flatMap(fault -> Stream.of(Route.SHARED_MEMORY, Route.TCP).map(route -> Arguments.of(fault, route)));
    }

    /** A pool that is not yet built cannot be closed. */
    static Stream<Arguments> faultsOfBuilding() {
        return faults().filter(arguments -> arguments.get()[0] != Fault.CLOSE);
    }

    @ParameterizedTest
    @MethodSource("faultsOfBuilding")
    void theFirstStartFailsTheBuild(Fault fault, Route route) throws IOException {
        try (Rig rig = new Rig(directory, Mode.AUTO, route)) {
            fault.strike(rig, Stage.START, rig::start);
        }
    }

    @ParameterizedTest
    @MethodSource("faults")
    void theFirstImportFailsTheLoadWhichCanBeTriedAgain(Fault fault, Route route) throws IOException {
        try (Rig rig = new Rig(directory, Mode.AUTO, route).start()) {
            fault.strike(rig, Stage.IMPORT, () -> rig.udf(Form.SINGLE));
            if (fault != Fault.CLOSE) {
                rig.checkRecovered(Form.SINGLE);
            }
        }
    }

    @ParameterizedTest
    @MethodSource("faults")
    void aReplacementThatFailsIsReplacedAndCostsNoCall(Fault fault, Route route) throws IOException {
        for (Stage stage : new Stage[] {Stage.START, Stage.IMPORT}) {
            try (Rig rig = new Rig(directory, Mode.AUTO, route).start()) {
                rig.call(Form.SINGLE);
                rig.arm(stage, fault.trap);
                Support.kill(rig.pool.health().pids().get(0));
                rig.awaitTrap();
                eventually("the death is counted", () -> rig.pool.health().crashes() > 0);
                if (fault.isOfTheWorker()) {
                    rig.call(Form.SINGLE);
                } else {
                    fault.strike(rig, () -> rig.call(Form.SINGLE));
                }
                if (fault != Fault.CLOSE) {
                    rig.checkRecovered(Form.SINGLE);
                    assertThat(rig.pool.health().startFailure()).isEmpty();
                }
            }
        }
    }
}
