package dev.pyferry.internal.pool;

import dev.pyferry.internal.protocol.Json;
import java.util.List;

/** Checks an error as it arrives. It is read later, on a caller's thread, which could no longer blame the worker. */
final class ErrorForm {
    private static final List<String> TEXTS =
            List.of("kind", "type", "message", "traceback", "what", "why", "group", "function");

    private ErrorForm() {}

    /** Throws a ProtocolException if a field has the wrong type. */
    static void check(Json error) {
        if (error.has("thrown")) {
            error.number("thrown");
        }
        TEXTS.stream().filter(error::has).forEach(error::text);
        error.list("bases", String.class);
        error.object("attributes");
        if (error.has("row")) {
            error.number("row");
        }
        if (error.has("cause")) {
            check(error.object("cause"));
        }
    }
}
