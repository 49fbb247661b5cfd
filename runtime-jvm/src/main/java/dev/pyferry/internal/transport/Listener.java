package dev.pyferry.internal.transport;

import dev.pyferry.PyFerryException;
import dev.pyferry.Transport;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ServerChannel;
import io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Waits for one worker to connect. The first peer that knows the secret wins; strangers cannot keep it out. */
public final class Listener implements AutoCloseable {
    private static final int MAX_SOCKET_PATH_BYTES = 100;

    private final String secret;
    private final ServerSocketChannel socket;
    private final SocketAddress address;
    private final Set<Channel> peers = ConcurrentHashMap.newKeySet();
    private final CompletableFuture<Link> link = new CompletableFuture<>();
    private @Nullable Channel server;
    private volatile @Nullable Throwable refusal;

    /**
     * Binds without Netty, which takes a new JVM longer to load than a worker takes to start. The two can then overlap.
     *
     * @param directory one that only this user can enter
     */
    public Listener(Transport transport, Path directory) {
        byte[] random = new byte[32];
        new SecureRandom().nextBytes(random);
        secret = HexFormat.of().formatHex(random);

        Path path = directory.resolve("socket");
        boolean fits = path.toString().getBytes(StandardCharsets.UTF_8).length <= MAX_SOCKET_PATH_BYTES;
        boolean unix = transport == Transport.UNIX || (transport == Transport.AUTO && fits);
        SocketAddress wanted =
                unix ? UnixDomainSocketAddress.of(path) : new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        try {
            socket = unix ? ServerSocketChannel.open(StandardProtocolFamily.UNIX) : ServerSocketChannel.open();
            try {
                address = socket.bind(wanted).getLocalAddress();
            } catch (IOException e) {
                socket.close();
                throw e;
            }
        } catch (IOException e) {
            throw new PyFerryException(
                    "Cannot listen on " + wanted + ": " + e.getMessage()
                            + ". Choose another work directory or transport.",
                    e);
        }
    }

    /** Starts to take connections, those that are already waiting too. */
    public void accept(EventLoops loops) {
        ChannelFactory<ServerChannel> factory = () -> address instanceof InetSocketAddress
                ? new NioServerSocketChannel(socket)
                : new NioServerDomainSocketChannel(socket);
        server = new ServerBootstrap()
                .group(loops.next())
                .channelFactory(factory)
                // Heap buffers, so that a closed pool leaves nothing behind in Netty's shared pools.
                .childOption(ChannelOption.ALLOCATOR, new UnpooledByteBufAllocator(false, true))
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        peers.add(channel);
                        channel.closeFuture().addListener(closed -> peers.remove(channel));
                        Link peer = new Link(channel, secret, link);
                        var unused = peer.closed().thenAccept(fault -> refusal = fault != null ? fault : refusal);
                        channel.pipeline().addLast(peer);
                    }
                })
                .register()
                .syncUninterruptibly()
                .channel()
                .read();
    }

    /** What the worker needs to connect. The environment, unlike a command line, is hidden from other users. */
    public Map<String, String> environment() {
        return Map.of("PYFERRY_ADDRESS", address(address), "PYFERRY_SECRET", secret);
    }

    /** As a worker is told it. */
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
            if (server != null) {
                server.close().awaitUninterruptibly();
            }
        } catch (IOException e) {
            refusal = e;
        }
        link.cancel(false);
        Channel worker = link.isCompletedExceptionally() ? null : link.join().channel();
        peers.stream().filter(peer -> !peer.equals(worker)).forEach(Channel::close);
    }
}
