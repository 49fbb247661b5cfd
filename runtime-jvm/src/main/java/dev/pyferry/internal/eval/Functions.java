package dev.pyferry.internal.eval;

import dev.pyferry.BindingException;
import dev.pyferry.internal.codec.Codec;
import dev.pyferry.internal.pool.Threads;
import dev.pyferry.internal.protocol.Json;
import dev.pyferry.internal.protocol.ProtocolException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The functions and plans of a pool. Asking for one again costs nothing, and adds nothing to the workers. */
public final class Functions {
    /** A function, or why it cannot be used. */
    public record Found(@Nullable PythonFunction function, String problem) {}

    /** Plans that differ only in their timeout are one to the workers, but a caller could make any number of them. */
    private static final int MAX_CACHED_PLANS = 4096;

    private final Engine engine;
    private final AtomicInteger ids = new AtomicInteger();
    private final ReentrantLock loading = new ReentrantLock();
    private final Map<Json, List<Found>> loads = new ConcurrentHashMap<>();
    private final Map<Recipe, Plan> plans = new ConcurrentHashMap<>();
    private final Map<Json, Integer> planIds = new ConcurrentHashMap<>();
    /** Each a function's label, and a parameter that some plan passes by name. */
    private final Set<List<String>> keywords = ConcurrentHashMap.newKeySet();

    private final Statistics statistics;

    Functions(Engine engine) {
        this.engine = engine;
        statistics = new Statistics(engine.workers);
    }

    public Statistics statistics() {
        return statistics;
    }

    /**
     * Loads a module or an object on every worker, and looks up functions in it.
     *
     * @param target the fields of the load request that say what to load
     * @param prefix what comes before a function's name in its label
     * @param names for each function, the spellings to try; or null for all public functions
     */
    public List<Found> load(Json target, String prefix, @Nullable List<List<String>> names) {
        engine.workers.checkOpen();
        Json key = (names == null ? target : target.with("functions", names)).with("op", "load");
        List<Found> known = loads.get(key);
        if (known != null) {
            return known;
        }
        Threads.lock(loading);
        try {
            if (!loads.containsKey(key)) {
                loads.put(key, loadAnew(key, prefix));
            }
            return loads.getOrDefault(key, List.of());
        } finally {
            loading.unlock();
        }
    }

    /** After a reload, a module may have functions that it lacked. */
    public void forgetLoads() {
        loading.lock();
        try {
            loads.entrySet()
                    .removeIf(load -> !load.getKey().has("functions")
                            || load.getValue().stream().anyMatch(each -> each.function == null));
        } finally {
            loading.unlock();
        }
    }

    private List<Found> loadAnew(Json request, String prefix) {
        int id = ids.incrementAndGet();
        String what = prefix.substring(0, prefix.length() - 1);
        Json reply = engine.workers.load(
                request.with("id", id),
                "loading " + what,
                answer -> {
                    if (answer.has("error")) {
                        throw Failures.ofLoad(what, answer.object("error"));
                    }
                    checkForm(answer, request);
                },
                (before, after) -> checkChange(prefix, before, after));
        List<Found> found = new ArrayList<>();
        for (Json described : reply.list("functions", Json.class)) {
            String label = prefix + described.text("name");
            try {
                Signature signature = signature(described);
                statistics.of(label);
                found.add(new Found(new PythonFunction(this, id, described.text("name"), label, signature), ""));
            } catch (BindingException e) {
                found.add(new Found(null, "Cannot use " + label + ". " + e.getMessage()));
            }
        }
        return found;
    }

    private static void checkForm(Json reply, Json request) {
        List<Json> functions = reply.list("functions", Json.class);
        int wanted = request.list("functions", Object.class).size();
        if (request.has("functions") && functions.size() != wanted) {
            throw new ProtocolException("its reply describes " + functions.size() + " functions, not " + wanted);
        }
        for (Json described : functions) {
            String name = described.text("name");
            try {
                signature(described);
            } catch (BindingException e) {
                // The function is at fault, not the worker, and its caller is told.
            } catch (IllegalArgumentException e) {
                throw new ProtocolException(name + " has an unknown shape or view: " + e.getMessage(), e);
            }
        }
    }

    private static Signature signature(Json described) {
        if (described.has("problem")) {
            throw new BindingException(described.text("problem"));
        }
        return Signature.of(described);
    }

    private void checkChange(String prefix, Json before, Json after) {
        Map<String, Json> later = new HashMap<>();
        after.list("functions", Json.class).forEach(described -> later.put(described.text("name"), described));
        for (Json old : before.list("functions", Json.class)) {
            Json next = later.getOrDefault(old.text("name"), Json.EMPTY.with("problem", "It is gone."));
            if (!old.has("problem")
                    && !next.equals(old)
                    && (next.has("problem")
                            || !signature(next)
                                    .canReplace(
                                            signature(old),
                                            name -> keywords.contains(List.of(prefix + old.text("name"), name))))) {
                throw new BindingException("The new code does not fit the callers of " + prefix + old.text("name")
                        + ". " + next.text("problem", "Its parameters, view, return type or purity have changed."));
            }
        }
    }

    public Plan plan(Recipe recipe) {
        Plan known = plans.get(recipe);
        if (known != null) {
            return known;
        }
        for (Invocation invocation : recipe.invocations()) {
            if (!invocation.use().function().pool().equals(this)) {
                throw new BindingException(invocation.label() + " was loaded by another pool.");
            }
        }
        Codec codec = recipe.check(engine.workers.hello());
        recipe.invocations()
                .forEach(each -> each.keywords().forEach(name -> keywords.add(List.of(each.label(), name))));
        String label =
                recipe.invocations().stream().map(Invocation::label).distinct().collect(Collectors.joining(" + "));
        Json request = recipe.request(codec).with("label", label);
        int id = planIds.computeIfAbsent(request, unused -> {
            int fresh = ids.incrementAndGet();
            engine.workers.define(request.with("id", fresh), "preparing " + label);
            return fresh;
        });
        if (plans.size() > MAX_CACHED_PLANS) {
            plans.clear();
        }
        Counters totals = statistics.of(label);
        return plans.computeIfAbsent(recipe, unused -> new Plan(engine, id, recipe, codec, label, totals));
    }

    /** A value that every worker holds: how a plan refers to it, and how to free it. */
    public record Held(Json reference, Runnable release) {}

    public Held broadcast(Json value) {
        engine.workers.checkOpen();
        Json name = Json.EMPTY.with("op", "broadcast").with("id", ids.incrementAndGet());
        Json request = name.with("value", value);
        engine.workers.define(request, "receiving a broadcast");
        return new Held(
                Json.EMPTY.with("broadcast", name.number("id")),
                () -> engine.workers.undefine(request, name, "dropping a broadcast"));
    }
}
