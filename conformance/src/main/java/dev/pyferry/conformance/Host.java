package dev.pyferry.conformance;

import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.protocol.Conversation;
import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.protocol.FrameType;
import dev.pyferry.internal.protocol.FrameType.Sender;
import dev.pyferry.internal.protocol.Json;
import dev.pyferry.internal.protocol.ProtocolException;
import dev.pyferry.internal.trace.Trace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The harness's end of one connection. It traces every frame, and holds the worker to the state table. */
final class Host {
    private final Conversation conversation = new Conversation(Sender.HOST);
    private final Wire wire;
    private final List<String> lines;
    private final Trace trace;

    private long lastId;
    private SharedFile memory = new SharedFile(Json.EMPTY);
    Json hello = Json.EMPTY;

    Host(Wire wire, List<String> lines) {
        this.wire = wire;
        this.lines = lines;
        trace = new Trace(lines::add, true);
    }

    long nextId() {
        return ++lastId;
    }

    void awaitHello(String secret) throws IOException {
        hello = ((Frame.Message) receive()).fields(); // The state table allows nothing else.
        if (hello.number("protocol") != Frame.VERSION) {
            throw new Mismatch("HELLO with protocol " + Frame.VERSION, "protocol " + hello.number("protocol"));
        } else if (!hello.text("secret").equals(secret)) {
            throw new Mismatch("HELLO with the value of PYFERRY_SECRET", "another secret");
        } else if (hello.list("capabilities", String.class).isEmpty()) {
            throw new Mismatch("HELLO with capabilities", "none");
        }
    }

    void welcome(Path modules, Json more) throws IOException {
        Json fields = Json.EMPTY
                .with("protocol", Frame.VERSION)
                .with("sharedMemory", false)
                .with("path", List.of(modules.toString()))
                .with("logLevel", "WARNING")
                .with("zone", "UTC");
        memory = new SharedFile(more.flag("sharedMemory") ? hello.object("sharedMemory") : Json.EMPTY);
        send(false, new Frame.Message(FrameType.WELCOME, 0, Case.overlay(fields, more)));
    }

    /** Sends frames in one write or, if split, a byte at a time. */
    void send(boolean split, Frame... frames) throws IOException {
        for (Frame frame : frames) {
            conversation.sent(frame);
            trace.see(Sender.HOST, frame, memory::read);
        }
        byte[] bytes = Wire.bytes(frames);
        if (!split) {
            wire.write(bytes);
            return;
        }
        for (byte each : bytes) {
            wire.write(new byte[] {each});
            LockSupport.parkNanos(100_000); // So that the worker is likely to read it alone.
        }
    }

    /** Sends a frame that the state table does not allow. */
    void force(Frame frame) throws IOException {
        trace.see(Sender.HOST, frame, memory::read);
        wire.write(Wire.bytes(frame));
    }

    void sendBytes(String hex) throws IOException {
        lines.add("-> bytes " + hex);
        wire.write(HexFormat.of().parseHex(hex.replace(" ", "")));
    }

    /** The next frame that is not about memory or counters. */
    Frame receive() throws IOException {
        while (true) {
            Frame frame = wire.read();
            if (frame == null) {
                throw new IOException("the stream has ended");
            }
            trace.see(Sender.WORKER, frame, memory::read);
            conversation.received(frame);
            if (frame instanceof Frame.Release release) {
                memory.released(release.offset());
            } else if (frame.type() != FrameType.COUNTS) {
                return frame;
            }
        }
    }

    /** Returns the first frame but ERROR that comes before the connection ends, if any does. */
    @Nullable
    Frame awaitEnd() {
        try {
            Frame frame = receive();
            return frame.type() == FrameType.ERROR ? receive() : frame;
        } catch (IOException endedOrReset) {
            return null;
        }
    }

    Frame.Body place(Bytes body) throws IOException {
        return memory.place(body);
    }

    /** Copies out a body from the worker, and releases it. */
    Bytes take(Frame.Body body) throws IOException {
        Bytes bytes = memory.read(body);
        if (body instanceof Frame.Shared place) {
            if (place.offset() < memory.half()) {
                throw new ProtocolException("a body lies in the host's half of the shared memory");
            }
            send(false, new Frame.Release(place.offset()));
        }
        return bytes;
    }
}
