package dev.pyferry.conformance;

import dev.pyferry.internal.codec.Codec;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.Slice;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.protocol.FrameType;
import dev.pyferry.internal.protocol.Json;
import dev.pyferry.internal.scheduler.Progress;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One run of a case's steps. */
final class Script {
    private final Case test;
    private final Json fields;
    private final Subject subject;
    private final Host host;
    private final Codec codec;
    private final Map<String, Call> calls = new HashMap<>();
    /** The id of each broadcast, by the keyword that it is bound to. */
    private final Map<String, Long> broadcasts = new HashMap<>();

    /** The id of each created object, by its name in the case. */
    private final Map<String, Long> objects = new HashMap<>();

    private long target;
    private int plan;
    private boolean ended;
    /** What the worker is being waited for. */
    String wanted = "the worker to read what it is sent";

    /** Whether the worker turned an optional case down. */
    boolean refused;

    Script(Case test, Subject subject, Host host) {
        this.test = test;
        this.fields = test.fields();
        this.subject = subject;
        this.host = host;
        codec = Codec.valueOf(test.encoding(host.hello).toUpperCase(Locale.ROOT));
    }

    /** Returns whether the worker can serve another case. */
    boolean run() throws IOException {
        try {
            play();
        } catch (Refusal e) {
            refused = true;
        }
        if (!ended) {
            load("identity", null); // A stray frame would come before this reply, and not be blamed on the next case.
        }
        return !ended;
    }

    private void play() throws IOException {
        if (!test.functions().isEmpty()) {
            prepare();
        }
        if (fields.has("input") || fields.has("values")) {
            Object input = fields.has("input") ? fields.list("input", Object.class) : List.of(Columns.values(fields));
            send(Json.EMPTY.with("send", "OPEN"));
            send(fields.with("send", "DATA").with("input", input).with("last", true));
            await(fields.with("await", "DONE"));
        }
        for (Json step : fields.list("steps", Json.class)) {
            if (step.has("send")) {
                send(step);
            } else if (step.has("bytes")) {
                host.sendBytes(step.text("bytes"));
            } else if (step.has("request")) {
                Json reply = ask(step.object("request").with("id", host.nextId()), step.flag("split"));
                if (!Patterns.matches(step.object("reply"), reply)) {
                    throw new Mismatch("a REPLY like " + step.object("reply"), reply);
                }
            } else if (step.has("create")) {
                create(step);
            } else if (step.has("drop") && objects.containsKey(step.text("drop"))) {
                succeed(Json.EMPTY.with("op", "drop").with("id", objects.remove(step.text("drop"))));
            } else if (step.has("drop")) {
                succeed(Json.EMPTY.with("op", "broadcast").with("id", broadcasts.get(step.text("drop"))));
            } else if (step.flag("dropPlan")) {
                succeed(Json.EMPTY.with("op", "drop").with("id", plan));
            } else if (step.flag("recall")) {
                subject.journal().recall(call(step).id);
            } else if (step.has("journal")) {
                checkJournal(call(step), step.list("journal", Object.class));
            } else if (step.flag("close")) {
                subject.hangUp();
            } else if (step.text("await").equals("exit")) {
                awaitExit();
            } else if (step.text("await").equals("CALLBACK")) {
                awaitCallback(step);
            } else {
                await(step);
            }
        }
    }

    /** @param entries for each row, its number, "error", or "" if nothing is kept */
    private void checkJournal(Call call, List<Object> entries) throws IOException {
        Progress progress = subject.journal().read(entries.size());
        List<Object> noted = new ArrayList<>();
        for (byte[] entry : progress.entries()) {
            noted.add(
                    entry.length == 0
                            ? ""
                            : entry[0] == '{'
                                    ? "error"
                                    : (Object) Codec.PACKED
                                            .decode(Bytes.of(entry), test.result(), 1)
                                            .getLong(0));
        }
        if (progress.begun() != call.id
                || (!entries.isEmpty() && (progress.call() != call.id || !noted.equals(entries)))) {
            throw new Mismatch(
                    "a journal that has begun call #" + call.id + ", with the entries " + entries,
                    "call #" + progress.begun() + ", with " + noted);
        }
    }

    private long load(String function, @Nullable String className) throws IOException {
        long id = host.nextId();
        succeed(Json.EMPTY
                .with("op", "load")
                .with("id", id)
                .with("source", Json.EMPTY.with("module", "conformance"))
                .with("class", className)
                .with("functions", List.of(List.of(function))));
        return id;
    }

    private void create(Json step) throws IOException {
        long id = host.nextId();
        host.nextId(); // The object's copy of the plan has the id after its own.
        objects.put(step.text("create"), id);
        succeed(Json.EMPTY
                .with("op", "create")
                .with("id", id)
                .with("target", target)
                .with(
                        "arguments",
                        step.list("arguments", Json.class).stream()
                                .map(Columns::pickled)
                                .toList())
                .with("plans", List.of((long) plan)));
    }

    private void prepare() throws IOException {
        List<Json> functions = new ArrayList<>();
        for (Json function : test.functions()) {
            Json bound = Json.EMPTY;
            for (String keyword : function.object("bound").fields().keySet()) {
                bound = bound.with(
                        keyword, bind(keyword, function.object("bound").object(keyword)));
            }
            target = load(function.text("function"), fields.has("class") ? fields.text("class") : null);
            functions.add(function.with("target", target).with("bound", bound));
        }
        plan = (int) host.nextId();
        Json request = test.plan(functions, host.hello).with("id", plan);
        if (fields.flag("planMayFail")) {
            ask(request, false);
        } else {
            succeed(request);
        }
    }

    /** What a plan says of a keyword's value, which is sent ahead if it is a broadcast. */
    private Json bind(String keyword, Json given) throws IOException {
        Json value = Columns.pickled(given);
        if (!given.flag("broadcast")) {
            return value;
        }
        long id = host.nextId();
        broadcasts.put(keyword, id);
        succeed(Json.EMPTY.with("op", "broadcast").with("id", id).with("value", value));
        return Json.EMPTY.with("broadcast", id);
    }

    private void succeed(Json request) throws IOException {
        Json reply = ask(request, false);
        if (reply.has("error")) {
            allowRefusal(reply.object("error"));
            throw new Mismatch(wanted + ", with no error", reply);
        }
    }

    private Json ask(Json request, boolean split) throws IOException {
        wanted = "the REPLY to a " + request.text("op") + " request";
        host.send(split, new Frame.Message(FrameType.REQUEST, host.nextId(), request));
        while (true) {
            Frame frame = host.receive();
            if (frame instanceof Frame.Message reply && reply.type() == FrameType.REPLY) {
                return reply.fields();
            }
            note(frame);
        }
    }

    private Call call(Json step) {
        return calls.computeIfAbsent(
                step.text("call", ""),
                unused -> new Call(host.nextId(), test.shape().equals("scalar")));
    }

    private void send(Json step) throws IOException {
        Call call = call(step);
        FrameType type = FrameType.valueOf(step.text("send"));
        Long object = objects.get(step.text("object", ""));
        Frame frame = switch (type) {
            case OPEN ->
                new Frame.Open(
                        call.id,
                        object == null ? plan : object.intValue() + 1,
                        (step.flag("poll") ? Frame.FLAG_POLL : 0)
                                | (step.flag("recallable") ? Frame.FLAG_RECALLABLE : 0)
                                | (step.flag("journaled") ? Frame.FLAG_JOURNALED : 0),
                        step.has("series") ? step.number("series") : 0);
            case DATA -> data(call, step);
            case RETURN -> {
                Column value = Columns.of(test.result(), Columns.values(step), step);
                yield new Frame.Return(
                        call.id,
                        ByteBuffer.wrap(Codec.PACKED
                                .encode(List.of(value.all()), 1)
                                .onHeap()
                                .toArray()));
            }
            case THROW -> new Frame.Message(type, call.id, step.object("error"));
            default -> new Frame.Signal(type, call.id);
        };
        call.cancelled |= type == FrameType.CANCEL;
        if (step.flag("illegal")) {
            host.force(frame);
        } else {
            host.send(step.flag("split"), frame);
        }
    }

    private Frame data(Call call, Json step) throws IOException {
        List<Type> types = test.columns();
        List<Slice> columns = new ArrayList<>();
        for (Object values : step.list("input", Object.class)) {
            columns.add(Columns.of(types.get(columns.size()), (List<?>) values, step)
                    .all());
        }
        int rows = columns.get(0).column().length();
        call.unreturned++;
        return new Frame.Data(
                call.id, rows, host.place(codec.encode(columns, rows).onHeap()), step.flag("last"));
    }

    private void await(Json step) throws IOException {
        Call call = call(step);
        wanted = step.text("await") + " for call #" + call.id;
        boolean toTheEnd = step.text("await").equals("DONE");
        while (!call.done && (toTheEnd || call.unreturned > 0)) {
            if (call.paused && !call.cancelled) {
                call.paused = false;
                host.send(false, new Frame.Signal(FrameType.RESUME, call.id));
            }
            note(host.receive());
        }
        if (call.done && !toTheEnd) {
            throw new Mismatch(wanted, "DONE");
        }
        if (!call.cancelled) {
            if (!call.hasErrorsOf(step)) {
                call.errors.forEach(this::allowRefusal);
            }
            call.compare(step, test.result());
        }
        call.forget();
    }

    private void awaitCallback(Json step) throws IOException {
        Call call = call(step);
        wanted = "a CALLBACK of call #" + call.id + " for column " + step.number("column");
        Frame frame = host.receive();
        if (!(frame instanceof Frame.Callback callback
                && callback.call() == call.id
                && callback.column() == step.number("column"))) {
            throw new Mismatch(wanted, frame.type());
        }
        byte[] body = new byte[callback.arguments().remaining()];
        callback.arguments().get(body);
        List<String> given = Columns.literals(Codec.PACKED.decode(Bytes.of(body), test.result(), 1));
        List<String> values = Columns.literals(Columns.of(test.result(), Columns.values(step), step));
        if (!given.equals(values)) {
            throw new Mismatch("the argument " + values, given);
        }
    }

    private void note(Frame frame) throws IOException {
        Call call = calls.values().stream()
                .filter(each -> each.id == frame.call())
                .findFirst()
                .orElseThrow(() -> new Mismatch(
                        wanted,
                        frame instanceof Frame.Message other ? other.type() + " " + other.fields() : frame.type()));
        call.note(frame, result -> codec.decode(host.take(result.body()), test.result(), result.rows()));
    }

    private void awaitExit() {
        ended = true;
        wanted = "the end of the connection";
        Frame frame = host.awaitEnd();
        if (frame != null || subject.isLate()) {
            throw new Mismatch(wanted, frame != null ? frame.type() : subject.fate());
        }
        subject.hangUp();
        subject.awaitExit(Long.MAX_VALUE);
        if (subject.isLate()) {
            throw new Mismatch("the worker's exit", subject.fate());
        }
    }

    /** A worker need not have what an optional case asks for, provided that it says so. */
    private void allowRefusal(Json error) {
        if (fields.has("optional") && error.text("kind", "").equals("binding")) {
            throw new Refusal();
        }
    }

    private static final class Refusal extends RuntimeException {
        private static final long serialVersionUID = 1;
    }
}
