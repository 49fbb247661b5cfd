package dev.pyferry.internal.metrics;

import dev.pyferry.internal.pool.Message;
import dev.pyferry.internal.pool.Pool;
import dev.pyferry.internal.pool.Request;
import dev.pyferry.internal.protocol.Json;
import dev.pyferry.internal.scheduler.Definition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Runs Python's profiler around one function on every worker, and adds the results up. */
final class Profile {
    private static final int LINES = 30;

    private record Entry(String place, long calls, long ownNanos, long totalNanos) {
        Entry plus(Entry other) {
            return new Entry(place, calls + other.calls, ownNanos + other.ownNanos, totalNanos + other.totalNanos);
        }
    }

    private record Switch(String label, boolean on) implements Message {
        @Override
        public Json toJson(int id) {
            return Json.EMPTY.with("op", "profile").with("label", label).with("on", on);
        }
    }

    private Profile() {}

    private static void askAll(Pool pool, Switch message, String activity, Request.Listener listener) {
        Request request = new Request(Definition.Kind.ONCE, List.of(), 0, message, activity, listener);
        pool.event(scheduler -> scheduler.define(request));
        pool.awaitAll(request);
    }

    static String take(Pool pool, String label, Runnable during) {
        List<Json> replies = Collections.synchronizedList(new ArrayList<>());
        try {
            askAll(pool, new Switch(label, true), "starting a profile", (reply, newCode) -> {});
            during.run();
        } finally {
            askAll(pool, new Switch(label, false), "ending a profile", (reply, newCode) -> replies.add(reply));
        }
        Map<String, Entry> entries = new HashMap<>();
        for (Json reply : List.copyOf(replies)) {
            for (Json line : reply.list("entries", Json.class)) {
                Entry entry =
                        new Entry(line.text("place"), line.number("calls"), line.number("own"), line.number("total"));
                entries.merge(entry.place, entry, Entry::plus);
            }
        }
        StringBuilder text = new StringBuilder("     calls      own ms    total ms  function\n");
        entries.values().stream()
                .sorted(Comparator.comparingLong(Entry::totalNanos).reversed())
                .limit(LINES)
                .forEach(entry -> text.append(String.format(
                        Locale.ROOT,
                        "%10d  %10.3f  %10.3f  %s\n",
                        entry.calls,
                        entry.ownNanos / 1e6,
                        entry.totalNanos / 1e6,
                        entry.place)));
        return text.toString();
    }
}
