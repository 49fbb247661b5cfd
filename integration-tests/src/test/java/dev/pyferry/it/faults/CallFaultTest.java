package dev.pyferry.it.faults;

import static dev.pyferry.it.Support.drain;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.ConversionException;
import dev.pyferry.Mode;
import dev.pyferry.PyFerryException;
import dev.pyferry.PythonException;
import dev.pyferry.Udf;
import dev.pyferry.it.faults.Rig.Route;
import dev.pyferry.it.faults.Rig.Stage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Faults during a call, in every mode and on every route. */
@EnabledOnOs(OS.LINUX)
class CallFaultTest {
    private static final List<Mode> MODES = List.of(Mode.PICKLE_ROW, Mode.PICKLE_BATCH, Mode.ARROW);

    @TempDir
    static Path directory;

    private static Rig rig;
    private static Setup current;

    record Setup(Mode mode, Route route) {
        @Override
        public String toString() {
            return mode + " over " + route;
        }
    }

    static Stream<Setup> setups() {
        return MODES.stream().flatMap(mode -> Stream.of(Route.values()).map(route -> new Setup(mode, route)));
    }

    /** Tests in a row share a pool, which also shows that one recovers time after time. */
    private static void use(Setup setup) throws IOException {
        if (!setup.equals(current)) {
            closeRig();
            rig = new Rig(directory, setup.mode, setup.route).start();
        }
        // A test that fails leaves its pool to nobody.
        current = null;
    }

    @AfterAll
    static void closeRig() throws IOException {
        try (Rig last = rig) {
            rig = null;
            current = null;
        }
    }

    /**
     * Nearly every case costs a new worker, so each setup takes one form of call, in turn. Each fault at each stage still
     * meets every mode, route and form. {@code -Dfaults.all} runs the whole product.
     */
    static List<Arguments> cases() {
        List<Arguments> cases = new ArrayList<>();
        List<Form> ofRows = Form.of(Mode.PICKLE_ROW);
        List<Setup> setups = setups().toList();
        for (Setup setup : setups) {
            int turn = setups.indexOf(setup);
            for (Fault fault : Fault.values()) {
                for (Stage stage : List.of(Stage.INPUT, Stage.FUNCTION, Stage.RESULT, Stage.IDLE)) {
                    Form form = ofRows.get(turn % ofRows.size());
                    if (setup.mode == Mode.ARROW) {
                        form = List.of(Form.ITERATOR, Form.GROUPS, form).get(turn % 3);
                    }
                    for (Form each : Boolean.getBoolean("faults.all") ? Form.of(setup.mode) : List.of(form)) {
                        cases.add(Arguments.of(setup, fault, stage, each));
                    }
                    turn++;
                }
                turn++;
            }
        }
        return cases;
    }

    @ParameterizedTest
    @MethodSource("cases")
    void aCallEndsWithItsCauseAndThePoolRecovers(Setup setup, Fault fault, Stage stage, Form form) throws IOException {
        use(setup);
        rig.udf(form);
        if (stage == Stage.IDLE) {
            whileIdle(fault, form);
        } else if (stage == Stage.INPUT && fault.isOfTheWorker()) {
            // The worker's journal shows that it had not begun the call, which therefore goes to its replacement.
            long crashes = rig.pool.health().crashes();
            rig.arm(stage, fault.trap);
            rig.call(form);
            rig.awaitTrap();
            assertThat(rig.pool.health().crashes()).isEqualTo(crashes + 1);
        } else {
            fault.strike(rig, stage, () -> rig.call(form));
        }
        if (fault == Fault.CLOSE) {
            closeRig();
            return;
        }
        rig.checkRecovered(form);
        rig.checkOrphansAreGone();
        current = setup;
    }

    /** The death of an idle worker costs no call, even one that is sent before it is noticed. */
    private static void whileIdle(Fault fault, Form form) throws IOException {
        rig.call(form);
        long crashes = rig.pool.health().crashes();
        rig.arm(Stage.IDLE, fault.trap);
        ProcessHandle.of(rig.pool.health().pids().get(0)).orElseThrow().destroy();
        rig.awaitTrap();
        if (fault.isOfTheWorker()) {
            rig.call(form);
            assertThat(rig.pool.health().crashes()).isEqualTo(crashes + 1);
        } else {
            fault.strike(rig, () -> rig.call(form));
        }
    }

    @ParameterizedTest
    @MethodSource("setups")
    void aFunctionMayFloodItsOutputForkAndLeaveThreads(Setup setup) throws IOException {
        use(setup);
        for (Form form : Form.of(setup.mode)) {
            for (String habit : List.of("flood", "fork", "threads")) {
                rig.arm(Stage.FUNCTION, habit);
                rig.call(form);
                rig.awaitTrap();
                rig.checkRecovered(form);
            }
        }
        current = setup;
    }

    /** A frame in a cycle holds the call's input, which may be megabytes, until the collector happens to run. */
    @ParameterizedTest
    @EnumSource(names = {"PICKLE_BATCH", "ARROW"})
    void aFailedCallFreesItsInputInPythonAtOnce(Mode mode) throws IOException {
        closeRig();
        rig = new Rig(directory, mode, Route.SHARED_MEMORY);
        // A replacement would bring the garbage of its imports.
        rig.builder.grace(Duration.ofMinutes(1));
        rig.start();
        Udf cycles = rig.pool.udf("trap:frames_in_cycles");
        for (Form form : Form.of(mode)) {
            rig.call(form);
            cycles.call();
            for (String fault : List.of("error", "wrong_type")) {
                rig.arm(Stage.FUNCTION, fault);
                assertThatThrownBy(() -> rig.call(form))
                        .isInstanceOfAny(PythonException.class, ConversionException.class);
                rig.checkUsable(form);
                assertThat(cycles.call()).as("%s in %s", fault, form).isEqualTo(List.of());
            }
            if (form != Form.SINGLE) {
                try (ArrowReader out = form.open(rig.udf(form), new Texts(rig.allocator, Rig.TEXTS, 1))) {
                    assertThat(out.loadNextBatch()).isTrue();
                }
                rig.checkUsable(form);
                assertThat(cycles.call()).as("closing %s", form).isEqualTo(List.of());
            }
        }
    }

    @ParameterizedTest
    @MethodSource("setups")
    void whatAnInputThrowsReachesTheCallerAsItIs(Setup setup) throws IOException {
        use(setup);
        for (Form form : readerForms(setup)) {
            for (int row : List.of(0, 2, 4)) {
                for (Throwable thrown : List.of(new IOException(), new IllegalStateException(), new LinkageError())) {
                    ArrowReader out = form.open(rig.udf(form), throwing(row, thrown));
                    assertThatThrownBy(() -> drain(out, "result")).isSameAs(thrown);
                    assertThat(rig.allocator.getAllocatedMemory()).isZero();
                }
            }
            rig.checkUsable(form);
        }
        current = setup;
    }

    private static ArrowReader throwing(int row, Throwable thrown) {
        return new Texts(rig.allocator, Rig.TEXTS, 2) {
            @Override
            public boolean loadNextBatch() throws IOException {
                if (next != row) {
                    return super.loadNextBatch();
                } else if (thrown instanceof IOException e) {
                    throw e;
                } else if (thrown instanceof Error e) {
                    throw e;
                }
                throw (RuntimeException) thrown;
            }
        };
    }

    /** The limit rises until the call succeeds, so each large allocation in turn is the one that fails. */
    @ParameterizedTest
    @MethodSource("setups")
    void anAllocatorAtAnyLimitGivesTheResultOrSaysSo(Setup setup) throws IOException {
        use(setup);
        for (Form form : readerForms(setup)) {
            int failures = 0;
            while (!fitsIn(200_000L * failures, form)) {
                failures++;
            }
            assertThat(failures).isGreaterThan(2);
            rig.checkUsable(form);
        }
        current = setup;
    }

    private static boolean fitsIn(long limit, Form form) throws IOException {
        try (BufferAllocator limited = rig.allocator.newChildAllocator("limited", 0, limit);
                Texts input = new Texts(limited, Rig.TEXTS, 2)) {
            Rig.check(drain(form.open(rig.udf(form), input), "result"), Rig.TEXTS.size());
            return true;
        } catch (OutOfMemoryException | PyFerryException e) {
            assertThat(e).hasMessageContaining("limit");
            assertThat(e.getSuppressed()).isEmpty();
            return false;
        }
    }

    private static List<Form> readerForms(Setup setup) {
        return Form.of(setup.mode).stream().filter(form -> form != Form.SINGLE).toList();
    }
}
