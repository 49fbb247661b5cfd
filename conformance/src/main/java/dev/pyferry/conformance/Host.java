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
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The harness's end of one connection. It traces every frame, and holds the worker to the state table. */
final class Host {
    /** Is shown every well-formed frame, in both directions. */
    interface Observer {
        void see(Sender sender, Frame frame);
    }

    private final Conversation conversation = new Conversation(Sender.HOST);
    private final Wire wire;
    private final List<String> lines;
    private final Trace trace;

    private final Observer observer;

    /** The total of each counter in the COUNTS frames that have come. */
    final Map<String, Long> counts = new TreeMap<>();

    /** What the harness is waiting for. A failure gives this if the worker falls silent or breaks the protocol. */
    String wanted = "HELLO";

    Json hello = Json.EMPTY;

    private long lastId;
    private SharedFile memory = new SharedFile(Json.EMPTY);

    /** @param lastId ids start after this one, so that a fork's do not collide with those of its template's loads */
    Host(Wire wire, List<String> lines, Observer observer, long lastId) {
        this.wire = wire;
        this.lines = lines;
        this.observer = observer;
        this.lastId = lastId;
        trace = new Trace(lines::add, true);
    }

    long nextId() {
        return ++lastId;
    }

    void awaitHello(String secret) throws IOException {
        hello = ((Frame.Message) receive()).fields(); // The state table allows no other frame before HELLO.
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
            see(Sender.HOST, frame);
        }
        byte[] bytes = Wire.bytes(frames);
        if (!split) {
            wire.write(bytes);
            return;
        }
        for (byte each : bytes) {
            wire.write(new byte[] {each});
            LockSupport.parkNanos(100_000); // The pause makes it likely that the worker reads this byte alone.
        }
    }

    /** Sends a frame that the state table does not allow. */
    void force(Frame frame) throws IOException {
        see(Sender.HOST, frame);
        wire.write(Wire.bytes(frame));
    }

    void sendBytes(String hex) throws IOException {
        lines.add("-> bytes " + hex);
        wire.write(HexFormat.of().parseHex(hex.replace(" ", "")));
    }

    /** Returns the next frame other than RELEASE and COUNTS, which are dealt with here. */
    Frame receive() throws IOException {
        while (true) {
            Frame frame = wire.read();
            if (frame == null) {
                throw new IOException("the stream has ended");
            }
            see(Sender.WORKER, frame);
            conversation.received(frame);
            if (frame instanceof Frame.Release release) {
                memory.released(release.offset());
            } else if (frame instanceof Frame.Message message && message.type() == FrameType.COUNTS) {
                Json added = message.fields();
                added.fields().keySet().forEach(name -> counts.merge(name, added.number(name), Long::sum));
            } else {
                return frame;
            }
        }
    }

    private void see(Sender sender, Frame frame) {
        trace.see(sender, frame, memory::read);
        observer.see(sender, frame);
    }

    /** Waits for the connection to end. If the worker sends any frame other than ERROR before that, this returns it. */
    @Nullable
    Frame awaitEnd() {
        try {
            Frame frame = receive();
            return frame.type() == FrameType.ERROR ? receive() : frame;
        } catch (IOException endedOrReset) {
            return null;
        }
    }

    /** Puts a body in shared memory if there is room, and otherwise leaves it to travel in its frame. */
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
