package dev.pyferry.conformance;

import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.protocol.FrameType;
import dev.pyferry.internal.protocol.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The state of one call, and what the worker has answered since a step last checked it. */
final class Call {
    interface Decoder {
        Column decode(Frame.Result result) throws IOException;
    }

    /** A FAILURE counts for at most this many rows, so that a false count cannot exhaust the harness's memory. */
    private static final int MOST_FAILED_ROWS = 1 << 20;

    final long id;
    final List<Json> errors = new ArrayList<>();
    /** The number of DATA frames for which no CREDIT has come. */
    long unreturned;

    /** The latest result that had rows. */
    @Nullable
    Column latest;

    boolean paused;
    boolean cancelled;
    boolean done;

    private final boolean scalar;
    /** The value of each row that has been answered, as text. It is null for a row that failed. */
    private final List<@Nullable String> values = new ArrayList<>();

    Call(long id, boolean scalar) {
        this.id = id;
        this.scalar = scalar;
    }

    void note(Frame frame, Decoder decoder) throws IOException {
        if (paused && !cancelled) {
            throw new Mismatch("nothing between PAUSE and RESUME", frame.type());
        } else if (frame instanceof Frame.Result result) {
            Column column = decoder.decode(result);
            values.addAll(Columns.literals(column));
            latest = result.rows() > 0 ? column : latest;
        } else if (frame instanceof Frame.Failure failure) {
            note(failure);
        } else if (frame instanceof Frame.Credit credit && (unreturned -= credit.frames()) < 0) {
            throw new Mismatch("CREDIT for no more DATA frames than were sent", -unreturned + " more");
        }
        paused = frame.type() == FrameType.PAUSE;
        done = frame.last() || frame.type() == FrameType.DONE;
    }

    private void note(Frame.Failure failure) {
        if (!scalar && (failure.rows() != 0 || !failure.last())) {
            throw new Mismatch(
                    "a FAILURE with LAST and 0 rows",
                    "one of " + failure.rows() + " rows" + (failure.last() ? "" : " without LAST"));
        }
        // A worker may cut its answer into frames anywhere, so a case counts rows from the first that it has not
        // checked.
        Json error = failure.error();
        long row = error.has("row") ? error.number("row") : 0;
        errors.add(
                scalar && (error.has("row") || failure.rows() == 1) ? error.with("row", values.size() + row) : error);
        values.addAll(Collections.nCopies(Math.min(failure.rows(), MOST_FAILED_ROWS), null));
    }

    /** Whether a step that awaits this frame can stop reading. One that awaits DONE stops only when the call is done. */
    boolean hasReached(String frame) {
        return switch (frame) {
            case "CREDIT" -> unreturned == 0;
            case "RESULT" -> !values.isEmpty();
            default -> false;
        };
    }

    boolean hasErrorsOf(Json step) {
        return Patterns.matches(step.list("errors", Json.class), errors);
    }

    void compare(Json step, Type result) {
        if (!hasErrorsOf(step)) {
            throw new Mismatch(
                    step.has("errors") ? "the errors " + step.list("errors", Json.class) : "no FAILURE",
                    errors.isEmpty() ? "no FAILURE" : errors);
        }
        if (step.has("rows") && step.number("rows") != values.size()) {
            throw new Mismatch("answers for " + step.number("rows") + " rows", "for " + values.size());
        }
        if (step.has("values")) {
            List<String> wanted = Columns.literals(Columns.of(result, Columns.values(step), step));
            List<String> given = values.stream().filter(Objects::nonNull).toList();
            if (!wanted.equals(given)) {
                throw new Mismatch(wanted.size() + " values " + wanted, given.size() + " values " + given);
            }
        }
    }

    /** Discards the answers that a step has checked. */
    void forget() {
        values.clear();
        errors.clear();
    }
}
