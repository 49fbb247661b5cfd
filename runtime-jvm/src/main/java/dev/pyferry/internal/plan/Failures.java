package dev.pyferry.internal.plan;

import dev.pyferry.BindingException;
import dev.pyferry.ConversionException;
import dev.pyferry.PyFerryException;
import dev.pyferry.PythonException;
import dev.pyferry.Remedy;
import dev.pyferry.internal.protocol.Json;
import dev.pyferry.internal.protocol.WorkerError;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns a worker's account of an error into an exception. Only the host knows a row's number in the whole input. */
public final class Failures {
    /** Stands for the row number of a single call, whose error message names no row. */
    public static final long NO_ROW = -1;

    private Failures() {}

    public static PyFerryException cancelled() {
        return new PyFerryException("The call was cancelled.");
    }

    /** Throws the failure, unless it is null. A stream keeps a failure until the rows before it have been read. */
    public static void rethrow(@Nullable Throwable failure) throws IOException {
        if (failure instanceof IOException e) {
            throw e;
        } else if (failure instanceof RuntimeException e) {
            throw e;
        } else if (failure instanceof Error e) {
            throw e;
        }
    }

    public static PyFerryException ofRows(String label, WorkerError error, long firstRow, int rows) {
        boolean exact = error.row() != null || rows == 1;
        long row = firstRow < 0 || !exact || error.group() != null
                ? NO_ROW
                : firstRow + Objects.requireNonNullElse(error.row(), 0L);
        String place = exact || firstRow < 0
                ? forRow(row)
                : String.format(Locale.ROOT, " for rows %,d to %,d", firstRow, firstRow + rows - 1);
        // A chain names the function at fault, and a grouped function names the group.
        String function = Objects.requireNonNullElse(error.function(), label);
        place = error.group() != null ? " for the group " + error.group() : place;
        return switch (error.kind()) {
            case "conversion" -> conversion(function, error.what() + place, error.why());
            case "exception" -> python(function, place, row, error);
            default -> ofRequest("load " + function, function, error);
        };
    }

    public static ConversionException conversion(String function, String what, String why) {
        return new ConversionException(function + " " + what + ", but " + why);
    }

    public static String forRow(long row) {
        return row < 0 ? "" : String.format(Locale.ROOT, " for row %,d", row);
    }

    /** Throws if a reply is a failure. */
    static void check(Json reply, String verb, String target) {
        WorkerError error = WorkerError.ofReply(reply);
        if (error != null) {
            throw ofRequest(verb + " " + target, target, error);
        }
    }

    private static BindingException ofRequest(String action, String target, WorkerError error) {
        WorkerError cause = error.cause();
        return new BindingException(
                "Cannot " + action + ". " + error.message(),
                remedy(error.remedy()),
                cause == null || cause.type().isEmpty() ? null : python(target, "", NO_ROW, cause));
    }

    /** A remedy that this host does not know is left out, as SPEC.md says. */
    private static @Nullable Remedy remedy(String name) {
        return switch (name) {
            case "add_to_path" -> Remedy.ADD_TO_PATH;
            case "pass_constant" -> Remedy.PASS_CONSTANT;
            default -> null;
        };
    }

    private static PythonException python(String function, String place, long row, WorkerError error) {
        String type = error.type().isEmpty() ? "an exception" : error.type();
        String message = error.message();
        String traceback = error.traceback();
        String text = function + " raised " + type + place + (message.isEmpty() ? "" : ": " + message)
                + (traceback.isEmpty() ? "" : "\n" + traceback);
        return new PythonException(
                text, function, row, type, message, traceback, error.bases(), plainMap(error.attributes()));
    }

    private static Map<String, Object> plainMap(Json object) {
        Map<String, Object> map = new LinkedHashMap<>();
        object.fields().forEach((name, value) -> map.put(name, plain(value)));
        return Collections.unmodifiableMap(map);
    }

    private static Object plain(Object value) {
        if (value instanceof List<?> items) {
            return items.stream().map(item -> item == null ? null : plain(item)).toList();
        }
        return value instanceof Json object ? plainMap(object) : value;
    }
}
