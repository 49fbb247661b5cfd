package dev.pyferry.conformance;

import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.protocol.FrameType;
import dev.pyferry.internal.protocol.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Sends the requests of one case, and remembers the ids of what they have made in the worker. */
final class Requests {
    private final Case test;
    private final Host host;
    private final Calls calls;

    /** The id of each broadcast, by the keyword that it is bound to. */
    private final Map<String, Long> broadcasts = new HashMap<>();

    /** The id of each created object, by its name in the case. */
    private final Map<String, Long> objects = new HashMap<>();

    /** The id of the load of the case's last function. */
    private long target;

    private long plan;

    Requests(Case test, Host host, Calls calls) {
        this.test = test;
        this.host = host;
        this.calls = calls;
    }

    /** Loads the case's functions, and returns each with the id of its load as its {@code target}. */
    List<Json> loadAll() throws IOException {
        Json fields = test.fields();
        List<Json> loaded = new ArrayList<>();
        for (Json function : test.functions()) {
            Json load = load(function.text("function"));
            if (fields.has("constructor")) {
                List<Json> arguments = pickled(fields.list("constructor", Json.class));
                load = load.with(
                        "object", Json.EMPTY.with("class", fields.text("class")).with("arguments", arguments));
            } else if (fields.has("class")) {
                load = load.with("class", fields.text("class"));
            }
            succeed(load);
            loaded.add(function.with("target", load.number("id")));
        }
        return loaded;
    }

    /** Makes one more round trip after a case. A stray frame comes before its reply, and so is blamed on the right case. */
    void settle() throws IOException {
        succeed(load("identity"));
    }

    private Json load(String function) {
        return request("load", host.nextId())
                .with("source", Json.EMPTY.with("module", "conformance"))
                .with("functions", List.of(List.of(function)));
    }

    /** Has a template fork, and returns the pipes through which the fork is started. */
    Json fork() throws IOException {
        return succeed(Json.EMPTY.with("op", "fork")).object("pipes");
    }

    void plan(List<Json> loaded) throws IOException {
        List<Json> functions = new ArrayList<>();
        for (Json function : loaded) {
            Json given = function.object("bound");
            Json bound = Json.EMPTY;
            for (String keyword : given.fields().keySet()) {
                bound = bound.with(keyword, bind(keyword, given.object(keyword)));
            }
            target = function.number("target");
            functions.add(function.with("bound", bound));
        }
        plan = host.nextId();
        Json request = test.plan(functions, host.hello).with("id", plan);
        if (test.fields().flag("planMayFail")) {
            ask(request, false);
        } else {
            succeed(request);
        }
    }

    /** Returns what a plan says of a keyword's value. A broadcast is sent ahead, and the plan has only its id. */
    private Json bind(String keyword, Json given) throws IOException {
        Json value = Columns.pickled(given);
        if (!given.flag("broadcast")) {
            return value;
        }
        long id = host.nextId();
        broadcasts.put(keyword, id);
        succeed(request("broadcast", id).with("value", value));
        return Json.EMPTY.with("broadcast", id);
    }

    /** Returns the plan that a step opens: the case's own, or the copy that belongs to the step's {@code object}. */
    int planFor(Json step) {
        Long object = objects.get(step.text("object", ""));
        return Math.toIntExact(object == null ? plan : object + 1);
    }

    void create(Json step) throws IOException {
        long id = host.nextId();
        host.nextId(); // The object's copy of the plan has the id after its own.
        objects.put(step.text("create"), id);
        Json request = request("create", id)
                .with("target", target)
                .with("arguments", pickled(step.list("arguments", Json.class)))
                .with("plans", List.of(plan));
        expectReply(request, step);
    }

    /** Drops the object of this name or, if there is none, the broadcast that is bound to this keyword. */
    void drop(String name) throws IOException {
        Long object = objects.remove(name);
        succeed(
                object != null
                        ? request("drop", object)
                        : Json.EMPTY.with("op", "broadcast").with("id", broadcasts.get(name)));
    }

    void dropPlan() throws IOException {
        succeed(request("drop", plan));
    }

    void dropLoad() throws IOException {
        succeed(request("drop", target));
    }

    /** Sends a request. The reply must match the step's {@code reply}, and may be an error only if that is one too. */
    void expectReply(Json request, Json step) throws IOException {
        Json pattern = step.object("reply");
        Json reply = ask(request, step.flag("split"));
        boolean failed = reply.has("error") && !pattern.has("error");
        if (failed) {
            Refusal.allow(test, reply.object("error"));
        }
        if (failed || !Patterns.matches(pattern, reply)) {
            throw new Mismatch("a REPLY like " + pattern, reply);
        }
    }

    private Json succeed(Json request) throws IOException {
        Json reply = ask(request, false);
        if (reply.has("error")) {
            Refusal.allow(test, reply.object("error"));
            throw new Mismatch(host.wanted + ", with no error", reply);
        }
        return reply;
    }

    /** Returns the reply. Frames of open calls may come before it, and are noted for those calls. */
    private Json ask(Json request, boolean split) throws IOException {
        host.wanted = "the REPLY to a " + request.text("op") + " request";
        host.send(split, new Frame.Message(FrameType.REQUEST, host.nextId(), request));
        while (true) {
            Frame frame = host.receive();
            if (frame instanceof Frame.Message reply && reply.type() == FrameType.REPLY) {
                return reply.fields();
            }
            calls.note(frame);
        }
    }

    private static Json request(String op, long id) {
        return Json.EMPTY.with("op", op).with("id", id);
    }

    private static List<Json> pickled(List<Json> values) {
        return values.stream().map(Columns::pickled).toList();
    }
}
