package dev.pyferry.internal.memory;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Bytes whose size is known but whose place is not yet. The receiver picks the place, such as shared memory or an Arrow
 * buffer, so the data is copied once.
 *
 * @param writer fills a target of exactly {@code size} bytes, whatever it held before
 * @param source the same bytes, if they already lie somewhere in one piece
 */
public record Payload(
        long size, Consumer<Bytes> writer, @Nullable Bytes source) {
    public Payload(long size, Consumer<Bytes> writer) {
        this(size, writer, null);
    }

    public static Payload of(Bytes bytes) {
        return new Payload(bytes.size(), target -> bytes.copyTo(0, target, 0, bytes.size()), bytes);
    }

    public static Payload join(List<Payload> parts) {
        long size = 0;
        for (Payload part : parts) {
            size += part.size;
        }
        return new Payload(size, target -> {
            long at = 0;
            for (Payload part : parts) {
                part.writer.accept(target.slice(at, part.size));
                at += part.size;
            }
        });
    }

    public Bytes onHeap() {
        Bytes target = Bytes.allocate(size);
        writer.accept(target);
        return target;
    }
}
