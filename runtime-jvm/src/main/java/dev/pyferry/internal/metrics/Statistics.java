package dev.pyferry.internal.metrics;

import dev.pyferry.BindingException;
import dev.pyferry.FunctionStatistics;
import dev.pyferry.internal.pool.Pool;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** What a pool has measured of its functions, by label. */
public final class Statistics {
    private final Map<String, Counters> counters = new ConcurrentHashMap<>();
    /**
     * The list's monitor also guards additions to {@link #counters}, so that each listener hears of each function once.
     */
    private final List<Consumer<String>> listeners = new ArrayList<>();

    private final Pool pool;

    /** For each wanted label, the sources of code that have claimed it, each with the number that tells it apart. */
    private final Map<String, Map<Object, Claim>> claims = new HashMap<>();

    private final Map<String, BitSet> numbers = new HashMap<>();

    private record Claim(int number, int count) {}

    public Statistics(Pool pool) {
        this.pool = pool;
    }

    /** Returns a label that no function of another source has now: the wanted one, or that with "#2", "#3" and so on. */
    public String claim(String wanted, Object source) {
        int number;
        synchronized (claims) {
            BitSet taken = numbers.computeIfAbsent(wanted, unused -> new BitSet());
            number = claims.computeIfAbsent(wanted, unused -> new HashMap<>())
                    .merge(source, new Claim(taken.nextClearBit(1), 1), (a, b) -> new Claim(a.number, a.count + 1))
                    .number;
            taken.set(number);
        }
        String label = number == 1 ? wanted : wanted + "#" + number;
        of(label);
        return label;
    }

    /** Undoes one {@link #claim}. After the last, another source may get the label, and then continues its totals. */
    public void release(String wanted, Object source) {
        synchronized (claims) {
            Map<Object, Claim> sources = Objects.requireNonNull(claims.get(wanted));
            Claim claim = Objects.requireNonNull(sources.remove(source));
            if (claim.count > 1) {
                sources.put(source, new Claim(claim.number, claim.count - 1));
            } else {
                Objects.requireNonNull(numbers.get(wanted)).clear(claim.number);
            }
        }
    }

    public Counters of(String label) {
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
        return Profile.take(pool, label, during);
    }
}
