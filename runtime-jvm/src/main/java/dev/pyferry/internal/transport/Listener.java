package dev.pyferry.internal.transport;

import dev.pyferry.PyFerryException;
import dev.pyferry.Transport;
import dev.pyferry.internal.system.Platform;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Waits for one worker to connect. The first peer that presents the secret is taken as the worker. Peers are served
 * side by side, so a stranger that connects first cannot keep the worker out.
 */
public final class Listener implements AutoCloseable {
    private final String secret;
    private final ServerSocketChannel socket;
    private final Selector selector;
    private final SocketAddress address;
    private final Set<Channel> peers = ConcurrentHashMap.newKeySet();
    private final CompletableFuture<Link> link = new CompletableFuture<>();
    private volatile @Nullable Throwable refusal;

    /**
     * Binds without Netty, because a new JVM takes longer to load Netty than a worker takes to start. The worker can
     * therefore start while Netty loads.
     *
     * @param directory one that only this user can enter
     */
    public Listener(Transport transport, Path directory) {
        byte[] random = new byte[32];
        new SecureRandom().nextBytes(random);
        secret = HexFormat.of().formatHex(random);

        socket = bind(transport, directory);
        try {
            try {
                address = socket.getLocalAddress();
                selector = Selector.open();
                socket.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
                var unused = link.thenRun(selector::wakeup);
            } catch (IOException e) {
                socket.close();
                throw e;
            }
        } catch (IOException e) {
            throw new PyFerryException("Cannot listen for a worker: " + e.getMessage(), e);
        }
    }

    /**
     * Opens a socket for a worker to connect to. {@code AUTO} falls back to loopback TCP if a Unix socket cannot be
     * bound, as when its path is too long or its file system has no sockets.
     */
    public static ServerSocketChannel bind(Transport transport, Path directory) {
        boolean unix = transport == Transport.UNIX || (transport == Transport.AUTO && Platform.HAS_UNIX_SOCKETS);
        SocketAddress wanted = unix
                ? UnixDomainSocketAddress.of(directory.resolve("socket"))
                : new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        try {
            ServerSocketChannel socket =
                    unix ? ServerSocketChannel.open(StandardProtocolFamily.UNIX) : ServerSocketChannel.open();
            try {
                return socket.bind(wanted);
            } catch (IOException e) {
                socket.close();
                throw e;
            }
        } catch (IOException | UnsupportedOperationException e) {
            if (unix && transport == Transport.AUTO) {
                LoggerFactory.getLogger(Listener.class).debug("No Unix socket at {}; using TCP", wanted, e);
                return bind(Transport.TCP, directory);
            }
            throw new PyFerryException(
                    "Cannot listen on " + wanted + ": " + e.getMessage()
                            + ". Choose another work directory or transport.",
                    e);
        }
    }

    /**
     * Hands Netty each peer that connects within a few milliseconds, and tells whether the worker has said HELLO. The
     * socket is accepted here, since the threads that write to it and the {@link DirectReader} need it too.
     */
    public boolean poll(EventLoops loops) throws IOException {
        if (!link.isDone()) {
            selector.select(key -> {}, 10);
        }
        for (SocketChannel accepted; !link.isDone() && (accepted = socket.accept()) != null; ) {
            Channel channel = address instanceof InetSocketAddress
                    ? new NioSocketChannel(accepted)
                    : new NioDomainSocketChannel(accepted);
            // The channel uses heap buffers, so that a closed pool leaves nothing behind in Netty's shared pools.
            channel.config().setAllocator(new UnpooledByteBufAllocator(false, true));
            peers.add(channel);
            channel.closeFuture().addListener(closed -> peers.remove(channel));
            Link peer = new Link(accepted, channel, secret, link);
            var unused = peer.closed().thenAccept(fault -> refusal = fault != null ? fault : refusal);
            channel.pipeline().addLast(peer);
            loops.next().register(channel).syncUninterruptibly();
        }
        return link.isDone();
    }

    /** What the worker needs to connect. The environment, unlike a command line, is hidden from other users. */
    public Map<String, String> environment() {
        return Map.of("PYFERRY_ADDRESS", address(address), "PYFERRY_SECRET", secret);
    }

    /** Formats an address as the value of {@code PYFERRY_ADDRESS}. */
    public static String address(SocketAddress address) {
        return address instanceof InetSocketAddress tcp
                ? "tcp:" + tcp.getAddress().getHostAddress() + ":" + tcp.getPort()
                : "unix:" + address;
    }

    /** Completes when the worker has said HELLO. Whoever takes the link closes it. */
    public CompletableFuture<Link> link() {
        return link;
    }

    /** Why the latest peer was dropped, which may have been the worker or a stranger. */
    public @Nullable Throwable refusal() {
        return refusal;
    }

    /** Stops listening, and drops every peer but the worker. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void close() {
        try (socket) {
            selector.close();
        } catch (IOException e) {
            refusal = e;
        }
        link.cancel(false);
        Channel worker = link.isCompletedExceptionally() ? null : link.join().channel();
        peers.stream().filter(peer -> !peer.equals(worker)).forEach(Channel::close);
    }
}
