package dev.pyferry.internal.run;

import dev.pyferry.PyFerryException;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.plan.Failures;
import dev.pyferry.internal.protocol.WorkerError;
import java.util.function.LongFunction;

/** The outcome of some consecutive rows: their values, or one failure. */
public sealed interface Answer {
    int rows();

    record Values(Column column) implements Answer {
        @Override
        public int rows() {
            return column.length();
        }
    }

    /** @param error makes the exception, given the number of the first row, on the thread that will throw it */
    record Failed(int rows, LongFunction<PyFerryException> error) implements Answer {
        static Failed of(String function, WorkerError error, int rows) {
            return new Failed(rows, firstRow -> Failures.ofRows(function, error, firstRow, rows));
        }
    }
}
