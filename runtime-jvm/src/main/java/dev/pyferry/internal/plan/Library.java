package dev.pyferry.internal.plan;

import dev.pyferry.BindingException;
import dev.pyferry.internal.codec.Codec;
import dev.pyferry.internal.metrics.Counters;
import dev.pyferry.internal.metrics.Statistics;
import dev.pyferry.internal.pool.Message;
import dev.pyferry.internal.pool.Pool;
import dev.pyferry.internal.pool.Request;
import dev.pyferry.internal.pool.Threads;
import dev.pyferry.internal.scheduler.Definition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The code, plans and broadcasts that a pool's callers hold. Asking for one that is there already adds nothing to the
 * workers. Each asker gets a {@link Hold}, and the workers forget a thing when its last hold is closed or unreachable.
 */
public final class Library {
    /** A service that binds for each request drops its last hold at every collection, but still needs its models. */
    private static final int UNUSED_OBJECTS = 4;

    private static final int UNUSED_MODULES = 64;

    /** A function, or why it cannot be used. */
    public record Found(@Nullable PythonFunction function, String problem) {}

    /** The functions of a module or object, and the hold that they share. */
    public record Loaded(Hold hold, List<Found> found) {}

    private static final class Entry {
        /** Its message, if another caller who asks for the same is to share it. */
        final Object key;

        final Request request;
        final @Nullable Load load;
        int holds;
        long usedAt;

        Entry(Object key, Request request, @Nullable Load load) {
            this.key = key;
            this.request = request;
            this.load = load;
        }

        boolean isObject() {
            return load != null && load.target.isObject();
        }
    }

    /** One caller's use of a load, a plan, a broadcast or a created object. */
    public final class Hold {
        final Request request;
        volatile boolean closed;
        private final Entry entry;
        private final BooleanSupplier unwatch;

        private Hold(Entry entry) {
            this.entry = entry;
            request = entry.request;
            entry.holds++;
            entry.usedAt = ++lastUse;
            unwatch = watch(this, entry);
        }

        public boolean isOf(Library library) {
            return library.equals(Library.this);
        }

        /** Returns once the pool can serve this at its full size, and throws if a worker cannot load it. */
        public void awaitAll() {
            pool.awaitAll(request);
        }

        /** Gives up this hold. Calls that were already made still finish before the workers free what it held. */
        public void close() {
            closed = true;
            if (unwatch.getAsBoolean()) {
                release(entry, false);
            }
        }

        /** Closes it and, if that was its last use, waits until the workers have freed it. */
        public void closeAndAwait() {
            close();
            if (request.isWithdrawn() && !pool.isClosing()) {
                pool.awaitAll(Objects.requireNonNull(request.undo()));
            }
        }

        /** Frees a broadcast at once. Calls that still need it fail. */
        public void withdraw() {
            pool.event(scheduler -> scheduler.withdraw(request));
            close();
        }
    }

    private final Pool pool;
    private final Statistics statistics;
    private final AtomicInteger ids = new AtomicInteger(1);

    /** Keeps a load and a reload apart, so that a reload checks every function that callers hold. */
    private final ReentrantLock changingCode = new ReentrantLock();

    /** This object's monitor guards these. It is taken before the pool's lock, and never by the pool's I/O threads. */
    private final Map<Object, Entry> entries = new HashMap<>();

    private final Set<Entry> unused = new LinkedHashSet<>();
    private long lastUse;

    public Library(Pool pool) {
        this.pool = pool;
        statistics = new Statistics(pool);
        // Unused entries are dropped before a worker starts. It would waste time loading them, and one that fails to
        // load would keep it from starting.
        pool.beforeStart(() -> dropUnused(entry -> true));
    }

    public Statistics statistics() {
        return statistics;
    }

    /**
     * This is a separate method so that the cleaner's action cannot capture the hold, which would keep it reachable.
     */
    private BooleanSupplier watch(Hold hold, Entry entry) {
        return pool.reaper.watch(hold, () -> release(entry, true));
    }

    /**
     * Loads a module or an object, and looks up functions in it. Returns when the first worker has it.
     *
     * @param prefix what comes before a function's name in its label
     * @param names for each function, the spellings to try; or null for all public functions
     */
    public Loaded load(Target target, String prefix, @Nullable List<List<String>> names) {
        pool.checkOpen();
        Message key = new Messages.Load(target, names);
        Hold hold = known(key);
        if (hold == null) {
            checkValues("Its constructor", Objects.requireNonNullElse(target.arguments(), List.of()));
            hold = loadAnew(key, new Load(target, prefix, names, statistics));
        }
        Load load = Objects.requireNonNull(hold.entry.load);
        List<Found> found = new ArrayList<>();
        for (Load.Found each : load.found()) {
            Signature signature = each.signature();
            found.add(new Found(
                    signature == null ? null : new PythonFunction(this, load, hold, each, signature), each.problem()));
        }
        return new Loaded(hold, found);
    }

    private synchronized @Nullable Hold known(Message key) {
        Entry entry = entries.get(key);
        unused.remove(entry);
        return entry == null ? null : new Hold(entry);
    }

    private Hold loadAnew(Message key, Load load) {
        Threads.lock(changingCode);
        try {
            Hold hold = known(key);
            if (hold != null) {
                return hold;
            }
            Request request = define(Definition.Kind.LOAD, List.of(), key, "loading " + load.what, load);
            try {
                pool.awaitFirst(request);
            } catch (RuntimeException e) {
                pool.event(scheduler -> scheduler.release(request));
                throw e;
            }
            return add(new Entry(key, request, load));
        } finally {
            changingCode.unlock();
        }
    }

    private Request define(
            Definition.Kind kind, List<Request> needs, Message message, String activity, Request.Listener listener) {
        // An object's plans have the ids that follow its own.
        int id = ids.getAndAdd(kind == Definition.Kind.OBJECT ? 1 + needs.size() : 1);
        Request request = new Request(kind, needs, id, message, activity, listener);
        pool.event(scheduler -> scheduler.define(request));
        return request;
    }

    private synchronized Hold add(Entry entry) {
        entries.put(entry.key, entry);
        return new Hold(entry);
    }

    public Plan plan(PlanRequest request) {
        List<UdfSpec> specs =
                request.functions().stream().map(PlanFunction::spec).toList();
        Plans cache = specs.get(0).function().plans;
        for (UdfSpec spec : specs) {
            if (!spec.function().library.equals(this)) {
                throw new BindingException(spec.function().label() + " was loaded by another pool.");
            }
            cache = spec.bound().equals(BoundValues.NONE) ? cache : spec.bound().plans;
        }
        Plan known = cache.get(request);
        if (known != null) {
            return known;
        }
        Codec codec = request.check(pool.hello());
        List<Request> needs = new ArrayList<>();
        for (PlanFunction planned : request.functions()) {
            PythonFunction function = planned.spec().function();
            function.load.planned(function.name(), planned.keywords());
            needs.add(function.hold.request);
            planned.spec().bound().broadcasts.forEach(broadcast -> needs.add(broadcast.request));
        }
        String label =
                specs.stream().map(spec -> spec.function().label()).distinct().collect(Collectors.joining(" + "));
        Hold hold = plan(new Messages.Plan(request.toJson(codec).with("label", label)), needs, "preparing " + label);
        Counters counters = specs.stream()
                .flatMap(spec -> Stream.ofNullable(spec.options().tally()))
                .distinct()
                .reduce(statistics.of(label), Counters::and);
        return cache.put(request, new Plan(pool, hold, request, codec, label, counters));
    }

    private synchronized Hold plan(Message key, List<Request> needs, String activity) {
        Hold hold = known(key);
        return hold != null
                ? hold
                : add(new Entry(key, define(Definition.Kind.LASTING, needs, key, activity, (reply, code) -> {}), null));
    }

    public Hold broadcast(Value value) {
        pool.checkOpen();
        checkValues("broadcast(...)", List.of(value));
        Message message = new Messages.Broadcast(value);
        Request request = define(Definition.Kind.LASTING, List.of(), message, "receiving a broadcast", (a, b) -> {});
        return add(new Entry(request, request, null));
    }

    /**
     * Builds an object of a loaded class on one worker, in one round trip. Closing the hold closes the object.
     *
     * @param holds the plans of its methods. Any other hold among them is left out.
     */
    public Hold create(Hold load, List<Hold> holds, String label, List<Value> arguments) {
        pool.checkOpen();
        List<Request> plans = holds.stream()
                .filter(hold -> hold.entry.load == null)
                .map(hold -> hold.request)
                .toList();
        List<Request> needs =
                Stream.concat(plans.stream(), Stream.of(load.request)).toList();
        checkValues("Its constructor", arguments);
        Message message = new Messages.Create(
                load.request.id(),
                arguments,
                plans.stream().map(plan -> (long) plan.id()).toList());
        Request request = define(
                Definition.Kind.OBJECT,
                needs,
                message,
                "creating " + label,
                (reply, code) -> Failures.check(reply, "create", label));
        Hold hold;
        synchronized (this) {
            hold = new Hold(new Entry(request, request, null));
        }
        try {
            pool.awaitFirst(hold.request);
        } catch (RuntimeException e) {
            hold.close();
            throw e;
        }
        return hold;
    }

    private void checkValues(String receiver, List<Value> values) {
        PlanRequest.checkFreeForm(receiver, values.stream().map(Value::toJson).toList(), pool.hello());
    }

    /** Throws unless the workers have a capability. */
    public void require(String capability, String feature) {
        if (!pool.hello().has(capability)) {
            throw new BindingException(feature + " needs " + capability + ", which the worker does not have.");
        }
    }

    /** @param forgotten whether the hold was only dropped, so that its caller may well ask again */
    private synchronized void release(Entry entry, boolean forgotten) {
        Load load = entry.load;
        if (--entry.holds > 0) {
            return;
        } else if (load == null || !forgotten) {
            drop(entry);
            // An object that its last proxy has closed must not live on for another interface that nobody holds.
            dropUnused(other -> load != null && other.load != null && other.load.target.equals(load.target));
            return;
        }
        unused.add(entry);
        List<Entry> alike = unused.stream()
                .filter(each -> each.isObject() == entry.isObject())
                .toList();
        if (alike.size() > (entry.isObject() ? UNUSED_OBJECTS : UNUSED_MODULES)) {
            // The collector finds unreachable holds in any order, so the oldest entry is chosen by when it was last
            // used.
            drop(Collections.min(alike, Comparator.comparingLong(each -> each.usedAt)));
        }
    }

    private synchronized void dropUnused(Predicate<Entry> which) {
        unused.stream().filter(which).toList().forEach(this::drop);
    }

    private void drop(Entry entry) {
        entries.remove(entry.key);
        unused.remove(entry);
        if (entry.load != null) {
            entry.load.releaseLabels();
        }
        pool.event(scheduler -> scheduler.release(entry.request));
    }

    public void reload() {
        Threads.lock(changingCode);
        try {
            while (pool.reaper.reap()) {
                pool.checkOpen();
            }
            pool.reload();
            synchronized (this) {
                entries.values().stream()
                        .map(entry -> entry.load)
                        .filter(Objects::nonNull)
                        .forEach(Load::reloaded);
            }
        } finally {
            changingCode.unlock();
        }
    }
}
