package dev.pyferry.benchmarks;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A job that a side in a JVM has loaded. */
public interface Runner {
    /** Goes over the input once. */
    void run() throws Exception;

    /** Writes the results as Arrow to the given file, or beside it in another format, and returns what it wrote. */
    Path write(Path file) throws Exception;

    /** The settings that this runner chose for itself, if any, for the report. */
    default String settings() {
        return "";
    }

    /** Frees the input. */
    default void close() throws Exception {}

    /** Runs once, and gives rows per second. */
    default double rate(int rows) throws Exception {
        long start = System.nanoTime();
        run();
        return Timing.perSecond(rows, start);
    }

    /** Prepares a job. Nothing that it does is timed. */
    interface Loader {
        Runner load(Request request) throws Exception;
    }

    /** Answers the requests that {@link Side} describes, until the input ends. */
    static void serve(String name, Loader loader) throws Exception {
        final class Server {
            private @Nullable Runner runner;
            private int rows;

            Object answer(String request, String argument) throws Exception {
                return switch (request) {
                    case "load" -> load(Request.parse(argument));
                    case "write" -> requireNonNull(runner).write(Path.of(argument));
                    default ->
                        Timing.repeat(
                                Double.parseDouble(argument),
                                () -> requireNonNull(runner).rate(rows));
                };
            }

            private String load(Request request) throws Exception {
                close();
                runner = loader.load(request);
                rows = request.job().rows();
                return runner.settings().isEmpty() ? name : name + " (" + runner.settings() + ")";
            }

            void close() throws Exception {
                if (runner != null) {
                    runner.close();
                }
            }
        }
        Server server = new Server();
        Side.serve(name, server::answer);
        server.close();
    }
}
