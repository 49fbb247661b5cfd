package dev.pyferry.internal.trace;

import dev.pyferry.internal.codec.Codec;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.protocol.FrameType;
import dev.pyferry.internal.protocol.FrameType.Sender;
import dev.pyferry.internal.protocol.Json;
import dev.pyferry.internal.transport.Link;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One connection's frames, a line each. A body carries no types, so this follows the plans as a worker does. */
public final class Trace implements Link.Tap {
    private static final int SHOWN_ROWS = 8;
    private static final int SHOWN_CHARACTERS = 100;
    /** The fields that can hold a user's data or code. */
    private static final Set<String> VALUES =
            Set.of("pickle", "text", "files", "message", "traceback", "what", "why", "group", "attributes");

    private final Consumer<String> lines;
    private final boolean values;
    private final Map<Long, Json> plans = new HashMap<>();
    private final Map<Long, Json> calls = new HashMap<>();

    public Trace(Consumer<String> lines, boolean values) {
        this.lines = lines;
        this.values = values;
    }

    /** Never throws, since watching a conversation must not change it. */
    @Override
    public void see(Sender sender, Frame frame, Function<Frame.Body, Bytes> bodies) {
        try {
            String line = (sender == Sender.HOST ? "-> " : "<- ") + frame.type()
                    + (frame.call() == 0 ? "" : " #" + Long.toUnsignedString(frame.call()))
                    + (frame.last() ? " LAST" : "") + " " + payload(frame, bodies);
            if (frame.type() == FrameType.DONE || (frame.last() && sender == Sender.WORKER)) {
                calls.remove(frame.call());
            }
            lines.accept(Literals.printable(line.strip()));
        } catch (RuntimeException e) {
            LoggerFactory.getLogger(Trace.class).warn("Could not trace a {} frame", frame.type(), e);
        }
    }

    private String payload(Frame frame, Function<Frame.Body, Bytes> bodies) {
        if (frame instanceof Frame.Message message) {
            Json fields = message.fields();
            if (frame.type() == FrameType.REQUEST && fields.text("op", "").equals("plan")) {
                plans.put(fields.number("id"), fields);
            } else if (frame.type() == FrameType.REQUEST
                    && fields.text("op", "").equals("create")) {
                long own = fields.number("id");
                for (long shared : fields.list("plans", Long.class)) {
                    plans.put(++own, plans.getOrDefault(shared, Json.EMPTY));
                }
            }
            return show(fields);
        } else if (frame instanceof Frame.Open open) {
            calls.put(open.call(), plans.getOrDefault((long) open.plan(), Json.EMPTY));
            return ((open.flags() & Frame.FLAG_POLL) != 0 ? "POLL " : "")
                    + ((open.flags() & Frame.FLAG_RECALLABLE) != 0 ? "RECALLABLE " : "")
                    + ((open.flags() & Frame.FLAG_JOURNALED) != 0 ? "JOURNALED " : "") + "plan " + open.plan()
                    + (open.series() != 0 ? ", series " + open.series() : "");
        } else if (frame instanceof Frame.Data data) {
            return body(frame, data.rows(), data.body(), bodies);
        } else if (frame instanceof Frame.Result result) {
            Frame.Times times = result.times();
            return body(frame, result.rows(), result.body(), bodies)
                    + String.format(
                            Locale.ROOT,
                            " (decode %,d ns, function %,d ns, encode %,d ns)",
                            times.decode(),
                            times.function(),
                            times.encode());
        } else if (frame instanceof Frame.Failure failure) {
            return rows(failure.rows()) + " " + show(failure.error());
        } else if (frame instanceof Frame.Callback callback) {
            return (callback.serving() ? "SERVING " : "") + "column " + callback.column() + " with "
                    + callback.arguments().remaining() + " bytes";
        } else if (frame instanceof Frame.Return returned) {
            return returned.value().remaining() + " bytes";
        } else if (frame instanceof Frame.Release release) {
            return "offset " + release.offset();
        }
        return frame instanceof Frame.Credit credit ? "+" + credit.frames() : "";
    }

    private String body(Frame frame, int rows, Frame.Body body, Function<Frame.Body, Bytes> bodies) {
        String size = rows(rows) + " in "
                + (body instanceof Frame.Shared place
                        ? place.length() + " bytes, shared at offset " + place.offset()
                        : ((Frame.Inline) body).bytes().remaining() + " bytes");
        Json plan = calls.get(frame.call());
        if (!values || plan == null) {
            return size;
        }
        try {
            List<Json> types =
                    frame instanceof Frame.Data ? plan.list("columns", Json.class) : List.of(plan.object("result"));
            return Codec.valueOf(plan.text("encoding").toUpperCase(Locale.ROOT))
                    .decode(
                            bodies.apply(body),
                            types.stream().map(Type::fromJson).toList(),
                            rows)
                    .stream()
                    .map(Trace::firstRows)
                    .collect(Collectors.joining(" ", size + ": ", ""));
        } catch (RuntimeException e) {
            return size + ": unreadable, as " + e.getMessage();
        }
    }

    private static String firstRows(Column column) {
        return IntStream.range(0, Math.min(column.length(), SHOWN_ROWS))
                .mapToObj(row -> brief(Literals.of(column, row)))
                .collect(Collectors.joining(", ", "[", column.length() > SHOWN_ROWS ? ", ...]" : "]"));
    }

    private static String rows(int count) {
        return count + (count == 1 ? " row" : " rows");
    }

    private static String brief(String text) {
        return text.length() > SHOWN_CHARACTERS ? text.substring(0, SHOWN_CHARACTERS) + "..." : text;
    }

    private String show(@Nullable Object value) {
        if (value instanceof Json json) {
            if (json.has("kind") && json.fields().get("ddl") instanceof String ddl) {
                return ddl;
            }
            return json.fields().entrySet().stream()
                    .map(field ->
                            field.getKey() + ": " + (isHidden(field.getKey()) ? "(hidden)" : show(field.getValue())))
                    .collect(Collectors.joining(", ", "{", "}"));
        } else if (value instanceof List<?> items) {
            return items.stream().map(this::show).collect(Collectors.joining(", ", "[", "]"));
        }
        return value instanceof String text ? Literals.quoted(brief(text)) : String.valueOf(value);
    }

    private boolean isHidden(String field) {
        return field.equals("secret") || (!values && VALUES.contains(field));
    }
}
