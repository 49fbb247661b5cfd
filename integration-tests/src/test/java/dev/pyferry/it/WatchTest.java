package dev.pyferry.it;

import static dev.pyferry.it.Support.eventually;
import static dev.pyferry.it.Support.pool;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.PythonPool;
import dev.pyferry.Udf;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WatchTest {
    @TempDir
    Path directory;

    private Path write(String file, String text) throws IOException {
        Files.createDirectories(directory.resolve(file).getParent());
        return Files.writeString(directory.resolve(file), text);
    }

    @AfterEach
    void noThreadIsLeft() {
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().equals("pyferry-watcher"));
    }

    @Test
    void eachWayOfSavingReloadsAndABrokenFileKeepsTheOldCode() throws IOException {
        Path app = write("app.py", "from shop import rates\ndef rate() -> int: return rates.RATE");
        Path rates = write("shop/rates.py", "RATE = 1");
        try (Log log = new Log();
                PythonPool pool = pool(1).path(directory).watch(true).build()) {
            Udf rate = pool.udf("app:rate");
            write("shop/rates.py", "RATE = 2");
            eventually("a write in place is seen", () -> rate.call().equals(2L));

            Files.move(write("shop/.rates.tmp", "RATE = 3"), rates, StandardCopyOption.ATOMIC_MOVE);
            eventually("a rename over the file is seen", () -> rate.call().equals(3L));

            Files.move(rates, directory.resolve("shop/rates.py~"));
            write("shop/rates.py", "RATE = (");
            eventually("the error is logged", () -> !log.with("SyntaxError").isEmpty());
            assertThat(log.with("SyntaxError").get(0)).startsWith("ERROR").contains("rates.py");
            assertThat(rate.call()).isEqualTo(3L);

            write("shop/rates.py", "from taxes.vat import RATE");
            eventually(
                    "the missing module is logged", () -> !log.with("'taxes'").isEmpty());
            write("taxes/vat.py", "RATE = 4");
            eventually("the new file mends it", () -> rate.call().equals(4L));

            Files.writeString(app, "def rate() -> int: return 5");
            eventually("the first file is seen too", () -> rate.call().equals(5L));
            eventually(
                    "each change is logged once",
                    () -> log.with("Reloaded after").size() == 4);
            assertThat(log.with("SyntaxError")).hasSize(1);
        }
    }

    @Test
    void closingDoesNotWaitForAReloadThatHangs() throws IOException {
        Path file = write("slow.py", "def f() -> int: return 1");
        try (PythonPool pool = pool(1).grace(Duration.ofMillis(50)).watch(true).build()) {
            Udf f = pool.udf(file + ":f");
            write("slow.py", "import time\nopen(__file__ + '.begun', 'w')\ntime.sleep(600)");
            Support.awaitFile(file + ".begun");
            assertThat(f.call()).isEqualTo(1L);
        }
    }
}
