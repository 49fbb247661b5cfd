package dev.pyferry.internal.pool;

import dev.pyferry.internal.scheduler.Progress;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A file that a worker maps, and in which it notes how far it has got. It tells which rows of a job have run, and their
 * results, even while the worker hangs in native code and after it has died. The host needs it only then, so it reads
 * the file and does not map it.
 *
 * <pre>
 * 0        8          16         24     64                           MARKS_END
 * | begun  | recalled | call     | ...  | a 4-byte mark for each row | entries ...
 * </pre>
 *
 * The host writes only {@code recalled}. A row's mark is 0 until it has finished, and then where its entry ends.
 */
public final class Journal implements AutoCloseable {
    private static final int MARKS_START = 64;
    private static final int MARKS_END = MARKS_START + 4 * 16_384;

    private final RandomAccessFile file;
    private long recalled;

    /**
     * Opens the file and deletes its name. So no result stays on the disk after the worker, and a cleaner of temporary
     * files cannot affect it.
     */
    public Journal(Path path) throws IOException {
        if (!Files.isRegularFile(path)) {
            throw new IOException(path + " is missing");
        }
        file = new RandomAccessFile(path.toFile(), "rw");
        var unused = path.toFile().delete();
    }

    public synchronized void recall(long call) throws IOException {
        recalled = Math.max(recalled, call);
        file.seek(8);
        file.write(ByteBuffer.allocate(8)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(recalled)
                .array());
    }

    /** Reads in the opposite order of the worker's writes, so that whatever a word points to is complete. */
    public synchronized Progress read(int rows) throws IOException {
        ByteBuffer head = read(0, MARKS_START);
        ByteBuffer marks = read(MARKS_START, Math.min(MARKS_END, MARKS_START + 4L * rows));
        int finished = 0;
        for (int end = MARKS_END; 4 * finished < marks.limit() && marks.getInt(4 * finished) >= end; finished++) {
            end = marks.getInt(4 * finished);
        }
        byte[] all = read(MARKS_END, finished == 0 ? MARKS_END : marks.getInt(4 * finished - 4))
                .array();
        List<byte[]> entries = new ArrayList<>(finished);
        for (int row = 0, start = 0; row < finished; row++) {
            int end = marks.getInt(4 * row) - MARKS_END;
            entries.add(Arrays.copyOfRange(all, start, end));
            start = end;
        }
        return new Progress(head.getLong(0), head.getLong(16), entries);
    }

    private ByteBuffer read(long from, long to) throws IOException {
        if (to > file.length()) {
            throw new IOException("a mark points past the journal's end");
        }
        byte[] bytes = new byte[(int) (to - from)];
        file.seek(from);
        file.readFully(bytes);
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    @Override
    public synchronized void close() throws IOException {
        file.close();
    }
}
