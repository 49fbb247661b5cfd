package dev.pyferry.benchmarks.sidecars;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.function.UnaryOperator;

/**
 * Posts bodies over one HTTP/1.1 connection that stays open. It does less than any client library, which would take
 * processor time from the servers.
 */
final class HttpConnection implements UnaryOperator<byte[]> {
    private static final String LENGTH = "content-length: ";

    private final SocketChannel channel;
    private final InputStream responses;

    HttpConnection(String socket) throws IOException {
        channel = SocketChannel.open(UnixDomainSocketAddress.of(socket));
        responses = new BufferedInputStream(Channels.newInputStream(channel));
    }

    @Override
    public byte[] apply(byte[] body) {
        byte[] head = ("POST / HTTP/1.1\r\nhost: sidecar\r\n" + LENGTH + body.length + "\r\n\r\n").getBytes(US_ASCII);
        try {
            channel.write(ByteBuffer.allocate(head.length + body.length)
                    .put(head)
                    .put(body)
                    .flip());
            String status = readLine();
            if (!status.startsWith("HTTP/1.1 200")) {
                throw new IOException("The sidecar answered " + status);
            }
            int length = 0;
            for (String header = readLine(); !header.isEmpty(); header = readLine()) {
                if (header.startsWith(LENGTH)) {
                    length = Integer.parseInt(header.substring(LENGTH.length()));
                }
            }
            return responses.readNBytes(length);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private String readLine() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = responses.read(); next != '\n'; next = responses.read()) {
            if (next < 0) {
                throw new EOFException("The sidecar closed the connection.");
            }
            line.append((char) next);
        }
        return line.toString().strip();
    }
}
