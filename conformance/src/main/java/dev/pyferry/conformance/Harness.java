package dev.pyferry.conformance;

import dev.pyferry.internal.pool.WorkDirectory;
import dev.pyferry.internal.protocol.Json;
import dev.pyferry.internal.protocol.ProtocolException;
import dev.pyferry.internal.trace.Literals;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs cases. They share a process until one fails, ends it, or needs a handshake of its own. */
final class Harness implements AutoCloseable {
    private static final int SHOWN_LINES = 30;

    private final WorkDirectory work = new WorkDirectory(null);
    private final Function<Path, List<String>> command;
    private final Path modules;
    private final Duration startLimit;
    private final Duration limit;
    private final List<String> trace = new ArrayList<>();
    private final Host.Observer observer;

    /** The processes that are running. A fork comes after its template, and the last one is under test. */
    private final Deque<Subject> subjects = new ArrayDeque<>();

    /** The connection to the process under test, once it has connected. */
    private @Nullable Host host;

    /** The latest HELLO. It lets a case be skipped without starting a process. */
    private @Nullable Json hello;

    /** Why the current case is skipped, if it is. */
    private List<String> lacking = List.of();

    Harness(
            Function<Path, List<String>> command,
            Path modules,
            Duration startLimit,
            Duration limit,
            Host.Observer observer) {
        this.command = command;
        this.modules = modules;
        this.startLimit = startLimit;
        this.limit = limit;
        this.observer = observer;
    }

    /** Whether the worker has ever sent a valid HELLO. */
    boolean hasStarted() {
        return hello != null;
    }

    Verdict run(Case test) throws IOException {
        long started = System.nanoTime();
        trace.clear();
        lacking = hello == null ? List.of() : test.lacking(hello);
        String failure = lacking.isEmpty() ? play(test) : "";
        return new Verdict(test.name(), failure, lacking, System.nanoTime() - started);
    }

    /** Returns the account of a failure, or an empty string if the case passed or was skipped. */
    private String play(Case test) throws IOException {
        if (test.needsOwnHandshake()) {
            discard();
        }
        if (subjects.isEmpty()) {
            subjects.add(Subject.start(work, command, test));
        }
        boolean reusable = false;
        try {
            Host connection = host != null ? host : greet(test, 0);
            lacking = test.lacking(connection.hello);
            reusable = (!lacking.isEmpty() || runSteps(test, connection)) && !test.needsOwnHandshake();
            return "";
        } catch (Mismatch e) {
            return account(e);
        } catch (ProtocolException | IOException e) {
            String actual = e instanceof IOException
                    ? subjects.getLast().fate()
                    : "a breach of the protocol: " + e.getMessage();
            return account(new Mismatch(host == null ? "HELLO" : host.wanted, actual));
        } catch (RuntimeException e) {
            throw new IOException("The case " + test.name() + " cannot be run: " + e, e);
        } finally {
            subjects.forEach(Subject::relax);
            if (!reusable || subjects.getLast().isLate()) {
                discard();
            }
        }
    }

    /** Accepts the connection of the newest process, and goes through the handshake with it. */
    private Host greet(Case test, long lastId) throws IOException {
        Subject worker = subjects.getLast();
        worker.allow(startLimit);
        host = null;
        Host connection = new Host(new Wire(worker.accept()), trace, observer, lastId);
        host = connection;
        connection.awaitHello(worker.secret);
        hello = connection.hello;
        if (!test.fields().flag("noWelcome")) {
            connection.welcome(modules, test.fields().object("welcome"));
        }
        return connection;
    }

    /** Returns whether the worker can serve another case. */
    private boolean runSteps(Case test, Host connection) throws IOException {
        Script script = script(test, connection);
        try {
            List<Json> functions = script.requests.loadAll();
            if (test.fields().flag("forked")) {
                Json pipes = script.requests.fork();
                subjects.getLast().relax();
                subjects.add(Subject.fork(work, pipes, test, startLimit));
                script = script(test, greet(test, connection.nextId()));
            }
            if (!script.run(functions)) {
                return false;
            }
        } catch (Refusal refusal) {
            lacking = List.of(String.valueOf(refusal.getMessage()));
        }
        // A fork takes no loads, and a case may have spoiled its template on purpose.
        if (!test.needsTemplate()) {
            script.requests.settle();
        }
        return true;
    }

    private Script script(Case test, Host connection) throws IOException {
        subjects.getLast().allow(limit);
        connection.wanted = "the worker to read what it is sent";
        return new Script(test, subjects.getLast(), connection);
    }

    private String account(Mismatch mismatch) throws IOException {
        return mismatch.getMessage()
                + section("trace", trace)
                + section("the worker's output", subjects.getLast().output());
    }

    private static String section(String title, List<String> lines) {
        int skipped = Math.max(0, lines.size() - SHOWN_LINES);
        String head = "\n" + title + (skipped == 0 ? ":" : ", after " + skipped + " earlier lines:");
        return lines.isEmpty()
                ? ""
                : lines.stream()
                        .skip(skipped)
                        .map(line -> "\n  " + Literals.printable(line))
                        .collect(Collectors.joining("", head, ""));
    }

    private void discard() {
        while (!subjects.isEmpty()) {
            subjects.removeLast().close();
        }
        host = null;
    }

    @Override
    public void close() {
        try (work) {
            discard();
        }
    }
}
