package dev.pyferry.internal.transport;

import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** A pool's Netty threads. */
public final class EventLoops implements AutoCloseable {
    private final List<EventLoopGroup> loops = new ArrayList<>();
    private final int count;
    private int next;

    /** Each of the threads is made only when it is first needed. */
    public EventLoops(int count) {
        this.count = count;
    }

    /**
     * Makes a bare event loop if Netty has one. Stopping a group of loops starts a thread of Netty's that is no daemon
     * and lives for a second, which would hold up the JVM's exit. An application that pins Netty 4.1 has only groups.
     */
    @SuppressWarnings("deprecation")
    private static EventLoopGroup create() {
        ThreadFactory threads = new DefaultThreadFactory("pyferry-io", true);
        try {
            return new SingleThreadIoEventLoop(null, threads, NioIoHandler.newFactory());
        } catch (NoClassDefFoundError e) {
            return new NioEventLoopGroup(1, threads);
        }
    }

    synchronized EventLoop next() {
        if (loops.size() < count) {
            loops.add(create());
        }
        next = (next + 1) % loops.size();
        return loops.get(next).next();
    }

    @Override
    public synchronized void close() {
        loops.forEach(loop -> loop.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly());
    }
}
