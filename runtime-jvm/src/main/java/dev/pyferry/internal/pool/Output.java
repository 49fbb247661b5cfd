package dev.pyferry.internal.pool;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Drains a process's stdout or stderr into SLF4J, so that it never blocks on a full pipe, and keeps the last lines. */
final class Output {
    static final String LOGGER = "dev.pyferry.python";

    private static final int MAX_LINE = 8192;
    private static final int KEPT_LINES = 20;
    /** How the worker's handler for Python's logging module marks a line. */
    private static final Pattern RECORD =
            Pattern.compile("\u001e(DEBUG|INFO|WARNING|ERROR):([^:]+):(.*)", Pattern.DOTALL);

    private final Logger logger;
    private final Level level;
    private final Deque<String> last = new ArrayDeque<>();
    private final Thread thread;

    Output(InputStream stream, String name, Level level) {
        this.logger = LoggerFactory.getLogger(LOGGER + "." + name);
        this.level = level;
        thread = Threads.create(name, () -> drain(stream));
        thread.start();
    }

    private void drain(InputStream stream) {
        StringBuilder line = new StringBuilder();
        char[] chunk = new char[MAX_LINE];
        try (Reader reader = new InputStreamReader(stream, StandardCharsets.UTF_8)) {
            for (int count = reader.read(chunk); count >= 0; count = reader.read(chunk)) {
                for (int i = 0; i < count; i++) {
                    boolean ends = chunk[i] == '\n' || chunk[i] == '\r';
                    if (!ends) {
                        line.append(chunk[i]);
                    }
                    if (ends || (line.length() >= MAX_LINE && !Character.isHighSurrogate(chunk[i]))) {
                        log(line);
                    }
                }
            }
        } catch (IOException e) {
            logger.debug("The stream ended abruptly", e);
        }
        log(line);
    }

    private void log(StringBuilder builder) {
        String line = builder.toString();
        builder.setLength(0);
        if (line.isEmpty()) {
            return;
        }
        synchronized (last) {
            last.add(line.replace("\u001e", ""));
            if (last.size() > KEPT_LINES) {
                last.remove();
            }
        }
        Matcher record = RECORD.matcher(line);
        if (record.matches()) {
            Level given = record.group(1).equals("WARNING") ? Level.WARN : Level.valueOf(record.group(1));
            log(LoggerFactory.getLogger(LOGGER + "." + record.group(2)), given, record.group(3));
        } else {
            log(logger, level, line);
        }
    }

    /** Without SLF4J's fluent API, which an application on version 1.7 lacks. */
    private static void log(Logger logger, Level level, String text) {
        switch (level) {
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
