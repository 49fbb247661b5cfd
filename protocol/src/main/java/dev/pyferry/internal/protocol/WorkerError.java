package dev.pyferry.internal.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A worker's account of an error. It is read as it arrives, while a field of the wrong type can still be blamed on the
 * worker, and worded later on the caller's thread. SPEC.md says which fields each kind has. A text field that
 * was absent is an empty string.
 *
 * @param remedy the name that SPEC.md gives to what would mend the error
 * @param row the row at fault, counted from the first row that the error stands for
 * @param thrown the number of the callback's exception that this one came from
 */
public record WorkerError(
        String kind,
        String type,
        String message,
        String remedy,
        String traceback,
        List<String> bases,
        Json attributes,
        String what,
        String why,
        @Nullable Long row,
        @Nullable String group,
        @Nullable String function,
        @Nullable Long thrown,
        @Nullable WorkerError cause) {

    public static WorkerError of(Json error) {
        return new WorkerError(
                error.text("kind", ""),
                error.text("type", ""),
                error.text("message", ""),
                error.text("remedy", ""),
                error.text("traceback", ""),
                error.list("bases", String.class),
                error.object("attributes"),
                error.text("what", "failed"),
                error.text("why", ""),
                error.has("row") ? error.number("row") : null,
                error.has("group") ? error.text("group") : null,
                error.has("function") ? error.text("function") : null,
                error.has("thrown") ? error.number("thrown") : null,
                error.has("cause") ? of(error.object("cause")) : null);
    }

    /** Returns the error of a reply, or null if it has none. */
    public static @Nullable WorkerError ofReply(Json reply) {
        return reply.has("error") ? of(reply.object("error")) : null;
    }
}
