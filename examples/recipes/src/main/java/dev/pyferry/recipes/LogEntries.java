package dev.pyferry.recipes;

import dev.pyferry.PythonPool;
import dev.pyferry.Records;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** Runs a parser that keeps state from row to row, and gives fewer rows than it gets. */
public final class LogEntries {
    record Entry(@Nullable String time, @Nullable String level, String message, List<String> details) {}

    private static final String LOG = """
            at Cache.load
        09:00:01 INFO started
        09:00:07 ERROR payment failed
            at Till.charge
            at Shop.checkOut
        09:00:09 WARN retrying
        """;

    private LogEntries() {}

    public static void main(String[] arguments) {
        try (PythonPool pool = PythonPool.builder().path(Path.of("python")).build()) {

            ArrowReader entries =
                    pool.udf("log_entries:Parser").flatMap(Records.of(String.class, LOG.lines()), "value");
            Records.stream(Entry.class, entries).forEach(System.out::println);
        }
    }
}
