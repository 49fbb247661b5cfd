package dev.pyferry.internal.protocol;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One frame of the protocol. SPEC.md gives the payloads; every frame starts with this header, in little-endian order:
 *
 * <pre>
 * 0                4      5       6      8                16
 * +----------------+------+-------+------+----------------+-------------
 * | payload length | type | flags | zero |    call id     | payload ...
 * +----------------+------+-------+------+----------------+-------------
 * </pre>
 */
public sealed interface Frame {
    int VERSION = 1;
    int HEADER_BYTES = 16;
    int MAX_PAYLOAD_BYTES = 1 << 30;
    int MAX_HANDSHAKE_BYTES = 1 << 16;

    int FLAG_LAST = 1;
    int FLAG_SHARED = 2;
    int FLAG_POLL = 4;
    int FLAG_RECALLABLE = 8;
    int FLAG_JOURNALED = 16;
    int FLAG_SERVING = 32;

    FrameType type();

    /** The call or request that this frame belongs to, or 0 for the connection itself. */
    long call();

    /** Whether this frame also stands for the END or DONE that would follow it. */
    default boolean last() {
        return false;
    }

    /** Encoded rows, in the frame itself or in the sender's half of the shared memory. */
    sealed interface Body {}

    record Inline(ByteBuffer bytes) implements Body {}

    record Shared(long offset, long length) implements Body {}

    /** Nanoseconds that a worker spent in each step. */
    record Times(long decode, long function, long encode) {}

    /** HELLO, WELCOME, REQUEST, REPLY, ERROR, COUNTS or THROW. */
    record Message(
            FrameType type,
            long call,
            Json fields,
            @Nullable ByteBuffer encoded) implements Frame {
        /** For fields that have not been encoded yet. Those that go to many workers are encoded once. */
        public Message(FrameType type, long call, Json fields) {
            this(type, call, fields, null);
        }
    }

    /** END, CANCEL, DONE, PAUSE or RESUME. */
    record Signal(FrameType type, long call) implements Frame {}

    /** @param series shared by the calls that hold the rows of one caller, or 0 if that is not told */
    record Open(long call, int plan, int flags, long series) implements Frame {
        public Open(long call, int plan, int flags) {
            this(call, plan, flags, 0);
        }

        @Override
        public FrameType type() {
            return FrameType.OPEN;
        }
    }

    record Data(long call, int rows, Body body, boolean last) implements Frame {
        @Override
        public FrameType type() {
            return FrameType.DATA;
        }
    }

    record Credit(long call, int frames) implements Frame {
        @Override
        public FrameType type() {
            return FrameType.CREDIT;
        }
    }

    record Result(long call, int rows, Times times, Body body, boolean last) implements Frame {
        @Override
        public FrameType type() {
            return FrameType.RESULT;
        }
    }

    record Failure(long call, int rows, Json error, boolean last) implements Frame {
        @Override
        public FrameType type() {
            return FrameType.FAILURE;
        }
    }

    /** @param serving whether the worker runs other calls while it waits for the answer */
    record Callback(long call, int column, ByteBuffer arguments, boolean serving) implements Frame {
        @Override
        public FrameType type() {
            return FrameType.CALLBACK;
        }
    }

    record Return(long call, ByteBuffer value) implements Frame {
        @Override
        public FrameType type() {
            return FrameType.RETURN;
        }
    }

    record Release(long offset) implements Frame {
        @Override
        public FrameType type() {
            return FrameType.RELEASE;
        }

        @Override
        public long call() {
            return 0;
        }
    }
}
