package dev.pyferry.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.cli.Processes.Outcome;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

/** The whole command, with real files and workers. It closes its allocator, so a leak fails a test. */
abstract class CommandTest {
    @TempDir
    Path directory;

    boolean interactive;

    void write(String name, String content) throws IOException {
        Files.writeString(directory.resolve(name), content);
    }

    void succeed(String line) {
        assertThat(run(line)).isEqualTo(new Outcome(0, "", ""));
    }

    /** Words with an extension name files in the test's directory. */
    Outcome run(String line) {
        String[] arguments = Stream.concat(
                        Stream.of("run", "--python", Processes.PYTHON),
                        Stream.of((line.contains("--workers") ? line : line + " --workers 1").split(" "))
                                .map(word -> word.matches("[\\w/]+\\.[a-z]+(:\\w+)?")
                                        ? directory.resolve(word).toString()
                                        : word))
                .toArray(String[]::new);
        return execute(arguments);
    }

    Outcome execute(String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.execute(new PrintWriter(out), new Terminal(new PrintWriter(err), interactive), arguments);
        return new Outcome(status, out.toString(), err.toString());
    }
}
