package dev.pyferry.cli.tax;

import static java.util.Objects.requireNonNull;

import dev.pyferry.FunctionStatistics;
import dev.pyferry.PythonPool;
import dev.pyferry.Udf;
import dev.pyferry.benchmarks.Input;
import java.io.IOException;
import org.apache.arrow.vector.ipc.ArrowReader;

/** A rung that runs a function on a pool. The time of each step comes from the pool's statistics. */
record PythonRung(Label label, PythonPool pool, Udf udf) implements Rung {
    @Override
    public ArrowReader apply(Input input, int rows) {
        return udf.apply(input.head(rows), input.columns());
    }

    @Override
    public Reading read(Run run) throws IOException {
        FunctionStatistics before = totals();
        double nanos = run.nanosPerRow();
        return Reading.between(label, nanos, before, totals());
    }

    PythonRung withBatchRows(int rows) {
        return new PythonRung(label, pool, udf.batchRows(rows));
    }

    private FunctionStatistics totals() {
        return requireNonNull(pool.statistics().get(udf.toString()));
    }
}
