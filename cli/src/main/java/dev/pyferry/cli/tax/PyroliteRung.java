package dev.pyferry.cli.tax;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.pyferry.Udf;
import dev.pyferry.benchmarks.Input;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import net.razorvine.pickle.Pickler;
import net.razorvine.pickle.Unpickler;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * Pickles a column of doubles or strings as Spark does: each row becomes an array of Java objects, which Pyrolite
 * pickles. The pickles make a real trip to Python and back, but only Java's encoding and decoding are timed as steps.
 */
final class PyroliteRung implements Rung {
    /** Spark's default for a pickled function. */
    static final int BATCH_ROWS = 100;

    // For plain columns, Spark too turns off the memo of repeated objects.
    private final Pickler pickler = new Pickler(/* useMemo= */ false, /* valueCompare= */ false);
    private final Unpickler unpickler = new Unpickler();
    private final BufferAllocator memory;
    private final Udf carrier;
    private final String function;
    private Totals totals = new Totals();

    private static final class Totals {
        double rows;
        double trips;
        double bytes;
        double encodeNanos;
        double decodeNanos;
    }

    /** @param carrier takes the name of the row function and a pickle of rows, and returns a pickle of its results */
    PyroliteRung(BufferAllocator memory, Udf carrier, String function) {
        this.memory = memory;
        this.carrier = carrier;
        this.function = function;
    }

    @Override
    public Label label() {
        return new Label(Technique.SPARK, "Pyrolite");
    }

    @Override
    public ArrowReader apply(Input input, int rows) throws IOException {
        return new ColumnLoop(memory, input.head(rows), (from, to) -> {
            for (int start = 0; start < from.getValueCount(); start += BATCH_ROWS) {
                roundTrip(from, to, start, Math.min(BATCH_ROWS, from.getValueCount() - start));
            }
        });
    }

    @Override
    public Reading read(Run run) throws IOException {
        totals = new Totals();
        double nanos = run.nanosPerRow();
        return new Reading(
                label(),
                nanos,
                totals.bytes / totals.rows,
                totals.trips / totals.rows,
                Map.of(
                        Step.JAVA_ENCODE, totals.encodeNanos / totals.rows,
                        Step.JAVA_DECODE, totals.decodeNanos / totals.rows));
    }

    /** Returns the pickle of some rows of a column. */
    byte[] encode(FieldVector column, int start, int count) throws IOException {
        Object[] rows = new Object[count];
        for (int row = 0; row < count; row++) {
            rows[row] = new Object[] {
                column instanceof VarCharVector strings
                        ? new String(strings.get(start + row), UTF_8)
                        : (Object) ((Float8Vector) column).get(start + row)
            };
        }
        return pickler.dumps(rows);
    }

    private void decode(byte[] pickle, FieldVector column, int start) throws IOException {
        int row = start;
        for (Object result : (List<?>) unpickler.loads(pickle)) {
            if (column instanceof VarCharVector strings) {
                strings.setSafe(row++, ((String) result).getBytes(UTF_8));
            } else {
                ((Float8Vector) column).setSafe(row++, (Double) result);
            }
        }
    }

    private void roundTrip(FieldVector from, FieldVector to, int start, int count) throws IOException {
        long beforeEncoding = System.nanoTime();
        byte[] there = encode(from, start, count);
        totals.encodeNanos += (double) (System.nanoTime() - beforeEncoding);
        byte[] back = (byte[]) requireNonNull(carrier.call(function, there));
        long beforeDecoding = System.nanoTime();
        decode(back, to, start);
        totals.decodeNanos += (double) (System.nanoTime() - beforeDecoding);
        totals.rows += count;
        totals.trips++;
        totals.bytes += there.length + back.length;
    }
}
