package dev.pyferry.internal.protocol;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns bytes into frames, however the bytes are split. It allocates memory as a payload arrives, and not for the length that
 * a header claims. The first frame comes from a peer that has not yet authenticated, so it has a much lower limit.
 */
public final class FrameDecoder {
    private static final int FIRST_ALLOCATION = 1 << 20;

    private final ByteBuffer header = ByteBuffer.allocate(Frame.HEADER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    private int limit = Frame.MAX_HANDSHAKE_BYTES;
    private byte @Nullable [] payload;
    private int filled;

    /** Consumes all of {@code bytes}. Each frame has its own copy of its payload, so the caller may reuse the buffer. */
    public void decode(ByteBuffer bytes, Consumer<Frame> out) {
        while (true) {
            if (payload == null) {
                int count = Math.min(header.remaining(), bytes.remaining());
                bytes.get(header.array(), header.position(), count);
                if (header.position(header.position() + count).hasRemaining()) {
                    return;
                }
                checkHeader();
                payload = new byte[Math.min(header.getInt(0), FIRST_ALLOCATION)];
            }
            int length = header.getInt(0);
            int count = Math.min(length - filled, bytes.remaining());
            if (filled + count > payload.length) {
                payload = Arrays.copyOf(payload, (int) Math.min(length, 4L * (filled + count)));
            }
            bytes.get(payload, filled, count);
            filled += count;
            if (filled < length) {
                return;
            }
            Frame frame = parse(ByteBuffer.wrap(payload).order(ByteOrder.LITTLE_ENDIAN));
            header.clear();
            payload = null;
            filled = 0;
            limit = Frame.MAX_PAYLOAD_BYTES;
            out.accept(frame);
        }
    }

    private void checkHeader() {
        long length = Integer.toUnsignedLong(header.getInt(0));
        if (length > limit) {
            throw new ProtocolException("a payload of " + length + " bytes is over the limit of " + limit);
        }
        FrameType type = FrameType.of(header.get(4) & 0xff);
        int allowed = switch (type) {
            case OPEN -> Frame.FLAG_POLL | Frame.FLAG_RECALLABLE | Frame.FLAG_JOURNALED;
            case DATA, RESULT -> Frame.FLAG_LAST | Frame.FLAG_SHARED;
            case FAILURE -> Frame.FLAG_LAST;
            case CALLBACK -> Frame.FLAG_SERVING;
            default -> 0;
        };
        if ((header.get(5) & ~allowed) != 0 || header.getShort(6) != 0) {
            throw new ProtocolException(type + " has reserved bits set");
        }
        if (type == FrameType.RELEASE && header.getLong(8) != 0) {
            throw new ProtocolException("RELEASE is not allowed for a call");
        }
    }

    private Frame parse(ByteBuffer in) {
        FrameType type = FrameType.of(header.get(4));
        long call = header.getLong(8);
        boolean last = has(Frame.FLAG_LAST);
        try {
            Frame frame = switch (type) {
                case HELLO, WELCOME, REQUEST, REPLY, ERROR, COUNTS, THROW ->
                    new Frame.Message(type, call, Json.parse(in));
                case END, CANCEL, DONE, PAUSE, RESUME -> new Frame.Signal(type, call);
                case OPEN -> new Frame.Open(call, count(in), header.get(5), in.remaining() == 8 ? in.getLong() : 0);
                case DATA -> new Frame.Data(call, count(in), body(in), last);
                case CREDIT -> new Frame.Credit(call, count(in));
                case RESULT -> new Frame.Result(call, count(in), times(in), body(in), last);
                case FAILURE -> new Frame.Failure(call, count(in), Json.parse(in), last);
                case CALLBACK -> new Frame.Callback(call, count(in), rest(in), has(Frame.FLAG_SERVING));
                case RETURN -> new Frame.Return(call, rest(in));
                case RELEASE -> new Frame.Release(in.getLong());
            };
            if (in.hasRemaining()) {
                throw new ProtocolException(type + " has " + in.remaining() + " bytes too many");
            }
            return frame;
        } catch (BufferUnderflowException e) {
            throw new ProtocolException(type + " is too short", e);
        }
    }

    private boolean has(int flag) {
        return (header.get(5) & flag) != 0;
    }

    private static int count(ByteBuffer in) {
        long count = in.getLong();
        if (count < 0 || count > Integer.MAX_VALUE) {
            throw new ProtocolException("the count " + Long.toUnsignedString(count) + " is out of range");
        }
        return (int) count;
    }

    private static Frame.Times times(ByteBuffer in) {
        return new Frame.Times(in.getLong(), in.getLong(), in.getLong());
    }

    private Frame.Body body(ByteBuffer in) {
        if (has(Frame.FLAG_SHARED)) {
            return new Frame.Shared(in.getLong(), in.getLong());
        }
        return new Frame.Inline(rest(in));
    }

    private static ByteBuffer rest(ByteBuffer in) {
        ByteBuffer rest = in.slice();
        in.position(in.limit());
        return rest;
    }
}
