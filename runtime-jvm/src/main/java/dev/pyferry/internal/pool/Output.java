package dev.pyferry.internal.pool;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.slf4j.event.Level;

/** Drains a process's stdout or stderr into SLF4J, so that it never blocks on a full pipe, and keeps the last lines. */
final class Output {
    static final String LOGGER = "dev.pyferry.python";

    /** The name under which a worker counts the lines of a call. See {@link LogContexts}. */
    static final Pattern LINE_COUNT = Pattern.compile("\u001e\\d{1,18}");

    private static final char MARK_START = '\u001e';
    private static final int MAX_LINE = 8192;
    private static final int KEPT_LINES = 20;
    /** How the worker's handler for Python's logging module marks a line. */
    private static final Pattern MARK = Pattern.compile(MARK_START
            + "(?<level>DEBUG|INFO|WARNING|ERROR)(@(?<call>\\d{1,18})(\\.(?<row>\\d{1,9}))?)?:(?<name>[^:]+):");

    private record Destination(Logger logger, Level level, Map<String, String> mdc) {}

    private final Destination unmarked;
    private final LogContexts contexts;
    private final Deque<String> last = new ArrayDeque<>();
    private final Thread thread;

    /** Where the line that is being read will be logged. */
    private Destination destination;

    Output(InputStream stream, String name, Level level, LogContexts contexts) {
        unmarked = new Destination(LoggerFactory.getLogger(LOGGER + "." + name), level, Map.of());
        destination = unmarked;
        this.contexts = contexts;
        thread = Threads.create(name, () -> drain(stream));
        thread.start();
    }

    private void drain(InputStream stream) {
        StringBuilder line = new StringBuilder();
        char[] chunk = new char[MAX_LINE];
        try (Reader reader = new InputStreamReader(stream, StandardCharsets.UTF_8)) {
            for (int count = reader.read(chunk); count >= 0; count = reader.read(chunk)) {
                for (int i = 0; i < count; i++) {
                    if (chunk[i] == MARK_START) {
                        // Something else, such as a progress bar, may have left its line unfinished.
                        log(line, true);
                    }
                    boolean ends = chunk[i] == '\n' || chunk[i] == '\r';
                    if (!ends) {
                        line.append(chunk[i]);
                    }
                    if (ends || (line.length() >= MAX_LINE && !Character.isHighSurrogate(chunk[i]))) {
                        log(line, ends);
                    }
                }
            }
        } catch (IOException e) {
            unmarked.logger.debug("The stream ended abruptly", e);
        }
        log(line, true);
    }

    /** @param ends whether the line is over. Otherwise it was too long, and its rest goes to the same place. */
    private void log(StringBuilder builder, boolean ends) {
        String text = builder.toString();
        builder.setLength(0);
        Matcher mark = MARK.matcher(text);
        if (mark.lookingAt()) {
            destination = destination(mark);
            text = text.substring(mark.end());
            remember(mark.group("level") + ":" + mark.group("name") + ":" + text);
            log(text);
        } else if (!text.isEmpty()) {
            remember(text);
            log(text);
        }
        destination = ends ? unmarked : destination;
    }

    private Destination destination(Matcher mark) {
        String level = mark.group("level");
        String call = mark.group("call");
        String row = mark.group("row");
        return new Destination(
                LoggerFactory.getLogger(LOGGER + "." + mark.group("name")),
                level.equals("WARNING") ? Level.WARN : Level.valueOf(level),
                call == null
                        ? Map.of()
                        : contexts.take(
                                Long.parseLong(call), row == null ? LogContexts.ALL_ROWS : Integer.parseInt(row)));
    }

    private void remember(String line) {
        synchronized (last) {
            last.add(line);
            if (last.size() > KEPT_LINES) {
                last.remove();
            }
        }
    }

    /** Avoids SLF4J's fluent API, which an application on version 1.7 lacks. */
    private void log(String text) {
        Logger logger = destination.logger;
        MDC.setContextMap(destination.mdc);
        switch (destination.level) {
            case ERROR -> logger.error("{}", text);
            case WARN -> logger.warn("{}", text);
            case INFO -> logger.info("{}", text);
            default -> logger.debug("{}", text);
        }
    }

    /** The last lines, once the process has ended. A child of its that holds the pipe open is not waited for. */
    String finish() {
        Threads.join(thread, 500);
        synchronized (last) {
            return String.join("\n", last);
        }
    }
}
