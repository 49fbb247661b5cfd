package dev.pyferry.internal.protocol;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import java.util.function.Consumer;

/** Turns frames into bytes. */
public final class FrameEncoder {
    private FrameEncoder() {}

    /** Hands over the frame as one or two heap buffers. An inline body is passed on, not copied. */
    public static void encode(Frame frame, Consumer<ByteBuffer> out) {
        ByteBuffer head = ByteBuffer.allocate(64).order(ByteOrder.LITTLE_ENDIAN).position(Frame.HEADER_BYTES);
        int flags = frame.last() ? Frame.FLAG_LAST : 0;
        Frame.Body body = null;
        if (frame instanceof Frame.Open open) {
            head.putLong(open.plan());
            if (open.series() != 0) {
                head.putLong(open.series());
            }
            flags |= open.flags();
        } else if (frame instanceof Frame.Data data) {
            head.putLong(data.rows());
            body = data.body();
        } else if (frame instanceof Frame.Result result) {
            Frame.Times times = result.times();
            head.putLong(result.rows());
            head.putLong(times.decode()).putLong(times.function()).putLong(times.encode());
            body = result.body();
        } else if (frame instanceof Frame.Failure failure) {
            head.putLong(failure.rows());
            body = new Frame.Inline(failure.error().toBytes());
        } else if (frame instanceof Frame.Credit credit) {
            head.putLong(credit.frames());
        } else if (frame instanceof Frame.Callback callback) {
            head.putLong(callback.column());
            flags |= callback.serving() ? Frame.FLAG_SERVING : 0;
            body = new Frame.Inline(callback.arguments());
        } else if (frame instanceof Frame.Return returned) {
            body = new Frame.Inline(returned.value());
        } else if (frame instanceof Frame.Release release) {
            head.putLong(release.offset());
        } else if (frame instanceof Frame.Message message) {
            body = new Frame.Inline(Objects.requireNonNullElseGet(message.encoded(), message.fields()::toBytes));
        }
        if (body instanceof Frame.Shared shared) {
            head.putLong(shared.offset()).putLong(shared.length());
            flags |= Frame.FLAG_SHARED;
        }
        ByteBuffer tail = body instanceof Frame.Inline inline ? inline.bytes().slice() : null;
        long length = head.position() - Frame.HEADER_BYTES + (tail == null ? 0L : tail.remaining());
        if (length > Frame.MAX_PAYLOAD_BYTES) {
            throw new IllegalStateException("a payload of " + length + " bytes is over the limit of 1 GiB");
        }
        head.putInt(0, (int) length).put(4, (byte) frame.type().code()).put(5, (byte) flags);
        out.accept(head.putLong(8, frame.call()).flip());
        if (tail != null) {
            out.accept(tail);
        }
    }
}
