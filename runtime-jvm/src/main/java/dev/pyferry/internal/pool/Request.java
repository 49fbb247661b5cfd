package dev.pyferry.internal.pool;

import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.protocol.FrameType;
import dev.pyferry.internal.protocol.Json;
import dev.pyferry.internal.scheduler.Definition;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A definition, with the message that tells it to a worker. */
public final class Request extends Definition {
    /** Reads each worker's reply, on one of the pool's threads. */
    public interface Listener {
        /**
         * Throws a PyFerryException if the reply is a failure, and a ProtocolException if it makes no sense.
         *
         * @param newCode whether the worker is the first of a reload, so that callers may not fit its code
         */
        void replied(Json reply, boolean newCode);
    }

    final Message message;
    private final int id;
    private final Json fields;
    private final ByteBuffer encoded;

    /** What the worker is doing, to follow "while" in a message. */
    final String activity;

    final Listener listener;
    final CompletableFuture<Void> onFirstWorker = new CompletableFuture<>();

    /**
     * Completes when every worker has replied. After a failure it is replaced by a new future, since a worker may yet
     * recover.
     */
    volatile CompletableFuture<Void> everywhere = new CompletableFuture<>();

    private final @Nullable Request undo;
    private final List<Request> needs;

    /** Encodes the message here, on its caller's thread and once for all workers. */
    public Request(Kind kind, List<Request> needs, int id, Message message, String activity, Listener listener) {
        super(kind, needs);
        this.id = id;
        this.message = message;
        this.needs = needs;
        this.activity = activity;
        this.listener = listener;
        fields = message.toJson(id);
        encoded = fields.toBytes();
        Message opposite = kind == Kind.ONCE ? null : message.undo();
        undo = opposite == null
                ? null
                : new Request(
                        Kind.ONCE, List.of(), id, opposite, "freeing what is no longer used", (reply, code) -> {});
    }

    /** Makes the frame for one worker. That of a load also says which version of the code to run. */
    Frame frame(long call, Code code) {
        return kind() == Kind.LOAD
                ? new Frame.Message(FrameType.REQUEST, call, code.pin(fields))
                : new Frame.Message(FrameType.REQUEST, call, fields, encoded);
    }

    @Override
    public @Nullable Request undo() {
        return undo;
    }

    /** The id under which an object has one of its plans. Those ids follow its own, in the order of its needs. */
    int idOf(Request plan) {
        return id() + 1 + needs.indexOf(plan);
    }

    public int id() {
        return id;
    }
}
