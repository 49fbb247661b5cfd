package dev.pyferry.internal.transport;

import io.netty.channel.Channel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.concurrent.Future;
import java.util.function.Predicate;

/**
 * The short path of a lone blocking call, or of one brief batch: its caller reads the reply itself.
 *
 * <p>Normally Netty's thread reads a reply and then wakes the caller, and those two wake-ups take longer than a quick
 * call does. So once a worker has served a few lone calls in a row, Netty stops reading its socket. Each further lone
 * caller takes the turn, reads, and leaves the turn free. Any other traffic, or a reply that is late, gives the turn back
 * to Netty. The socket is a plain non-blocking JDK channel that Netty merely wraps, so all that this asks of Netty is
 * {@code setAutoRead}, and always on Netty's own thread, which therefore never reads beside a caller.
 *
 * <p>While there are cores to spare, the caller and its worker spin for a moment before they sleep. On a busy machine a
 * thread that yields waits out another's whole time slice, so a spin that overruns turns spinning off for a while, and
 * for longer each time.
 */
public final class DirectReader {
    private static final int LONE_CALLS_IN_A_ROW = 4;
    private static final int SPINNING_CALLERS = Runtime.getRuntime().availableProcessors() / 2;
    private static final long SPIN_NANOS = 100_000;
    private static final int MAX_PENALTY = 4096;

    /**
     * How long a caller waits for its reply before it leaves that to Netty. The wait is short because a virtual thread
     * keeps its carrier while it waits in a selector.
     */
    private static final long WAIT_NANOS = 3_000_000;

    private enum Turn {
        NETTY,
        FREE,
        CALLER
    }

    private final SocketChannel socket;
    private final Channel channel;
    private final Predicate<ByteBuffer> read;
    private final Selector selector;

    /** This is large enough for any reply whose body is too small for shared memory, so that one read is enough. */
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(33 * 1024);

    private Turn turn = Turn.NETTY;
    private int owed;
    private int loneCalls;

    // Only the caller whose turn it is uses these.
    private boolean spins;
    private int penalty;
    private int callsToSkip;

    /** @param read reads what has arrived into the buffer and handles it, and returns false at the connection's end */
    DirectReader(SocketChannel socket, Channel channel, Predicate<ByteBuffer> read) throws IOException {
        this.socket = socket;
        this.channel = channel;
        this.read = read;
        selector = Selector.open();
        socket.register(selector, SelectionKey.OP_READ);
    }

    /**
     * Notes that the worker is about to be sent something that it has to answer. Returns whether the turn is now the
     * caller's, who must then call {@link #readUntil}.
     */
    public synchronized boolean expect(boolean lone) {
        owed++;
        loneCalls = lone ? Math.min(loneCalls + 1, LONE_CALLS_IN_A_ROW) : 0;
        if (turn == Turn.FREE && lone) {
            turn = Turn.CALLER;
            return true;
        } else if (turn == Turn.FREE) {
            giveToNetty();
        }
        return false;
    }

    /** Notes that one answer is complete. Only the thread that read the answer may call this. */
    public synchronized void answered() {
        if (--owed == 0 && turn == Turn.NETTY && loneCalls == LONE_CALLS_IN_A_ROW) {
            channel.config().setAutoRead(false);
            turn = Turn.FREE;
        }
    }

    /** Decides whether this call's caller will spin, given how many threads are blocked in calls. */
    public boolean willSpin(int callers) {
        callsToSkip = Math.max(0, callsToSkip - 1);
        spins = callers <= SPINNING_CALLERS && callsToSkip == 0;
        return spins;
    }

    /** Reads until the result is there, or for a few milliseconds, and gives up the turn. */
    public void readUntil(Future<?> result) {
        boolean open = false;
        try {
            long start = System.nanoTime();
            open = !spins || spin(result, start);
            while (open
                    && !result.isDone()
                    && System.nanoTime() - start < WAIT_NANOS
                    && !Thread.currentThread().isInterrupted()) {
                selector.select(key -> {}, WAIT_NANOS / 1_000_000);
                open = read.test(buffer);
            }
        } catch (IOException | ClosedSelectorException e) {
            open = false; // Netty finds the same, and reports it.
        } finally {
            leave(open);
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // The worker may need this core.
    private boolean spin(Future<?> result, long start) {
        boolean open = true;
        while (open && !result.isDone() && System.nanoTime() - start < SPIN_NANOS) {
            Thread.yield();
            open = read.test(buffer);
        }
        if (System.nanoTime() - start > 4 * SPIN_NANOS) {
            callsToSkip = penalty;
            penalty = Math.min(2 * penalty + 8, MAX_PENALTY);
        } else {
            penalty = Math.max(0, penalty - 1 - penalty / 64);
        }
        return open;
    }

    private synchronized void leave(boolean open) {
        if (open && owed == 0) {
            turn = Turn.FREE;
        } else {
            giveToNetty();
        }
    }

    private void giveToNetty() {
        turn = Turn.NETTY;
        if (socket.isOpen()) {
            channel.eventLoop().execute(this::resume);
        }
    }

    private synchronized void resume() {
        if (turn == Turn.NETTY) {
            channel.config().setAutoRead(true);
        }
    }

    /** Closes the selector, since the kernel keeps the socket open for as long as a selector knows it. */
    void close() {
        try {
            selector.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
