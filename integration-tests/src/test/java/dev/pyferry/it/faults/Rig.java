package dev.pyferry.it.faults;

import static dev.pyferry.it.Support.drain;
import static dev.pyferry.it.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.Health;
import dev.pyferry.Mode;
import dev.pyferry.PoolBuilder;
import dev.pyferry.PythonPool;
import dev.pyferry.Transport;
import dev.pyferry.Udf;
import dev.pyferry.it.Support;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

/** A pool of one worker with the traps of trap.py. Closing it checks that nothing is left. */
final class Rig implements AutoCloseable {
    /** Each is large enough for shared memory, and two overfill a Unix socket's buffer. */
    static final List<String> TEXTS =
            Stream.of("a", "b", "c", "d").map(letter -> letter.repeat(150_000)).toList();

    enum Route {
        SHARED_MEMORY,
        UNIX,
        TCP
    }

    enum Stage {
        START,
        IMPORT,
        INPUT,
        FUNCTION,
        RESULT,
        IDLE
    }

    static {
        // The JDK opens a descriptor for good when it first closes a socket.
        Support.pool(1).build().close();
    }

    final BufferAllocator allocator = new RootAllocator();
    final PoolBuilder builder;
    PythonPool pool;

    private final Path trap;
    private final Path work;
    private final Usage before = Usage.now();
    private final Map<Form, Udf> functions = new EnumMap<>(Form.class);
    private Mode mode;
    private Usage atRest;

    Rig(Path directory, Mode mode, Route route) throws IOException {
        this.mode = mode;
        trap = Files.createTempDirectory(directory, "");
        work = Files.createTempDirectory(directory, "");
        builder = Support.pool(1)
                .transport(route == Route.TCP ? Transport.TCP : Transport.UNIX)
                .sharedMemory(route == Route.SHARED_MEMORY)
                .workDirectory(work)
                .grace(Duration.ofMillis(30))
                .closeTimeout(Duration.ofMillis(1))
                .env("PYTHONPATH", Support.FUNCTIONS + "/faults")
                .env("TRAP", trap.toString());
    }

    Rig start() {
        pool = builder.build();
        atRest = Usage.now();
        return this;
    }

    /** @param fault a function of trap.py */
    void arm(Stage stage, String fault) throws IOException {
        for (String name : List.of("reached", "released", "runs")) {
            Files.deleteIfExists(trap.resolve(name));
        }
        Files.move(Files.writeString(trap.resolve("new"), fault), trap.resolve(stage.name()));
    }

    void awaitTrap() {
        Support.awaitFile(trap + "/reached");
    }

    void release() throws IOException {
        Files.writeString(trap.resolve("released"), "");
    }

    Udf udf(Form form) {
        return functions
                .computeIfAbsent(form, unused -> pool.udf(form.function))
                .mode(mode);
    }

    void switchTo(Mode other) {
        mode = other;
    }

    /** Makes a call, and checks its result if it has one. */
    Void call(Form form) throws IOException {
        if (form == Form.SINGLE) {
            check(List.of(udf(form).call(TEXTS.get(0))), 1);
        } else {
            try (Texts input = new Texts(allocator, TEXTS, 2)) {
                check(drain(form.open(udf(form), input), "result"), TEXTS.size());
            }
        }
        return null;
    }

    static void check(List<Object> results, int rows) {
        assertThat(results.size()).isEqualTo(rows);
        for (int row = 0; row < rows; row++) {
            assertThat(results.get(row).toString().equals(TEXTS.get(row).toUpperCase(Locale.ROOT)))
                    .as("row %d is right", row)
                    .isTrue();
        }
    }

    /** No row has run twice since the trap was armed, and the pool is usable. */
    void checkRecovered(Form form) throws IOException {
        awaitRest();
        assertThat(read("runs").chars().boxed()).doesNotHaveDuplicates();
        checkUsable(form);
    }

    private void awaitRest() {
        eventually("the pool is whole and idle", () -> {
            Health health = pool.health();
            return health.isHealthy() && health.busy() == 0 && health.queued() == 0;
        });
    }

    /** The pool works, and holds no more than when it started. */
    void checkUsable(Form form) throws IOException {
        awaitRest();
        call(form);
        assertThat(allocator.getAllocatedMemory()).isZero();
        atRest.awaitReturn();
        File own = work.toFile().listFiles()[0];
        eventually("only the live worker has a directory", () -> own.listFiles(File::isDirectory).length == 1);
    }

    /** The children that trap.py started live only as long as their worker. */
    void checkOrphansAreGone() throws IOException {
        for (String line : read("children").lines().toList()) {
            List<Long> family = Stream.of(line.split(" ")).map(Long::valueOf).toList();
            if (!Support.isRunning(family.get(0))) {
                eventually("orphans are gone", () -> family.stream().noneMatch(Support::isRunning));
            }
        }
    }

    private String read(String name) throws IOException {
        return Files.exists(trap.resolve(name)) ? Files.readString(trap.resolve(name)) : "";
    }

    @Override
    public void close() throws IOException {
        if (pool != null) {
            pool.close();
        }
        allocator.close();
        assertThat(work).isEmptyDirectory();
        checkOrphansAreGone();
        before.awaitReturn();
    }
}
