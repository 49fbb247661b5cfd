package dev.pyferry.benchmarks;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The floor of a blocking call: a pickled number each way over a Unix socket, with no framing, timeouts or errors.
 * Arguments: socket_floor.py and a path for the socket.
 */
final class SocketCalls {
    private static final byte PROTO = (byte) 0x80;
    private static final byte LONG1 = (byte) 0x8a;
    private static final byte STOP = '.';

    private final SocketChannel channel;
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(64).order(ByteOrder.LITTLE_ENDIAN);

    private SocketCalls(SocketChannel channel) {
        this.channel = channel;
    }

    public static void main(String[] arguments) throws Exception {
        Path address = Path.of(arguments[1]);
        try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            server.bind(UnixDomainSocketAddress.of(address));
            new ProcessBuilder(Pools.python().toString(), arguments[0], arguments[1])
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            try (SocketChannel channel = server.accept()) {
                Files.delete(address);
                Runner.serve("a bare socket", request -> Calls.latency(request, new SocketCalls(channel)::call));
            }
        }
    }

    /** A message of a few bytes is written and read whole. */
    private long call(long number) {
        try {
            buffer.clear().put(PROTO).put((byte) 2);
            buffer.put(LONG1).put((byte) Long.BYTES).putLong(number).put(STOP);
            channel.write(buffer.flip());
            if (channel.read(buffer.clear()) < 0) {
                throw new EOFException("Python closed the socket");
            }
            return unpickle();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Reads a number that is not negative. Its bytes lie between an opcode, or LONG1's length, and STOP. */
    private long unpickle() {
        int first = buffer.get(2) == LONG1 ? 4 : 3;
        long number = 0;
        for (int index = buffer.position() - 2; index >= first; index--) {
            number = (number << Byte.SIZE) | Byte.toUnsignedLong(buffer.get(index));
        }
        return number;
    }
}
