package dev.pyferry.conformance;

import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.protocol.Json;
import java.io.IOException;
import java.util.List;
import java.util.Objects;

/**
 * Plays one case against one worker. This class reads each step and hands it to {@link Requests}, {@link Calls} or {@link
 * SideChannels}. A step that the worker gets wrong throws a {@link Mismatch}.
 */
final class Script {
    private final Case test;
    private final Subject subject;
    private final Host host;
    private final SideChannels sideChannels;
    private final Calls calls;
    final Requests requests;

    /** Whether the case has ended the worker. */
    private boolean ended;

    Script(Case test, Subject subject, Host host) throws IOException {
        this.test = test;
        this.subject = subject;
        this.host = host;
        sideChannels = new SideChannels(subject, host);
        calls = new Calls(test, host, sideChannels.gate);
        requests = new Requests(test, host, calls);
    }

    /**
     * Plays the case.
     *
     * @param functions the case's functions, as {@link Requests#loadAll} returned them here or in this worker's template
     * @return whether the worker can serve another case
     */
    boolean run(List<Json> functions) throws IOException {
        Json fields = test.fields();
        if (!functions.isEmpty()) {
            requests.plan(fields.has("analysis") ? List.of(analyzed(functions.get(0))) : functions);
        }
        if (fields.has("input") || fields.has("values")) {
            Object input = fields.has("input") ? fields.list("input", Object.class) : List.of(Columns.values(fields));
            play(Json.EMPTY.with("send", "OPEN"));
            play(fields.with("send", "DATA").with("input", input).with("last", true));
            calls.await(fields.with("await", "DONE"));
        }
        for (Json step : fields.list("steps", Json.class)) {
            play(step);
        }
        return !ended;
    }

    /** Runs the function's analysis as a case of its own, and returns the function with the state that this gave. */
    private Json analyzed(Json function) throws IOException {
        Json wanted = test.fields().object("analysis");
        Json fields = Json.EMPTY
                .with("shape", "table")
                .with("encoding", test.encoding(host.hello))
                .with("columns", test.fields().list("columns", String.class))
                .with("result", "struct<row: int, value: string not null>")
                .with("input", wanted.list("input", Object.class))
                .with("rows", 1);
        Script first = new Script(new Case(test.name(), fields), subject, host);
        first.run(List.of(function.with("analyze", true)));
        Column rows = Objects.requireNonNull(first.calls.of(fields).latest);
        Json analysis = Json.parse(rows.children().get(1).getBytes(0).toBuffer());
        if (!Patterns.matches(wanted.object("reply"), analysis)) {
            throw new Mismatch("an analysis like " + wanted.object("reply"), analysis);
        }
        return function.with("analysis", analysis.text("state"));
    }

    private void play(Json step) throws IOException {
        if (step.has("send")) {
            calls.send(step, requests.planFor(step));
        } else if (step.has("await")) {
            await(step);
        } else if (step.has("bytes")) {
            host.sendBytes(step.text("bytes"));
        } else if (step.flag("close")) {
            subject.hangUp();
        } else if (step.has("request")) {
            requests.expectReply(step.object("request").with("id", host.nextId()), step);
        } else if (step.has("create")) {
            requests.create(step);
        } else if (step.has("drop")) {
            requests.drop(step.text("drop"));
        } else if (step.flag("dropPlan")) {
            requests.dropPlan();
        } else if (step.flag("dropLoad")) {
            requests.dropLoad();
        } else if (step.flag("recall")) {
            subject.journal().recall(calls.of(step).id);
        } else if (step.has("journal")) {
            sideChannels.checkJournal(calls.of(step).id, step.list("journal", Object.class), test.result());
        } else if (step.flag("interrupt")) {
            subject.files.write("interrupt", calls.of(step).id);
        } else if (step.has("stack")) {
            sideChannels.askForStack(step.text("stack"), step.text("names"));
        } else if (step.flag("memory")) {
            sideChannels.askForMemory();
        } else if (step.has("counts")) {
            sideChannels.checkCounts(step.object("counts"), calls.of(step).id);
        } else if (step.flag("openGate")) {
            sideChannels.openGate();
        } else {
            throw new IllegalArgumentException("There is no such step as " + step + ".");
        }
    }

    private void await(Json step) throws IOException {
        switch (step.text("await")) {
            case "exit" -> awaitExit();
            case "line" -> sideChannels.awaitLine(step.text("text"), calls.of(step).id);
            case "CALLBACK" -> calls.awaitCallback(step);
            case "DONE", "CREDIT", "RESULT" -> calls.await(step);
            default -> throw new IllegalArgumentException("A step cannot await " + step.text("await") + ".");
        }
    }

    private void awaitExit() {
        ended = true;
        host.wanted = "the end of the connection";
        Frame frame = host.awaitEnd();
        if (frame != null || subject.isLate()) {
            throw new Mismatch(host.wanted, frame != null ? frame.type() : subject.fate());
        }
        subject.hangUp();
        subject.awaitExit(Long.MAX_VALUE);
        if (subject.isLate()) {
            throw new Mismatch("the worker's exit", subject.fate());
        }
    }
}
