package dev.pyferry.conformance.worker;

import dev.pyferry.conformance.Wire;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.protocol.FrameType;
import dev.pyferry.internal.protocol.Json;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** The ways in which {@link JavaWorker} can misbehave. Each replaces every frame of one type. */
public enum Fault {
    WRONG_VERSION(FrameType.HELLO),
    WRONG_SECRET(FrameType.HELLO),
    CAPABILITIES_NOT_A_LIST(FrameType.HELLO),
    NO_FUNCTIONS(FrameType.REPLY),
    NAMELESS_FUNCTION(FrameType.REPLY),
    UNKNOWN_SHAPE(FrameType.REPLY),
    UNKNOWN_TYPE,
    RESERVED_FLAG,
    OVERSIZED,
    TRUNCATED,
    EXIT,
    SILENCE,
    WRONG_CALL,
    HOST_FRAME,
    SECOND_HELLO,
    REPLY_TO_CALL,
    ERROR,
    EARLY_DONE,
    PAUSE_FOR_EVER,
    EXTRA_RESULT,
    WRONG_ROW_COUNT,
    WRONG_TYPE,
    GARBAGE_BODY,
    SHORT_BODY,
    BAD_OFFSETS,
    TOO_MANY_FAILED,
    BAD_FAILURE,
    BAD_COUNTS,
    FALSE_RELEASE,
    /** This fault and the next also make HELLO offer shared memory, if they are named on the command line. */
    OUTSIDE_MEMORY,
    SHRUNK_MEMORY;

    private static final int MEMORY_BYTES = 1 << 16;

    private final FrameType spoils;

    Fault() {
        this(FrameType.RESULT);
    }

    Fault(FrameType spoils) {
        this.spoils = spoils;
    }

    /** Returns the bytes that the worker sends in place of a correct frame. */
    byte[] spoil(Frame frame, Path memory) throws IOException {
        if (frame instanceof Frame.Message hello && hello.type() == FrameType.HELLO && name().endsWith("_MEMORY")) {
            Files.write(memory, new byte[MEMORY_BYTES]);
            return with(
                    hello,
                    "sharedMemory",
                    Json.EMPTY.with("path", memory.toString()).with("bytes", MEMORY_BYTES));
        } else if (frame.type() != spoils) {
            return Wire.bytes(frame);
        }
        return frame instanceof Frame.Result result ? spoil(result, memory) : spoil((Frame.Message) frame);
    }

    private byte[] spoil(Frame.Message message) {
        return switch (this) {
            case WRONG_VERSION -> with(message, "protocol", 99);
            case WRONG_SECRET -> with(message, "secret", "guess");
            case CAPABILITIES_NOT_A_LIST -> with(message, "capabilities", "arrow");
            case NO_FUNCTIONS -> with(message, "functions", List.of());
            case NAMELESS_FUNCTION -> with(message, "functions", List.of(Json.EMPTY));
            default ->
                with(
                        message,
                        "functions",
                        List.of(Json.EMPTY.with("name", "identity").with("shape", "round")));
        };
    }

    private byte[] spoil(Frame.Result result, Path memory) throws IOException {
        long call = result.call();
        int rows = result.rows();
        byte[] right = Wire.bytes(result);
        ByteBuffer body = ((Frame.Inline) result.body()).bytes();
        return switch (this) {
            case UNKNOWN_TYPE -> patch(right, 4, 99);
            case RESERVED_FLAG -> patch(right, 5, 0x80);
            case OVERSIZED -> patch(right, 3, 0x7f);
            case TRUNCATED -> Arrays.copyOf(right, right.length / 2);
            case EXIT -> throw new IllegalStateException("told to exit");
            case SILENCE -> {
                ProcessHandle.current().parent().ifPresent(host -> host.onExit().join());
                throw new IllegalStateException("the host has gone");
            }
            case WRONG_CALL -> patch(right, 12, 1);
            case HOST_FRAME -> Wire.bytes(new Frame.Signal(FrameType.CANCEL, call));
            case SECOND_HELLO -> message(FrameType.HELLO, 0, Json.EMPTY);
            case REPLY_TO_CALL -> message(FrameType.REPLY, call, Json.EMPTY);
            case ERROR -> message(FrameType.ERROR, 0, Json.EMPTY.with("message", "told to give up"));
            case EARLY_DONE -> new byte[0];
            case PAUSE_FOR_EVER -> Wire.bytes(new Frame.Signal(FrameType.PAUSE, call));
            case EXTRA_RESULT ->
                Wire.bytes(new Frame.Result(
                        call, rows + 1, result.times(), JavaWorker.body(nulls(Kind.STRING, rows + 1)), false));
            case WRONG_ROW_COUNT -> with(result, JavaWorker.body(nulls(Kind.STRING, rows + 1)));
            case WRONG_TYPE -> with(result, JavaWorker.body(nulls(Kind.BOOLEAN, rows)));
            case GARBAGE_BODY -> with(result, new Frame.Inline(ByteBuffer.allocate(64)));
            case SHORT_BODY -> with(result, new Frame.Inline(body.slice(0, body.remaining() / 2)));
            case BAD_OFFSETS -> with(result, farOffsets());
            case TOO_MANY_FAILED ->
                Wire.bytes(new Frame.Failure(call, rows + 1, Json.EMPTY.with("kind", "exception"), false));
            case BAD_FAILURE ->
                Wire.bytes(
                        new Frame.Failure(call, rows, Json.EMPTY.with("kind", 7).with("row", "first"), false));
            case BAD_COUNTS -> message(FrameType.COUNTS, 0, Json.EMPTY.with("calls", "many"));
            case FALSE_RELEASE -> Wire.bytes(new Frame.Release(64));
            case OUTSIDE_MEMORY -> with(result, new Frame.Shared(MEMORY_BYTES - 8, 1L << 40));
            default -> {
                Files.write(memory, new byte[0]);
                yield with(result, new Frame.Shared(MEMORY_BYTES / 2, body.remaining()));
            }
        };
    }

    /** Makes a body with one string, whose offset claims that it ends far beyond its buffer. */
    private static Frame.Body farOffsets() {
        int length = 0x1234;
        ColumnBuilder out = new ColumnBuilder(Type.of(Kind.STRING), 1);
        out.appendBytes(new byte[length]);
        Bytes body = Bytes.of(JavaWorker.body(out.build()).bytes());
        long at = body.size() - 4;
        while (body.getInt(at) != length) {
            at -= 4;
        }
        body.putInt(at, Integer.MAX_VALUE);
        return new Frame.Inline(body.toBuffer());
    }

    private static Column nulls(Kind kind, int rows) {
        ColumnBuilder out = new ColumnBuilder(Type.of(kind), rows);
        for (int row = 0; row < rows; row++) {
            out.appendNull();
        }
        return out.build();
    }

    private static byte[] patch(byte[] frame, int index, int value) {
        frame[index] = (byte) value;
        return frame;
    }

    private static byte[] message(FrameType type, long call, Json fields) {
        return Wire.bytes(new Frame.Message(type, call, fields));
    }

    private static byte[] with(Frame.Message message, String field, Object value) {
        return message(message.type(), message.call(), message.fields().with(field, value));
    }

    private static byte[] with(Frame.Result result, Frame.Body body) {
        return Wire.bytes(new Frame.Result(result.call(), result.rows(), result.times(), body, false));
    }
}
