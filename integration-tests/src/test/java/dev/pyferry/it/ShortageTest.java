package dev.pyferry.it;

import static dev.pyferry.it.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.PythonPool;
import dev.pyferry.Source;
import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The application uses up its descriptors for a while. That needs a JVM of its own, with a low limit. */
@EnabledOnOs(OS.LINUX)
class ShortageTest {
    interface Deaf {
        CompletableFuture<Long> hang();
    }

    public static void main(String[] unused) throws IOException {
        try (PythonPool pool = Support.pool(1).grace(Duration.ofMillis(50)).build()) {
            Plain plain = pool.bind(Plain.class, "plain");
            Deaf deaf = pool.bind(Deaf.class, Source.text("def hang() -> int: return sum(range(1 << 60))"));
            // Classes cannot be read from a directory without a descriptor, so one round loads them all.
            for (boolean isShort : new boolean[] {false, true}) {
                long pid = plain.pid();
                eventually("it is whole", () -> pool.health().isHealthy());
                List<FileInputStream> held = new ArrayList<>();
                try {
                    while (isShort) {
                        held.add(new FileInputStream("/dev/null"));
                    }
                } catch (IOException e) {
                    System.out.println("none left");
                }
                // It cannot be interrupted, so the pool has to kill its worker, and then to start another.
                var stuck = deaf.hang();
                LockSupport.parkNanos(200_000_000);
                stuck.cancel(true);
                CompletableFuture<Long> during = plain.failOn(1, 9);
                LockSupport.parkNanos(isShort ? 500_000_000 : 0);
                for (FileInputStream each : held) {
                    each.close();
                }
                during.handle((value, failure) -> value).join();
                eventually(
                        "it is replaced",
                        () -> pool.health().isHealthy() && !pool.health().pids().contains(pid));
                System.out.println(plain.failOn(2, 9).join());
            }
        }
        System.out.println("left: " + ProcessHandle.current().children().count());
    }

    @Test
    void thePoolRecoversAndCloses() throws Exception {
        Process jvm = new ProcessBuilder(
                        "sh",
                        "-c",
                        "ulimit -n 200; exec \"$@\"",
                        "sh",
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Dtest.python=" + Support.PYTHON,
                        "-cp",
                        System.getProperty("java.class.path"),
                        getClass().getName())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try (BufferedReader output = jvm.inputReader()) {
            assertThat(output.lines()).containsSubsequence("2", "none left", "2", "left: 0");
        } finally {
            jvm.destroyForcibly();
        }
    }
}
