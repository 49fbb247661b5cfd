package dev.pyferry.conformance;

import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.protocol.Json;
import dev.pyferry.internal.protocol.ProtocolException;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.HashSet;
import java.util.Set;

/** A worker's shared memory, as a file. It is not mapped, so a worker that shrinks it cannot crash the harness. */
final class SharedFile {
    private final Json offer;
    /** The offsets of our bodies that the worker has not released. */
    private final Set<Long> lent = new HashSet<>();

    private long end;

    /** @param offer HELLO's {@code sharedMemory}, or an empty object if none was agreed */
    SharedFile(Json offer) {
        this.offer = offer;
    }

    /** Returns the offset at which the host's half ends and the worker's begins. */
    long half() {
        return offer.has("bytes") ? offer.number("bytes") / 2 : 0;
    }

    /** Writes a body to the file while there is room. After that, bodies travel in their frames. */
    Frame.Body place(Bytes body) throws IOException {
        if (end + body.size() > half()) {
            return new Frame.Inline(body.toBuffer());
        }
        Frame.Shared place = new Frame.Shared(end, body.size());
        try (RandomAccessFile file = open()) {
            file.seek(place.offset());
            file.write(body.toArray());
        }
        lent.add(place.offset());
        end += (body.size() + 63) & ~63L;
        return place;
    }

    void released(long offset) {
        if (!lent.remove(offset)) {
            throw new ProtocolException("RELEASE names an offset that the worker does not hold");
        }
    }

    Bytes read(Frame.Body body) {
        if (!(body instanceof Frame.Shared place)) {
            return Bytes.of(((Frame.Inline) body).bytes());
        } else if (half() == 0
                || place.offset() < 0
                || place.length() < 0
                || place.length() > 2 * half() - place.offset()) {
            throw new ProtocolException("a body lies outside any shared memory that was agreed");
        }
        try (RandomAccessFile file = open()) {
            byte[] bytes = new byte[(int) place.length()];
            file.seek(place.offset());
            file.readFully(bytes);
            return Bytes.of(bytes);
        } catch (IOException e) {
            throw new ProtocolException("the shared memory cannot be read: " + e, e);
        }
    }

    private RandomAccessFile open() throws IOException {
        File file = new File(offer.text("path"));
        if (file.length() / 2 != half() || file.length() > Integer.MAX_VALUE) {
            throw new ProtocolException(file + " is not there, or is not of the stated size");
        }
        return new RandomAccessFile(file, "rw");
    }
}
