package dev.pyferry.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.PythonException;
import dev.pyferry.WorkerCrashedException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Gives each row of the soak an id, and judges what became of it. Python counts each id's runs in a byte of the file. */
final class Ledger {
    /** As in soak.py. */
    private static final int BAD_EVERY = 10_007;

    final Set<Long> killed = ConcurrentHashMap.newKeySet();
    /** The async calls under way. Only these can truly be running beside a poisoned call. */
    final Set<Integer> awaiting = ConcurrentHashMap.newKeySet();

    private final ByteBuffer runs;
    private final AtomicInteger next = new AtomicInteger();

    /** The file is sparse, so room that is not used costs nothing. */
    Ledger(Path path) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            runs = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, Integer.MAX_VALUE);
        }
    }

    /** The first of so many new ids. */
    int take(int rows) {
        return next.getAndUpdate(first -> Math.addExact(first, rows));
    }

    int rows() {
        return next.get();
    }

    void checkValues(int first, List<?> values, boolean pure) {
        for (int id = first; id < first + values.size(); id++) {
            Object value = values.get(id - first);
            if (id % BAD_EVERY == 0 || !value.equals(3L * id) || (!pure && runs.get(id) != 1)) {
                throw new AssertionError("Row " + id + " gave " + value + " after " + runs.get(id) + " runs.");
            }
        }
    }

    /** A call may fail only for its own first bad row, or with a worker that the soak has killed. */
    void checkFailure(int first, int rows, Throwable failure) {
        if (failure instanceof PythonException raised) {
            int bad = first + Math.floorMod(-first, BAD_EVERY);
            assertThat(bad).isLessThan(first + rows);
            assertThat(raised.pythonMessage()).isEqualTo("" + bad);
        } else if (failure instanceof WorkerCrashedException crash && awaiting.contains(first)) {
            assertThat(crash).hasMessageContaining("running soak:later");
        } else if (failure instanceof WorkerCrashedException crash) {
            assertThat(Long.valueOf(crash.getMessage().split(" ", 3)[1]))
                    .as(crash.getMessage())
                    .isIn(killed);
        } else {
            throw new AssertionError("The call from row " + first + " failed for no good reason.", failure);
        }
    }

    /** This covers the rows of calls that failed or were cancelled too. */
    void checkNoneRanTwice() {
        for (int id = 0; id < rows(); id++) {
            if (Byte.toUnsignedInt(runs.get(id)) > 1) {
                throw new AssertionError("Row " + id + " ran " + runs.get(id) + " times.");
            }
        }
    }
}
