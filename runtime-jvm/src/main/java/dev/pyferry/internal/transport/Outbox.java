package dev.pyferry.internal.transport;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.util.ArrayList;
import java.util.List;

/**
 * Bytes on their way to a worker. Handing a write to Netty's thread means waking it, which costs a single call a third of
 * its time. So the thread that flushes writes to the non-blocking socket itself, and leaves Netty whatever does not fit.
 * Only one of them writes at a time, which keeps the order.
 */
final class Outbox {
    /**
     * More bytes than this are left to Netty, and in parts of this size, because the JDK copies all that a write is
     * offered, however little the socket takes.
     */
    private static final int DIRECT_BYTES = 128 * 1024;

    private final Channel channel;
    private final WritableByteChannel socket;
    private List<ByteBuffer> queued = new ArrayList<>();
    private boolean writing;

    Outbox(WritableByteChannel socket, Channel channel) {
        this.channel = channel;
        this.socket = socket;
    }

    synchronized void add(ByteBuffer bytes) {
        queued.add(bytes);
    }

    void flush() {
        for (List<ByteBuffer> next = take(false); !next.isEmpty(); next = take(true)) {
            if (!write(next)) {
                return;
            }
        }
    }

    private synchronized List<ByteBuffer> take(boolean holdsTurn) {
        if (writing && !holdsTurn) {
            return List.of();
        }
        writing = !queued.isEmpty();
        if (!writing) {
            return List.of();
        }
        List<ByteBuffer> taken = queued;
        queued = new ArrayList<>();
        return taken;
    }

    /** Returns false if Netty has taken over the turn to write. */
    private boolean write(List<ByteBuffer> buffers) {
        long size = 0;
        for (ByteBuffer buffer : buffers) {
            size += buffer.remaining();
        }
        if (size > DIRECT_BYTES) {
            handOver(buffers);
            return false;
        }
        ByteBuffer joined = ByteBuffer.allocate((int) size);
        buffers.forEach(joined::put);
        try {
            socket.write(joined.flip());
        } catch (IOException e) {
            // The worker is gone. The reading side finds that out, after the last frames that it sent.
            return true;
        }
        if (joined.hasRemaining()) {
            handOver(List.of(joined));
            return false;
        }
        return true;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel.
    private void handOver(List<ByteBuffer> buffers) {
        channel.eventLoop().execute(() -> {
            for (ByteBuffer buffer : buffers) {
                for (int at = buffer.position(); at < buffer.limit(); at += DIRECT_BYTES) {
                    channel.write(
                            Unpooled.wrappedBuffer(buffer.slice(at, Math.min(DIRECT_BYTES, buffer.limit() - at))));
                }
            }
            channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(written -> {
                synchronized (this) {
                    writing = false;
                }
                flush();
            });
        });
    }
}
