package dev.pyferry.cli;

import dev.pyferry.Mode;
import dev.pyferry.PythonPool;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options that set up the pool. picocli mixes them into the command. */
final class PoolOptions {
    @Option(
            names = "--mode",
            paramLabel = "MODE",
            description = "How values travel: auto, arrow, pickle-batch or pickle-row. Default: auto.")
    Mode mode = Mode.AUTO;

    @Option(
            names = "--workers",
            paramLabel = "N",
            converter = Positive.class,
            description = "The number of Python processes. Default: one for each core.")
    @Nullable
    Integer workers;

    @Option(
            names = "--python",
            paramLabel = "PATH",
            defaultValue = "${sys:pyferry.python}",
            description = "The interpreter. Default: that of the active virtual environment, or else"
                    + " pyferry's own, with pyarrow, numpy, pandas and polars.")
    @Nullable
    Path python;

    @Option(
            names = "--zone",
            paramLabel = "ZONE",
            description = "The local time zone of Python, such as Europe/Paris or +02:00. Default: the JVM's.")
    @Nullable
    ZoneId zone;

    @Option(names = "--trace", description = "Print every frame to or from a worker, without its values.")
    boolean trace;

    @Option(names = "--trace-values", description = "The same, with the first rows of each frame.")
    boolean traceValues;

    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    CommandSpec command;

    PythonPool start() {
        var builder = PythonPool.builder().mode(mode);
        Terminal terminal = Main.terminal(command);
        if (traceValues) {
            builder.traceValues(terminal::say);
        } else if (trace) {
            builder.trace(terminal::say);
        }
        if (workers != null) {
            builder.workers(workers);
        }
        if (zone != null) {
            builder.zone(zone);
        }
        // As in PySpark, hash() and the order of a set are the same in every run.
        builder.env("PYTHONHASHSEED", System.getenv().getOrDefault("PYTHONHASHSEED", "0"));
        if (python != null) {
            builder.python(python);
        }
        return builder.build();
    }

    void showCounters(PythonPool pool) {
        pool.counters()
                .forEach((name, count) ->
                        Main.terminal(command).say(String.format(Locale.ROOT, "%s: %,d", name, count)));
    }
}
