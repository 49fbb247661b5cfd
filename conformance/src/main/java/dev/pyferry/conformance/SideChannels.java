package dev.pyferry.conformance;

import dev.pyferry.internal.codec.Codec;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.protocol.Json;
import dev.pyferry.internal.scheduler.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Checks what a worker tells its host apart from the answers to calls: its output, its counters and its files. */
final class SideChannels {
    private interface Condition {
        boolean holds() throws IOException;
    }

    /**
     * The test functions that have to block do so until this file exists. A case can thus act while a function is running,
     * and does not depend on how long anything takes.
     */
    final Path gate;

    private final Subject subject;
    private final Host host;

    /** The number of lines of output that belong to earlier cases, or to earlier steps of this one. */
    private int linesPassed;

    SideChannels(Subject subject, Host host) throws IOException {
        this.subject = subject;
        this.host = host;
        gate = subject.directory.resolve("gate");
        Files.deleteIfExists(gate);
        linesPassed = subject.output().size();
        host.counts.clear();
    }

    void openGate() throws IOException {
        Files.createFile(gate);
    }

    /** Waits for a line of output, in which {@code CALL} stands for the call's id. */
    void awaitLine(String text, long call) throws IOException {
        String line = withId(text, call);
        poll("the line \"" + line + "\" in its output", () -> {
            List<String> lines = subject.output();
            int place = lines.subList(linesPassed, lines.size()).indexOf(line);
            linesPassed += place + 1;
            return place >= 0;
        });
    }

    /** Asks for the stack through {@code interrupt} or {@code probe}, and waits until the answer names the function. */
    void askForStack(String file, String function) throws IOException {
        int earlier = subject.files.read("stack").length();
        subject.files.write(file, 0);
        poll("a stack that names " + function, () -> subject.files.read("stack").indexOf(function, earlier) >= 0);
    }

    /** Asks for the resident memory. A worker on Linux needs no file for that, and then the case is skipped. */
    void askForMemory() throws IOException {
        if (!Files.exists(subject.directory.resolve("memory"))) {
            throw new Refusal("a memory file");
        }
        subject.files.ask("memory");
        poll(
                "a number of KiB in the file memory",
                () -> subject.files.read("memory").matches("\\s*[1-9]\\d*\\s+"));
    }

    /** Compares the totals of the COUNTS frames that have come during this case. A name may contain {@code CALL}. */
    void checkCounts(Json counts, long call) {
        Map<String, Long> wanted = new TreeMap<>();
        counts.fields().keySet().forEach(name -> wanted.put(withId(name, call), counts.number(name)));
        if (!wanted.equals(host.counts)) {
            throw new Mismatch("the counts " + wanted, host.counts);
        }
    }

    /** @param entries for each row its result, or "error", or an empty string if the journal keeps nothing of it */
    void checkJournal(long call, List<Object> entries, Type result) throws IOException {
        Progress progress = subject.journal().read(entries.size());
        List<Object> noted = new ArrayList<>();
        for (byte[] entry : progress.entries()) {
            noted.add(describe(entry, result));
        }
        if (progress.begun() != call || (!entries.isEmpty() && (progress.call() != call || !noted.equals(entries)))) {
            throw new Mismatch(
                    "a journal that has begun call #" + call + ", with the entries " + entries,
                    "call #" + progress.begun() + ", with " + noted);
        }
    }

    private static Object describe(byte[] entry, Type result) {
        if (entry.length == 0) {
            return "";
        } else if (entry[0] == '{') {
            return "error";
        }
        return Codec.PACKED.decode(Bytes.of(entry), result, 1).getLong(0);
    }

    private static String withId(String text, long call) {
        return text.replace("CALL", Long.toString(call));
    }

    /** The wait is bounded, because the worker is killed when the case's time is up. */
    private void poll(String wanted, Condition condition) throws IOException {
        boolean exited = false;
        while (!condition.holds()) {
            if (exited) {
                throw new Mismatch(wanted, subject.fate());
            }
            exited = subject.awaitExit(2);
        }
    }
}
