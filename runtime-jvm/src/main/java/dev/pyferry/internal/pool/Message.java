package dev.pyferry.internal.pool;

import dev.pyferry.internal.protocol.Json;
import org.jspecify.annotations.Nullable;

/** What a request asks of a worker. There is a record for each {@code op} of SPEC.md, and only they know its fields. */
public interface Message {
    Json toJson(int id);

    /** The message that makes a worker forget this one, or null if none is needed. */
    default @Nullable Message undo() {
        return null;
    }

    /** Frees a load, a plan or an object. It is not sent to a worker that cannot do that. */
    record Drop() implements Message {
        @Override
        public Json toJson(int id) {
            return Json.EMPTY.with("op", "drop").with("id", id);
        }
    }
}
