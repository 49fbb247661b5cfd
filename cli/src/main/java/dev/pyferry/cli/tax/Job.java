package dev.pyferry.cli.tax;

import dev.pyferry.benchmarks.Input;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One computation and its rows. It has a row function, a vectorised one, or both.
 *
 * @param input the rows, which the job's maker owns and closes
 * @param batchKind what the vectorised function is called in the name of its rung
 * @param returns the functions' return type in DDL, or null if their hints give it
 * @param withoutPython the rungs that compute the same results in this process
 */
record Job(
        String name,
        String description,
        Input input,
        @Nullable String rowFunction,
        @Nullable String batchFunction,
        String batchKind,
        @Nullable String returns,
        List<Rung> withoutPython) {
    /** Returns the row function if there is one, since that is the form that people write first. */
    String simplestFunction() {
        return rowFunction != null ? rowFunction : Objects.requireNonNull(batchFunction);
    }
}
