package dev.pyferry.cli;

import java.util.Locale;
import java.util.Timer;
import java.util.TimerTask;

/**
 * Shows how many rows are done and how long that took. A timer redraws the line, so that a slow batch does not look
 * like a hang.
 */
final class Progress implements AutoCloseable {
    private static final long REDRAW_MILLIS = 200;

    private final Terminal terminal;
    private final Timer timer = new Timer("progress", true);
    private final long started = System.nanoTime();
    private long rows;
    private boolean closed;

    Progress(Terminal terminal) {
        this.terminal = terminal;
        TimerTask task = new TimerTask() {
            @Override
            public void run() {
                redraw();
            }
        };
        timer.schedule(task, REDRAW_MILLIS, REDRAW_MILLIS);
    }

    synchronized void advance(int more) {
        rows += more;
    }

    /** Leaves the final figures on the screen. */
    synchronized void finish(String outcome) {
        close();
        if (terminal.interactive()) {
            terminal.say(figures() + ", " + outcome);
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        timer.cancel();
        terminal.status("");
    }

    private synchronized void redraw() {
        if (!closed) {
            terminal.status(figures());
        }
    }

    private String figures() {
        return Preview.rows(rows) + String.format(Locale.ROOT, " in %.1f s", (System.nanoTime() - started) / 1e9);
    }
}
