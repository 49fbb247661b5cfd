package dev.pyferry.internal.pool;

import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.protocol.Json;
import dev.pyferry.internal.scheduler.Definition;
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

    final Json message;

    /** What the worker is doing, to follow "while" in a message. */
    final String activity;

    final Listener listener;
    final CompletableFuture<Void> onFirstWorker = new CompletableFuture<>();

    /** It is replaced after a failure, since a worker may yet recover. */
    volatile CompletableFuture<Void> everywhere = new CompletableFuture<>();

    private final @Nullable Request undo;
    private final List<Request> needs;

    /** @param undo the message that makes a worker forget this one */
    public Request(
            Kind kind, List<Request> needs, Json message, @Nullable Json undo, String activity, Listener listener) {
        super(kind, needs);
        this.message = message;
        this.needs = needs;
        this.activity = activity;
        this.listener = listener;
        this.undo = undo == null
                ? null
                : new Request(Kind.ONCE, List.of(), undo, null, "freeing what is no longer used", (reply, code) -> {});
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
        return (int) message.number("id");
    }
}
