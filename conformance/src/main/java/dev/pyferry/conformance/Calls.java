package dev.pyferry.conformance;

import dev.pyferry.internal.codec.Codec;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.Slice;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.protocol.FrameType;
import dev.pyferry.internal.protocol.Json;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Sends the frames of one case's calls, and compares the worker's answers with those that the case wants. */
final class Calls {
    private final Case test;
    private final Host host;
    private final Path gate;
    private final Codec codec;
    private final Map<String, Call> byName = new HashMap<>();

    /** @param gate the path that is sent in place of the text {@code GATE} in a case's input */
    Calls(Case test, Host host, Path gate) {
        this.test = test;
        this.host = host;
        this.gate = gate;
        codec = Codec.valueOf(test.encoding(host.hello).toUpperCase(Locale.ROOT));
    }

    /** Returns the call that a step is about. It gets its id when a step first names it. */
    Call of(Json step) {
        return byName.computeIfAbsent(
                step.text("call", ""),
                unused -> new Call(host.nextId(), test.shape().equals("scalar")));
    }

    void send(Json step, int plan) throws IOException {
        Call call = of(step);
        FrameType type = FrameType.valueOf(step.text("send"));
        Frame frame = switch (type) {
            case OPEN ->
                new Frame.Open(call.id, plan, flagsOfOpen(step), step.has("series") ? step.number("series") : 0);
            case DATA -> data(call, step);
            case RETURN -> returned(call, step);
            case THROW -> new Frame.Message(type, call.id, step.object("error"));
            case ERROR -> new Frame.Message(type, 0, step.object("error"));
            default -> new Frame.Signal(type, call.id);
        };
        call.cancelled |= type == FrameType.CANCEL;
        // The state table does not note an ERROR from the host, because the worker may still send one of its own.
        if (step.flag("illegal") || type == FrameType.ERROR) {
            host.force(frame);
        } else {
            host.send(step.flag("split"), frame);
        }
    }

    private static int flagsOfOpen(Json step) {
        return (step.flag("poll") ? Frame.FLAG_POLL : 0)
                | (step.flag("recallable") ? Frame.FLAG_RECALLABLE : 0)
                | (step.flag("journaled") ? Frame.FLAG_JOURNALED : 0);
    }

    private Frame data(Call call, Json step) throws IOException {
        List<Type> types = test.columns();
        List<Slice> columns = new ArrayList<>();
        for (Object given : step.list("input", Object.class)) {
            List<?> values = ((List<?>) given)
                    .stream()
                            .map(value -> "GATE".equals(value) ? gate.toString() : value)
                            .toList();
            columns.add(Columns.of(types.get(columns.size()), values, step).all());
        }
        int rows = columns.get(0).column().length();
        call.unreturned++;
        return new Frame.Data(
                call.id, rows, host.place(codec.encode(columns, rows).onHeap()), step.flag("last"));
    }

    private Frame returned(Call call, Json step) {
        Column value = Columns.of(test.result(), Columns.values(step), step);
        byte[] body = Codec.PACKED.encode(List.of(value.all()), 1).onHeap().toArray();
        return new Frame.Return(call.id, ByteBuffer.wrap(body));
    }

    /** Reads until the call has got as far as the step says, resuming it whenever it pauses, and checks its answers. */
    void await(Json step) throws IOException {
        Call call = of(step);
        String goal = step.text("await");
        host.wanted = goal + " for call #" + call.id;
        while (!call.done && !call.hasReached(goal)) {
            if (call.paused && !call.cancelled) {
                call.paused = false;
                host.send(false, new Frame.Signal(FrameType.RESUME, call.id));
            }
            note(host.receive());
        }
        if (call.done && !goal.equals("DONE")) {
            throw new Mismatch(host.wanted, "DONE");
        }
        if (!call.cancelled) {
            if (!call.hasErrorsOf(step)) {
                call.errors.forEach(error -> Refusal.allow(test, error));
            }
            call.compare(step, test.result());
        }
        call.forget();
    }

    void awaitCallback(Json step) throws IOException {
        Call call = of(step);
        host.wanted = "a CALLBACK of call #" + call.id + " for column " + step.number("column");
        Frame frame = host.receive();
        if (!(frame instanceof Frame.Callback callback
                && callback.call() == call.id
                && callback.column() == step.number("column"))) {
            throw new Mismatch(host.wanted, frame.type());
        }
        byte[] body = new byte[callback.arguments().remaining()];
        callback.arguments().get(body);
        List<String> given = Columns.literals(Codec.PACKED.decode(Bytes.of(body), test.result(), 1));
        List<String> values = Columns.literals(Columns.of(test.result(), Columns.values(step), step));
        if (!given.equals(values)) {
            throw new Mismatch("the argument " + values, given);
        }
        if (step.flag("serving") && !callback.serving()) {
            // SERVING is the worker's choice. Without it, the rest of the case would break the protocol.
            host.send(false, new Frame.Signal(FrameType.CANCEL, call.id));
            call.cancelled = true;
            await(step.with("await", "DONE"));
            throw new Refusal("SERVING");
        }
    }

    /** Gives a frame to the call that it belongs to. A frame of no call is a mismatch. */
    void note(Frame frame) throws IOException {
        Call call = byName.values().stream()
                .filter(each -> each.id == frame.call())
                .findFirst()
                .orElseThrow(() -> new Mismatch(
                        host.wanted,
                        frame instanceof Frame.Message other ? other.type() + " " + other.fields() : frame.type()));
        call.note(frame, result -> codec.decode(host.take(result.body()), test.result(), result.rows()));
    }
}
