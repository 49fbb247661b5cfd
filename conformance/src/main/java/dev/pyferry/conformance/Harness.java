package dev.pyferry.conformance;

import dev.pyferry.internal.pool.WorkDirectory;
import dev.pyferry.internal.protocol.Json;
import dev.pyferry.internal.protocol.ProtocolException;
import dev.pyferry.internal.trace.Literals;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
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
    private @Nullable Subject subject;
    private @Nullable Host host;
    private @Nullable Json hello;
    /** Why the current case is skipped, if it is. */
    private List<String> lacking = List.of();

    Harness(Function<Path, List<String>> command, Path modules, Duration startLimit, Duration limit) {
        this.command = command;
        this.modules = modules;
        this.startLimit = startLimit;
        this.limit = limit;
    }

    /** Whether the worker has ever said a proper HELLO. */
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

    /** Returns the account of a failure, or nothing. */
    private String play(Case test) throws IOException {
        Json fields = test.fields();
        boolean ownHandshake = fields.has("welcome") || fields.flag("tcp") || fields.flag("noWelcome");
        if (ownHandshake) {
            discard();
        }
        Subject worker = subject != null ? subject : new Subject(work, command, fields.flag("tcp"));
        subject = worker;
        Script script = null;
        boolean reusable = false;
        try {
            if (host == null) {
                worker.allow(startLimit);
                host = new Host(new Wire(worker.accept()), trace);
                host.awaitHello(worker.secret);
                hello = host.hello;
                if (!fields.flag("noWelcome")) {
                    host.welcome(modules, fields.object("welcome"));
                }
            }
            worker.allow(limit);
            script = new Script(test, worker, host);
            lacking = test.lacking(host.hello);
            reusable = (!lacking.isEmpty() || script.run()) && !ownHandshake;
            if (script.refused) {
                lacking = List.of(fields.text("optional"));
            }
            return "";
        } catch (Mismatch e) {
            return account(e, worker);
        } catch (ProtocolException | IOException e) {
            String actual = e instanceof IOException ? worker.fate() : "a breach of the protocol: " + e.getMessage();
            return account(new Mismatch(script == null ? "HELLO" : script.wanted, actual), worker);
        } catch (RuntimeException e) {
            throw new IOException("The case " + test.name() + " cannot be run: " + e, e);
        } finally {
            worker.relax();
            if (!reusable || worker.isLate()) {
                discard();
            }
        }
    }

    private String account(Mismatch mismatch, Subject worker) throws IOException {
        return mismatch.getMessage() + section("trace", trace) + section("the worker's output", worker.output());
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
        if (subject != null) {
            subject.close();
        }
        subject = null;
        host = null;
    }

    @Override
    public void close() {
        try (work) {
            discard();
        }
    }
}
