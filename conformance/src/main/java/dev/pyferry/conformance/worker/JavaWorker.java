package dev.pyferry.conformance.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pyferry.conformance.Wire;
import dev.pyferry.internal.codec.Codec;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.protocol.Conversation;
import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.protocol.FrameType;
import dev.pyferry.internal.protocol.Json;
import dev.pyferry.internal.protocol.ProtocolException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs the scalar functions of SPEC.md over Arrow bodies. Given the name of a {@link Fault}, it commits that one. It also
 * commits any that is named in a call of its function {@code misbehave}, which otherwise returns its argument.
 */
public final class JavaWorker {
    private static final Map<String, Integer> PARAMETERS =
            Map.of("identity", 1, "add", 2, "checked", 1, "misbehave", 1);

    private final Wire wire;
    private final Conversation conversation = new Conversation(FrameType.Sender.WORKER);
    private final Map<Long, Json> plans = new HashMap<>();
    private final Map<Long, Json> calls = new HashMap<>();
    private final Path memory = Path.of(variable("PYFERRY_DIRECTORY"), "offered");
    private @Nullable Fault fault;

    private JavaWorker(Wire wire, @Nullable Fault fault) {
        this.wire = wire;
        this.fault = fault;
    }

    public static void main(String[] arguments) throws IOException {
        String address = variable("PYFERRY_ADDRESS");
        int port = address.lastIndexOf(':');
        try (SocketChannel socket = SocketChannel.open(
                address.startsWith("unix:")
                        ? UnixDomainSocketAddress.of(address.substring(5))
                        : new InetSocketAddress(
                                address.substring(4, port), Integer.parseInt(address.substring(port + 1))))) {
            new JavaWorker(new Wire(socket), arguments.length == 0 ? null : Fault.valueOf(arguments[0])).serve();
        }
    }

    private static String variable(String name) {
        return Objects.requireNonNull(System.getenv(name), name + " is not set. A worker is started by its host.");
    }

    private void serve() throws IOException {
        Json hello = Json.EMPTY
                .with("protocol", Frame.VERSION)
                .with("secret", variable("PYFERRY_SECRET"))
                .with("capabilities", List.of("arrow", "scalar", "values"));
        send(new Frame.Message(FrameType.HELLO, 0, hello));
        try {
            for (Frame frame = wire.read(); frame != null && frame.type() != FrameType.ERROR; frame = wire.read()) {
                conversation.received(frame);
                handle(frame);
            }
        } catch (ProtocolException e) {
            send(new Frame.Message(FrameType.ERROR, 0, Json.EMPTY.with("message", e.getMessage())));
        }
    }

    private void send(Frame frame) throws IOException {
        conversation.sent(frame);
        wire.write(fault == null ? Wire.bytes(frame) : fault.spoil(frame, memory));
        if (fault == Fault.TRUNCATED && frame instanceof Frame.Result) {
            throw new IllegalStateException("told to stop inside a frame");
        }
    }

    private void handle(Frame frame) throws IOException {
        long call = frame.call();
        Json plan = calls.get(call);
        if (frame instanceof Frame.Message request && request.type() == FrameType.REQUEST) {
            send(new Frame.Message(FrameType.REPLY, call, answer(request.fields())));
        } else if (frame instanceof Frame.Open open) {
            calls.put(call, plans.getOrDefault((long) open.plan(), Json.EMPTY));
        } else if (plan != null) { // Otherwise the host sent this frame before it read our DONE.
            if (frame instanceof Frame.Data data) {
                run(plan, data);
            }
            if (frame instanceof Frame.Data && !frame.last()) {
                send(new Frame.Credit(call, 1));
            } else {
                calls.remove(call);
                send(new Frame.Signal(FrameType.DONE, call));
            }
        }
    }

    private Json answer(Json request) {
        if (request.text("op").equals("plan")) {
            plans.put(request.number("id"), request);
            return Json.EMPTY;
        } else if (!request.text("op").equals("load")) {
            return Json.EMPTY.with("error", error("binding").with("message", "This worker has only load and plan."));
        } else if (!request.object("source").text("module", "").equals("conformance")) {
            return Json.EMPTY.with(
                    "error", error("binding").with("message", "This worker has only the module conformance."));
        }
        return Json.EMPTY.with(
                "functions",
                request.list("functions", Object.class).stream()
                        .map(names -> describe((List<?>) names))
                        .toList());
    }

    private static Json describe(List<?> names) {
        for (Object name : names) {
            Integer count = PARAMETERS.get(name.toString());
            if (count != null) {
                return Json.EMPTY
                        .with("name", name)
                        .with(
                                "parameters",
                                List.of("a", "b").subList(0, count).stream()
                                        .map(each ->
                                                Json.EMPTY.with("name", each).with("required", true))
                                        .toList());
            }
        }
        return Json.EMPTY.with("name", names.get(0)).with("problem", "There is no such function.");
    }

    private void run(Json plan, Frame.Data data) throws IOException {
        if (!(data.body() instanceof Frame.Inline body)) {
            throw new ProtocolException("this worker reads no shared memory");
        }
        List<Json> functions = plan.list("functions", Json.class);
        String function = functions.size() == 1 && isPlain(functions.get(0))
                ? functions.get(0).text("function")
                : "";
        Type result = Type.fromJson(plan.object("result"));
        List<Type> types =
                plan.list("columns", Json.class).stream().map(Type::fromJson).toList();
        List<Column> columns = Codec.ARROW.decode(Bytes.of(body.bytes()), types, data.rows());
        ColumnBuilder out = new ColumnBuilder(result, data.rows());
        for (int row = 0; row < data.rows(); row++) {
            Json error = evaluate(function, columns, row, result, out);
            if (error != null) {
                flush(data.call(), out);
                int lost = plan.flag("isolate") ? 1 : data.rows() - row;
                send(new Frame.Failure(data.call(), lost, error.with("row", 0), false));
                row += lost - 1;
            }
        }
        flush(data.call(), out);
    }

    private static boolean isPlain(Json function) {
        return function.object("bound").fields().isEmpty()
                && !function.flag("skipNulls")
                && function.text("onError", "fail").equals("fail");
    }

    /** Appends a row's result, or returns its error. */
    private @Nullable Json evaluate(String function, List<Column> columns, int row, Type result, ColumnBuilder out) {
        if (!PARAMETERS.containsKey(function)) {
            return error("binding")
                    .with("message", "This worker runs one of " + PARAMETERS.keySet() + " at a time, with no options.");
        }
        Column first = columns.get(0);
        if (!first.type().toString().equals(result.toString())) {
            return error("conversion")
                    .with("what", "returned a " + first.type())
                    .with("why", "its declared type is " + result + ".");
        } else if (columns.stream().anyMatch(column -> column.isNull(row))) {
            out.appendNull();
        } else if (function.equals("add")) {
            out.appendLong(first.getLong(row) + columns.get(1).getLong(row));
        } else if (function.equals("checked") && first.getLong(row) < 0) {
            return error("exception").with("type", "IllegalArgumentException").with("message", "negative");
        } else {
            if (function.equals("misbehave")) {
                fault = Fault.valueOf(new String(first.getBytes(row).toArray(), UTF_8));
            }
            out.append(first, row);
        }
        return null;
    }

    private void flush(long call, ColumnBuilder out) throws IOException {
        Column column = out.build();
        if (column.length() > 0) {
            send(new Frame.Result(call, column.length(), new Frame.Times(0, 0, 0), body(column), false));
            out.truncate(0);
        }
    }

    static Frame.Inline body(Column column) {
        return new Frame.Inline(Codec.ARROW
                .encode(List.of(column.all()), column.length())
                .onHeap()
                .toBuffer());
    }

    private static Json error(String kind) {
        return Json.EMPTY.with("kind", kind);
    }
}
