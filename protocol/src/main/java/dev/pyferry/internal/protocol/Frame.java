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

    /** Returns the id of the call or request that this frame belongs to, or 0 if it is about the connection itself. */
    long call();

    /** Whether this frame also stands for the END or DONE that would follow it. */
    default boolean last() {
        return false;
    }

    /** A body holds encoded rows. It lies either in the frame itself or in the sender's half of the shared memory. */
    sealed interface Body {}

    record Inline(ByteBuffer bytes) implements Body {}

    record Shared(long offset, long length) implements Body {}

    /** The nanoseconds that a worker spent on decoding the input, in the function, and on encoding the result. */
    record Times(long decode, long function, long encode) {}

    /**
     * A frame whose payload is JSON: HELLO, WELCOME, REQUEST, REPLY, ERROR, COUNTS or THROW.
     *
     * @param encoded the fields as bytes, if the sender has them. A request that goes to many workers is encoded only once
     */
    record Message(
            FrameType type,
            long call,
            Json fields,
            @Nullable ByteBuffer encoded) implements Frame {
        /** Makes a message whose fields are encoded when it is sent. */
        public Message(FrameType type, long call, Json fields) {
            this(type, call, fields, null);
        }
    }

    /** A frame without a payload: END, CANCEL, DONE, PAUSE or RESUME. */
    record Signal(FrameType type, long call) implements Frame {}

    /**
     * The host begins a call, which runs as an earlier plan request said.
     *
     * @param series a number that is shared by the calls that hold the rows of one caller, or 0 if the worker is not told
     */
    record Open(long call, int plan, int flags, long series) implements Frame {
        public Open(long call, int plan, int flags) {
            this(call, plan, flags, 0);
        }

        @Override
        public FrameType type() {
            return FrameType.OPEN;
        }
    }

    /** The host sends some of a call's input. */
    record Data(long call, int rows, Body body, boolean last) implements Frame {
        @Override
        public FrameType type() {
            return FrameType.DATA;
        }
    }

    /** The worker has consumed this many DATA frames, so the host may send as many more. */
    record Credit(long call, int frames) implements Frame {
        @Override
        public FrameType type() {
            return FrameType.CREDIT;
        }
    }

    /** The worker sends some of a call's output. */
    record Result(long call, int rows, Times times, Body body, boolean last) implements Frame {
        @Override
        public FrameType type() {
            return FrameType.RESULT;
        }
    }

    /** The worker sends an error in place of the results of this many rows. */
    record Failure(long call, int rows, Json error, boolean last) implements Frame {
        @Override
        public FrameType type() {
            return FrameType.FAILURE;
        }
    }

    /**
     * The function has called the Java callback that was passed in this column.
     *
     * @param serving whether the worker runs other calls while it waits for the answer
     */
    record Callback(long call, int column, ByteBuffer arguments, boolean serving) implements Frame {
        @Override
        public FrameType type() {
            return FrameType.CALLBACK;
        }
    }

    /** The host answers the call's oldest unanswered callback with a value. */
    record Return(long call, ByteBuffer value) implements Frame {
        @Override
        public FrameType type() {
            return FrameType.RETURN;
        }
    }

    /** The receiver of a shared body no longer uses it, so its sender may write there again. */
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
