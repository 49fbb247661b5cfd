package dev.pyferry.internal.transport;

import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.memory.Payload;
import dev.pyferry.internal.protocol.Conversation;
import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.protocol.FrameDecoder;
import dev.pyferry.internal.protocol.FrameEncoder;
import dev.pyferry.internal.protocol.FrameType;
import dev.pyferry.internal.protocol.Hello;
import dev.pyferry.internal.protocol.Json;
import dev.pyferry.internal.protocol.ProtocolException;
import dev.pyferry.internal.protocol.Welcome;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The connection to one worker. It checks every frame against the protocol, and puts each body in the best place. */
public final class Link extends SimpleChannelInboundHandler<ByteBuf> {
    /** For a body that is smaller than this, the socket is as fast as shared memory. */
    private static final int SHARED_BODY_BYTES = 32 * 1024;

    /** Sees the frames of one connection, one at a time and in order. */
    public interface Tap {
        /** @param bodies gives the bytes of the frame's body, wherever they lie, until this method returns */
        void see(FrameType.Sender sender, Frame frame, Function<Frame.Body, Bytes> bodies);
    }

    private final SocketChannel socket;
    private final Channel channel;
    private final String secret;
    private final CompletableFuture<Link> authenticated;

    /** Its monitor is held while frames are handled, so that they are handled in order whichever thread reads them. */
    private final FrameDecoder decoder = new FrameDecoder();

    private final Conversation conversation = new Conversation(FrameType.Sender.HOST);
    private final Outbox outbox;
    private final CompletableFuture<@Nullable Throwable> closed = new CompletableFuture<>();
    private volatile Json hello = Json.EMPTY;
    private volatile @Nullable Consumer<Frame> receiver;
    private volatile @Nullable SharedMemory sharedMemory;
    private volatile @Nullable DirectReader reader;
    /** Guarded by the conversation. */
    private @Nullable Tap tap;

    Link(SocketChannel socket, Channel channel, String secret, CompletableFuture<Link> authenticated) {
        this.socket = socket;
        this.channel = channel;
        this.secret = secret;
        this.authenticated = authenticated;
        outbox = new Outbox(socket, channel);
    }

    Channel channel() {
        return channel;
    }

    /** Throws a ProtocolException unless the host can work with this worker. */
    public Hello hello() {
        return Hello.of(hello);
    }

    /** Shows a tap the HELLO, and every frame from now on. */
    public void tap(Tap tap) {
        synchronized (conversation) {
            this.tap = tap;
            show(FrameType.Sender.WORKER, new Frame.Message(FrameType.HELLO, 0, hello));
        }
    }

    private void show(FrameType.Sender sender, Frame frame) {
        if (tap != null) {
            tap.see(
                    sender,
                    frame,
                    body -> body instanceof Frame.Shared place
                            ? sharedMemory().copy(place)
                            : open(body).bytes());
        }
    }

    /** Ends the handshake. From here on frames go to the receiver, one at a time. */
    public void welcome(Welcome welcome, boolean shareMemory, Consumer<Frame> receiver) throws IOException {
        reader = new DirectReader(socket, channel, this::read);
        this.receiver = receiver;
        Hello.Offer offer = hello().sharedMemory();
        if (shareMemory && offer != null) {
            sharedMemory = SharedMemory.open(offer);
        }
        Json fields = welcome.toJson(sharedMemory != null);
        queue(new Frame.Message(FrameType.WELCOME, 0, fields));
        flush();
    }

    public DirectReader reader() {
        return Objects.requireNonNull(reader);
    }

    /** Fixes a frame's place in the order, without I/O, so it may be called under a lock. */
    public void queue(Frame frame) {
        synchronized (conversation) {
            if (!closed.isDone()) {
                conversation.sent(frame);
                show(FrameType.Sender.HOST, frame);
                FrameEncoder.encode(frame, outbox::add);
            }
        }
    }

    /** Runs a task on Netty's thread, unless that has been stopped. */
    public void execute(Runnable task) {
        try {
            channel.eventLoop().execute(task);
        } catch (RejectedExecutionException e) {
            // The pool is closing, and has stopped that thread.
        }
    }

    /** Sends what is queued. Never blocks. */
    public void flush() {
        outbox.flush();
    }

    /** Writes a payload where the worker will read it: in shared memory if that is worth it and there is room. */
    public Lease stage(Payload payload) {
        SharedMemory shared = sharedMemory;
        Lease lease = shared != null && payload.size() >= SHARED_BODY_BYTES ? shared.write(payload) : null;
        if (lease != null) {
            return lease;
        }
        Bytes bytes = payload.onHeap();
        return new Lease(new Frame.Inline(bytes.toBuffer()), bytes, null);
    }

    /** Opens a body from the worker. The RELEASE of a shared one goes out with the next frames. */
    public Lease open(Frame.Body body) {
        if (body instanceof Frame.Shared place) {
            return sharedMemory().read(place, () -> queue(new Frame.Release(place.offset())));
        }
        return new Lease(body, Bytes.of(((Frame.Inline) body).bytes()), null);
    }

    private SharedMemory sharedMemory() {
        SharedMemory shared = sharedMemory;
        if (shared == null) {
            throw new ProtocolException("shared memory was not agreed in the handshake");
        }
        return shared;
    }

    /** Completes when no more frames will come: with the fault that ended the connection, or with null. */
    public CompletableFuture<@Nullable Throwable> closed() {
        return closed;
    }

    /** Ends the connection, which tells the worker to exit. */
    @SuppressWarnings("FutureReturnValueIgnored") // closed() reports it.
    public void close() {
        if (channel.isOpen()) {
            channel.close();
        }
    }

    /**
     * Reads the last frames of a worker that has died, and closes the connection. The wait has a limit, because a child
     * process of the worker may keep the socket open.
     */
    public void drainAndClose() {
        reader().expect(false);
        for (int millis = 0; millis < 200 && !closed.isDone(); millis++) {
            LockSupport.parkNanos(1_000_000);
        }
        close();
        closed.join();
        synchronized (decoder) {
            // A caller that was reading has now handled its last frame.
            receiver = frame -> {};
        }
    }

    /** Unmaps the shared memory, as soon as its last lease is closed. */
    public void releaseMemory() {
        SharedMemory shared = sharedMemory;
        if (shared != null) {
            shared.close();
        }
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
        synchronized (decoder) {
            if (!closed.isDone()) {
                decoder.decode(bytes.nioBuffer(), this::receive);
            }
        }
    }

    /** Reads on a caller's thread, without blocking. Returns false at the end of the connection. */
    private boolean read(ByteBuffer buffer) {
        synchronized (decoder) {
            try {
                int count = closed.isDone() ? -1 : socket.read(buffer.clear());
                if (count > 0) {
                    decoder.decode(buffer.flip(), this::receive);
                }
                return count >= 0;
            } catch (IOException | RuntimeException | Error e) {
                end(e);
                return false;
            }
        }
    }

    private void receive(Frame frame) {
        synchronized (conversation) {
            show(FrameType.Sender.WORKER, frame);
            conversation.received(frame);
        }
        Consumer<Frame> target = receiver;
        if (frame instanceof Frame.Release release) {
            sharedMemory().released(release.offset());
        } else if (frame instanceof Frame.Message error && error.type() == FrameType.ERROR) {
            throw new ProtocolException("it reported: " + error.fields().text("message"));
        } else if (target != null) {
            target.accept(frame);
        } else {
            hello = ((Frame.Message) frame).fields();
            byte[] given = hello.text("secret").getBytes(StandardCharsets.UTF_8);
            if (!MessageDigest.isEqual(secret.getBytes(StandardCharsets.UTF_8), given)
                    || !authenticated.complete(this)) {
                throw new ProtocolException("the secret is wrong, or has been used");
            }
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        end(null);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        end(cause);
    }

    private void end(@Nullable Throwable cause) {
        DirectReader direct = reader;
        if (direct != null) {
            direct.close();
        }
        // An I/O error is not reported as a fault, since the worker's exit status will explain it better.
        closed.complete(cause instanceof IOException ? null : cause);
        close();
    }
}
