package dev.pyferry.conformance;

import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.protocol.FrameDecoder;
import dev.pyferry.internal.protocol.FrameEncoder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Reads and writes frames on a blocking socket. Unlike the pool's link, it sends even what the protocol forbids. */
public final class Wire {
    private final SocketChannel socket;
    private final FrameDecoder decoder = new FrameDecoder();
    private final ByteBuffer buffer = ByteBuffer.allocate(1 << 16);
    private final Queue<Frame> frames = new ArrayDeque<>();

    public Wire(SocketChannel socket) {
        this.socket = socket;
    }

    public static byte[] bytes(Frame... frames) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (Frame frame : frames) {
            FrameEncoder.encode(
                    frame, part -> out.write(part.array(), part.arrayOffset() + part.position(), part.remaining()));
        }
        return out.toByteArray();
    }

    /** Returns the next frame, or null at the end of the stream. */
    public @Nullable Frame read() throws IOException {
        while (frames.isEmpty() && socket.read(buffer.clear()) >= 0) {
            decoder.decode(buffer.flip(), frames::add);
        }
        return frames.poll();
    }

    public void write(byte[] bytes) throws IOException {
        ByteBuffer rest = ByteBuffer.wrap(bytes);
        while (rest.hasRemaining()) {
            socket.write(rest);
        }
    }
}
