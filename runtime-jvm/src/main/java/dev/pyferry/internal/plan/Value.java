package dev.pyferry.internal.plan;

import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.protocol.Json;

/**
 * A single value as a request carries it.
 *
 * @param pickle the Base64 of a pickle body with one row
 */
public record Value(Type type, String pickle) {
    Json toJson() {
        return Json.EMPTY.with("type", type.toJson()).with("pickle", pickle);
    }
}
