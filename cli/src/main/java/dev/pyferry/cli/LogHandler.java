package dev.pyferry.cli;

import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/**
 * Shows what Python code prints or logs, as bare lines. The pool's own warnings are hidden, because they only repeat
 * the exceptions that it throws.
 */
final class LogHandler extends Handler {
    private final Terminal terminal;

    private LogHandler(Terminal terminal) {
        this.terminal = terminal;
    }

    static void install(Terminal terminal) {
        LogManager.getLogManager().reset();
        Logger.getLogger("").addHandler(new LogHandler(terminal));
    }

    @Override
    public void publish(LogRecord record) {
        if (String.valueOf(record.getLoggerName()).startsWith("dev.pyferry.python.")
                || record.getLevel().intValue() >= Level.SEVERE.intValue()) {
            terminal.say(String.valueOf(record.getMessage()));
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
}
