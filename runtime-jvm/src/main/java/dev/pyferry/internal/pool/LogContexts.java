package dev.pyferry.internal.pool;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.MDC;

/**
 * The MDCs of the callers that one worker is serving. A line of Python's log names its call and row, and gets the MDC
 * that is kept here for them. A call whose callers have no MDC is never entered.
 *
 * <p>Lines come through stderr and answers through the socket, so a call may end before its lines have been read. The
 * worker therefore counts each call's lines on the socket, ahead of the answer, and an entry stays until they have come.
 */
public final class LogContexts {
    /** Stands for the row of a line that a function wrote while it had all the rows of its call. */
    static final int ALL_ROWS = -1;

    /**
     * How many ended calls may wait for their lines. A pipe has room for fewer lines than this, so the limit is reached
     * only if lines never come, as when stderr has been redirected.
     */
    private static final int MAX_ENDED = 16_384;

    private static final class Entry {
        final List<Map<String, String>> rows;

        /**
         * How many lines the worker has counted that have not been read yet. It is negative if lines arrive before
         * their count.
         */
        long linesDue;

        Entry(List<Map<String, String>> rows) {
            this.rows = rows;
        }
    }

    private final Map<Long, Entry> entries = new ConcurrentHashMap<>();

    /** The calls that have ended with lines due, oldest first. This object's monitor guards it, and the counts. */
    private final Set<Long> ended = new LinkedHashSet<>();

    /** A copy of the current thread's MDC. */
    public static Map<String, String> capture() {
        Map<String, String> copy = MDC.getCopyOfContextMap();
        return copy == null || copy.isEmpty() ? Map.of() : copy;
    }

    /** The current thread's MDC, in the form that {@link Work#mdc} returns for work that has one caller. */
    public static List<Map<String, String>> captureForAllRows() {
        Map<String, String> mdc = capture();
        return mdc.isEmpty() ? List.of() : List.of(mdc);
    }

    /** @param rows as {@link Work#mdc} gives them */
    void open(long call, List<Map<String, String>> rows) {
        if (!rows.isEmpty()) {
            entries.put(call, new Entry(rows));
        }
    }

    synchronized void expect(long call, long lines) {
        Entry entry = entries.get(call);
        if (entry != null) {
            entry.linesDue += lines;
        }
    }

    void end(long call) {
        Entry entry = entries.isEmpty() ? null : entries.get(call);
        if (entry == null) {
            return;
        }
        synchronized (this) {
            if (entry.linesDue <= 0) {
                forget(call);
            } else if (ended.add(call) && ended.size() > MAX_ENDED) {
                forget(ended.iterator().next());
            }
        }
    }

    /** Counts one line as read, and returns its MDC. A line for several callers gets what they all have in common. */
    Map<String, String> take(long call, int row) {
        List<Map<String, String>> rows;
        synchronized (this) {
            Entry entry = entries.get(call);
            if (entry == null) {
                return Map.of();
            }
            if (--entry.linesDue <= 0 && ended.contains(call)) {
                forget(call);
            }
            rows = entry.rows;
        }
        if (row != ALL_ROWS && row < rows.size()) {
            return rows.get(row);
        }
        Map<String, String> common = new HashMap<>(rows.get(0));
        rows.forEach(each -> common.entrySet().retainAll(each.entrySet()));
        return common;
    }

    private void forget(long call) {
        entries.remove(call);
        ended.remove(call);
    }
}
