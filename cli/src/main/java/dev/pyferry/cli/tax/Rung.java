package dev.pyferry.cli.tax;

import dev.pyferry.benchmarks.Input;
import java.io.IOException;
import java.util.Map;
import org.apache.arrow.vector.ipc.ArrowReader;

/** One way to compute a job: Arrow batches in, and batches of one column out. */
interface Rung {
    Label label();

    /** Returns the results for the first rows of the input. */
    ArrowReader apply(Input input, int rows) throws IOException;

    /** Measures a run. Unless a rung says otherwise, no byte leaves this process. */
    default Reading read(Run run) throws IOException {
        return new Reading(label(), run.nanosPerRow(), 0.0, 0.0, Map.of());
    }

    interface Run {
        double nanosPerRow() throws IOException;
    }
}
