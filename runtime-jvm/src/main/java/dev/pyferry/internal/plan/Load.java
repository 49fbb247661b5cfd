package dev.pyferry.internal.plan;

import dev.pyferry.BindingException;
import dev.pyferry.internal.metrics.Statistics;
import dev.pyferry.internal.pool.Request;
import dev.pyferry.internal.protocol.Json;
import dev.pyferry.internal.protocol.ProtocolException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Reads the workers' replies to one load: which functions a module or object has, and whether new code still fits. */
final class Load implements Request.Listener {
    /** A function, or why it cannot be used. */
    record Found(String name, String label, @Nullable Signature signature, String problem) {}

    final Target target;

    final String what;
    private final String prefix;
    private final @Nullable List<List<String>> names;
    private final Statistics statistics;

    /** The functions that have a plan, each with the parameters that some plan passes by name. */
    private final Map<String, Set<String>> called = new ConcurrentHashMap<>();

    private final Map<String, String> labels = new HashMap<>();
    private volatile @Nullable List<Found> described;

    /** What the first worker of a reload said, until the reload is known to have succeeded. */
    private volatile @Nullable List<Found> pending;

    private @Nullable List<Found> found;

    /**
     * @param prefix what comes before a function's name in its label
     * @param names for each function, the spellings to try; or null for all public functions
     */
    Load(Target target, String prefix, @Nullable List<List<String>> names, Statistics statistics) {
        this.target = target;
        this.prefix = prefix;
        this.names = names;
        this.statistics = statistics;
        what = prefix.substring(0, prefix.length() - 1);
    }

    @Override
    public void replied(Json reply, boolean newCode) {
        Failures.check(reply, "load", what);
        if (described == null) {
            described = read(reply);
        } else if (newCode) {
            List<Found> functions = read(reply);
            checkChange(functions);
            pending = functions;
        }
    }

    private List<Found> read(Json reply) {
        List<Json> functions = reply.list("functions", Json.class);
        if (names != null && functions.size() != names.size()) {
            throw new ProtocolException("its reply describes " + functions.size() + " functions, not " + names.size());
        }
        return functions.stream().map(this::function).toList();
    }

    private Found function(Json function) {
        String name = function.text("name");
        try {
            return function.has("problem")
                    ? new Found(name, prefix + name, null, function.text("problem"))
                    : new Found(name, prefix + name, Signature.of(function), "");
        } catch (BindingException e) {
            // A signature that cannot be read is a problem of this function alone, so the rest of the load goes on.
            return new Found(name, prefix + name, null, String.valueOf(e.getMessage()));
        } catch (IllegalArgumentException e) {
            throw new ProtocolException(name + " has an unknown shape or view: " + e.getMessage(), e);
        }
    }

    synchronized void reloaded() {
        described = pending != null ? pending : described;
        found = null;
    }

    synchronized List<Found> found() {
        if (found == null) {
            found = Objects.requireNonNull(described).stream()
                    .map(this::labelled)
                    .toList();
        }
        return found;
    }

    /** Gives a function a label of its own. This tells the statistics' listeners, so it runs on a caller's thread. */
    private Found labelled(Found function) {
        if (function.signature == null) {
            return new Found(
                    function.name, function.label, null, "Cannot use " + function.label + ". " + function.problem);
        }
        String label =
                labels.computeIfAbsent(function.name, unused -> statistics.claim(function.label, target.origin()));
        return new Found(function.name, label, function.signature, "");
    }

    /** Gives back the labels of the functions, once the workers have forgotten this load. */
    synchronized void releaseLabels() {
        labels.keySet().forEach(name -> statistics.release(prefix + name, target.origin()));
        labels.clear();
    }

    void planned(String function, List<String> keywords) {
        called.computeIfAbsent(function, unused -> ConcurrentHashMap.newKeySet())
                .addAll(keywords);
    }

    /** A function that was only listed with the rest of its module, and never called, is free to change or go. */
    private void checkChange(List<Found> after) {
        Map<String, Found> later = new HashMap<>();
        after.forEach(function -> later.put(function.name, function));
        for (Found old : Objects.requireNonNull(described)) {
            Found next = later.getOrDefault(old.name, new Found(old.name, old.label, null, "It is gone."));
            Set<String> keywords = called.getOrDefault(old.name, Set.of());
            if (old.signature != null
                    && (names != null || called.containsKey(old.name))
                    && (next.signature == null || !next.signature.canReplace(old.signature, keywords::contains))) {
                throw new BindingException("The new code does not fit the callers of " + old.label + ". "
                        + (next.signature == null
                                ? next.problem
                                : "Its parameters, view, return type or purity have changed."));
            }
        }
    }
}
