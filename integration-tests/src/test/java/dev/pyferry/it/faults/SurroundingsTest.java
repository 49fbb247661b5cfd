package dev.pyferry.it.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.pyferry.Environment;
import dev.pyferry.Mode;
import dev.pyferry.Source;
import dev.pyferry.Transport;
import dev.pyferry.it.Log;
import dev.pyferry.it.Support;
import dev.pyferry.it.environments.QuietCleanup;
import dev.pyferry.it.faults.Rig.Route;
import dev.pyferry.it.faults.Rig.Stage;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults of the machine around a pool, none of which may change a result. */
@EnabledOnOs(OS.LINUX)
@ExtendWith(QuietCleanup.class)
class SurroundingsTest {
    @TempDir
    Path directory;

    private final List<String> frames = new CopyOnWriteArrayList<>();

    private static void callInEveryWay(Rig rig) throws IOException {
        for (Mode mode : Mode.values()) {
            rig.switchTo(mode);
            for (Form form : Form.of(mode)) {
                rig.checkUsable(form);
            }
        }
    }

    private boolean wasShared(String frame) {
        return frames.stream().anyMatch(line -> line.contains(frame) && line.contains("shared"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))",
                // As where the host cannot see the worker's /proc: the file that is offered is not there.
                "import mmap; real = mmap.mmap; mmap.mmap = lambda fd, size: (real(fd, size), os.dup2(0, fd))[0]"
            })
    void withoutSharedMemoryBodiesTakeTheSocket(String cause) throws IOException {
        try (Rig rig = new Rig(directory, Mode.AUTO, Route.SHARED_MEMORY)) {
            rig.builder.env("SITE_CODE", cause).trace(frames::add);
            callInEveryWay(rig.start());
            assertThat(List.of(wasShared("DATA"), wasShared("RESULT"))).containsOnly(false);
        }
    }

    @Test
    void withoutAnonymousFilesAPlainFileIsShared() throws IOException {
        try (Rig rig = new Rig(directory, Mode.AUTO, Route.SHARED_MEMORY)) {
            rig.builder
                    .env("SITE_CODE", "os.memfd_create = lambda *_: os.dup(-1)")
                    .trace(frames::add);
            callInEveryWay(rig.start());
            assertThat(List.of(wasShared("DATA"), wasShared("RESULT"))).containsOnly(true);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"DATA", "RESULT"})
    void whenOneSideGetsNoMorePagesItsBodiesTakeTheSocket(String side) throws IOException {
        try (Rig rig = new Rig(directory, Mode.AUTO, Route.SHARED_MEMORY)) {
            rig.builder.trace(frames::add);
            rig.start().pool.udf("trap:refuse_pages").call(side.equals("DATA"));
            callInEveryWay(rig);
            assertThat(List.of("DATA", "RESULT")).allMatch(frame -> wasShared(frame) != frame.equals(side));
        }
    }

    @ParameterizedTest
    @EnumSource
    void pathsMayHaveSpacesAndAccents(Route route) throws IOException {
        assumeThat(System.getProperty("sun.jnu.encoding")).isEqualTo("UTF-8");
        Path place = Files.createDirectory(directory.resolve("é ü'$:"));
        Path file = Files.writeString(place.resolve("mon modèle.py"), "def where() -> str: return __file__");
        Files.writeString(place.resolve("voisin.py"), "def where() -> str: return __file__");
        Path venv = Files.createSymbolicLink(
                place.resolve("my env"), Support.PYTHON.getParent().getParent());
        try (Rig rig = new Rig(place, Mode.AUTO, route)) {
            rig.builder.python(venv.resolve("bin/python")).path(place).env("LC_ALL", "C");
            callInEveryWay(rig.start());
            assertThat(rig.pool.udf(file + ":where").call()).isEqualTo(file.toString());
            assertThat(rig.pool.udf("voisin:where").call()).isEqualTo(place + "/voisin.py");
            Fault.KILLED.strike(rig, Stage.FUNCTION, () -> rig.call(Form.SINGLE));
            rig.checkRecovered(Form.SINGLE);
        }
    }

    @Test
    void theTemporaryDirectoryMayBeVeryLong() throws IOException {
        Path deep = Files.createDirectories(directory.resolve(("x".repeat(200) + "/").repeat(15)));
        try (Rig rig = new Rig(deep, Mode.AUTO, Route.SHARED_MEMORY)) {
            rig.builder.transport(Transport.AUTO).env("TMPDIR", deep.toString());
            callInEveryWay(rig.start());
            Fault.INTERRUPT.strike(rig, Stage.FUNCTION, () -> rig.call(Form.SINGLE));
            rig.checkRecovered(Form.SINGLE);
        }
    }

    /** Every rig has one. What it prints is logged. */
    @Test
    void aSitecustomizeMayPrint() throws IOException {
        try (Log log = new Log()) {
            try (Rig rig = new Rig(directory, Mode.AUTO, Route.UNIX).start()) {
                rig.call(Form.SINGLE);
            }
            assertThat(log.with("stdout: sitecustomize on stdout")).hasSize(1);
            assertThat(log.with("stderr: sitecustomize on stderr")).hasSize(1);
        }
    }

    @Test
    void anInterpreterThatPrintsCanBuildAnEnvironment() throws IOException {
        Path noisy = Files.writeString(
                directory.resolve("python"), "#!/bin/sh\nprintf Welcome\nexec '" + Support.PYTHON + "' \"$@\"\n");
        assertThat(noisy.toFile().setExecutable(true)).isTrue();
        Path script = Files.writeString(
                directory.resolve("script.py"),
                "# /// script\n# dependencies = []\n# ///\nimport sys\ndef prefix() -> str: return sys.prefix\n");
        try (var pool = Support.pool(1)
                .python(noisy)
                .workDirectory(directory)
                .environment(Environment.script(script))
                .build()) {
            assertThat((String) pool.udf(Source.file(script), "prefix").call()).contains("/environments/");
        }
    }

    /** The port is open only while a worker starts, so the trap holds one there. */
    @Test
    void strangersAreDroppedWhateverTheySendAndLeaveNothingOpen() throws IOException {
        List<Socket> strangers = new ArrayList<>();
        Path address = directory.resolve("address");
        try (Rig rig = new Rig(directory, Mode.AUTO, Route.TCP)) {
            rig.builder
                    .env("ADDRESS_FILE", address.toString())
                    .env("SITE_CODE", "open(os.environ['ADDRESS_FILE'], 'w').write(os.environ['PYFERRY_ADDRESS'])");
            rig.arm(Stage.START, "wait");
            var starting = CompletableFuture.runAsync(rig::start);
            rig.awaitTrap();
            int port = Integer.parseInt(Files.readString(address).replaceAll(".*:", ""));
            // Silence, part of a header, a header that claims a gigabyte, and each type of frame with no payload.
            List<byte[]> greetings = new ArrayList<>(
                    List.of(new byte[0], new byte[7], new byte[] {0, 0, 0, 64, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}));
            for (byte type = 0; type < 20; type++) {
                greetings.add(new byte[] {0, 0, 0, 0, type, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0});
            }
            for (byte[] greeting : greetings) {
                Socket stranger = new Socket(InetAddress.getLoopbackAddress(), port);
                strangers.add(stranger);
                stranger.getOutputStream().write(greeting);
                if (greeting.length == 16) {
                    assertThat(stranger.getInputStream().read()).isEqualTo(-1);
                }
            }
            rig.release();
            starting.join();
            for (Socket stranger : strangers) {
                try (stranger) {
                    assertThat(stranger.getInputStream().read()).isEqualTo(-1);
                }
            }
            callInEveryWay(rig);
            assertThat(rig.pool.health().crashes()).isZero();
        }
    }
}
