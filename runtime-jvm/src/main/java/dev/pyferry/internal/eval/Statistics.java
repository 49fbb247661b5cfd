package dev.pyferry.internal.eval;

import dev.pyferry.BindingException;
import dev.pyferry.FunctionStatistics;
import dev.pyferry.internal.pool.Workers;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** What a pool has measured of its functions, by label. */
public final class Statistics {
    private final Map<String, Counters> counters = new ConcurrentHashMap<>();
    /** Its monitor also guards additions to the counters, so that each listener hears of each function once. */
    private final List<Consumer<String>> listeners = new ArrayList<>();

    private final Workers workers;

    Statistics(Workers workers) {
        this.workers = workers;
    }

    Counters of(String label) {
        synchronized (listeners) {
            Counters fresh = new Counters();
            Counters known = counters.putIfAbsent(label, fresh);
            if (known != null) {
                return known;
            }
            listeners.forEach(listener -> listener.accept(label));
            return fresh;
        }
    }

    public void onFunction(Consumer<String> listener) {
        synchronized (listeners) {
            counters.keySet().forEach(listener);
            listeners.add(listener);
        }
    }

    public SortedMap<String, FunctionStatistics> snapshot() {
        SortedMap<String, FunctionStatistics> all = new TreeMap<>();
        counters.forEach((label, totals) -> all.put(label, totals.snapshot()));
        return Collections.unmodifiableSortedMap(all);
    }

    public String profile(String label, Runnable during) {
        if (!counters.containsKey(label)) {
            throw new BindingException("No function is called " + label + ". The pool has "
                    + snapshot().keySet() + ".");
        }
        return Profile.take(workers, label, during);
    }
}
