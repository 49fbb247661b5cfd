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

    /** The fields of the request that say which module or object is meant. */
    final Json target;

    final String what;
    private final String prefix;
    private final @Nullable List<List<String>> names;
    private final Statistics statistics;

    /** The functions that have a plan, each with the parameters that some plan passes by name. */
    private final Map<String, Set<String>> called = new ConcurrentHashMap<>();

    private final Map<String, String> labels = new HashMap<>();
    private volatile @Nullable List<Json> described;

    /** What the first worker of a reload said, until the reload is known to have succeeded. */
    private volatile @Nullable List<Json> pending;

    private @Nullable List<Found> found;

    /**
     * @param prefix what comes before a function's name in its label
     * @param names for each function, the spellings to try; or null for all public functions
     */
    Load(Json target, String prefix, @Nullable List<List<String>> names, Statistics statistics) {
        this.target = target;
        this.prefix = prefix;
        this.names = names;
        this.statistics = statistics;
        what = prefix.substring(0, prefix.length() - 1);
    }

    @Override
    public void replied(Json reply, boolean newCode) {
        if (reply.has("error")) {
            throw Failures.ofLoad(what, reply.object("error"));
        }
        List<Json> functions = reply.list("functions", Json.class);
        if (described == null) {
            checkForm(functions);
            described = functions;
        } else if (newCode) {
            checkForm(functions);
            checkChange(functions);
            pending = functions;
        }
    }

    synchronized void reloaded() {
        described = pending != null ? pending : described;
        found = null;
    }

    synchronized List<Found> found() {
        if (found == null) {
            found = Objects.requireNonNull(described).stream().map(this::read).toList();
        }
        return found;
    }

    private Found read(Json function) {
        String name = function.text("name");
        try {
            Signature signature = signature(function);
            String label = labels.computeIfAbsent(name, unused -> statistics.claim(prefix + name, source()));
            return new Found(name, label, signature, "");
        } catch (BindingException e) {
            return new Found(name, prefix + name, null, "Cannot use " + prefix + name + ". " + e.getMessage());
        }
    }

    private Json source() {
        return target.object("source");
    }

    /** For when the workers have forgotten it. */
    synchronized void releaseLabels() {
        labels.keySet().forEach(name -> statistics.release(prefix + name, source()));
        labels.clear();
    }

    void planned(String function, List<String> keywords) {
        called.computeIfAbsent(function, unused -> ConcurrentHashMap.newKeySet())
                .addAll(keywords);
    }

    private void checkForm(List<Json> functions) {
        if (names != null && functions.size() != names.size()) {
            throw new ProtocolException("its reply describes " + functions.size() + " functions, not " + names.size());
        }
        for (Json function : functions) {
            String name = function.text("name");
            try {
                signature(function);
            } catch (BindingException e) {
                // The function is at fault, not the worker, and its caller is told.
            } catch (IllegalArgumentException e) {
                throw new ProtocolException(name + " has an unknown shape or view: " + e.getMessage(), e);
            }
        }
    }

    private static Signature signature(Json function) {
        if (function.has("problem")) {
            throw new BindingException(function.text("problem"));
        }
        return Signature.of(function);
    }

    /** A function that was only listed with the rest of its module, and never called, is free to change or go. */
    private void checkChange(List<Json> after) {
        Map<String, Json> later = new HashMap<>();
        after.forEach(function -> later.put(function.text("name"), function));
        for (Json old : Objects.requireNonNull(described)) {
            String name = old.text("name");
            Json next = later.getOrDefault(name, Json.EMPTY.with("problem", "It is gone."));
            boolean matters = !old.has("problem") && (names != null || called.containsKey(name));
            if (matters
                    && !next.equals(old)
                    && (next.has("problem")
                            || !signature(next)
                                    .canReplace(signature(old), called.getOrDefault(name, Set.of())::contains))) {
                throw new BindingException("The new code does not fit the callers of " + prefix + name + ". "
                        + next.text("problem", "Its parameters, view, return type or purity have changed."));
            }
        }
    }
}
