package dev.pyferry;

import dev.pyferry.internal.binding.Binder;
import dev.pyferry.internal.binding.Values;
import dev.pyferry.internal.plan.Library;
import dev.pyferry.internal.plan.Options;
import dev.pyferry.internal.plan.PythonFunction;
import dev.pyferry.internal.plan.Target;
import dev.pyferry.internal.plan.UdfSpec;
import dev.pyferry.internal.plan.Value;
import dev.pyferry.internal.pool.Pool;
import dev.pyferry.internal.pool.Watcher;
import dev.pyferry.internal.vectors.Grouped;
import dev.pyferry.internal.vectors.OneBatch;
import dev.pyferry.internal.vectors.Readers;
import dev.pyferry.internal.vectors.Stages;
import dev.pyferry.internal.vectors.Term;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/**
 * A supervised pool of Python processes. It is safe to share between threads, and meant to live as long as the service.
 *
 * <pre>{@code
 * try (PythonPool pool = PythonPool.builder().path(Path.of("udfs")).build()) {
 *     Text text = pool.bind(Text.class, "text");
 *     Udf celsius = pool.udf("weather:celsius");
 * }
 * }</pre>
 *
 * A worker has the rights of this process. It isolates faults; it is not a sandbox.
 */
public final class PythonPool implements AutoCloseable {
    private final Pool pool;
    private final Library library;
    private final Options options;
    private final Binder binder;
    private final @Nullable Watcher watcher;

    PythonPool(Pool pool, Options options, boolean watch) {
        this.pool = pool;
        library = new Library(pool);
        this.options = options;
        binder = new Binder(library, options);
        watcher = watch ? new Watcher(pool, library::reload) : null;
    }

    /** Returns a builder, with which to set up and start a pool. */
    public static PoolBuilder builder() {
        return new PoolBuilder();
    }

    /**
     * Loads the function {@code "module:name"} or {@code "path/to/file.py:name"}.
     *
     * @throws BindingException if it cannot be loaded
     */
    public Udf udf(String reference) {
        int colon = reference.lastIndexOf(':');
        if (colon < 1 || colon == reference.length() - 1) {
            throw new BindingException("\"" + reference + "\" names no function. Write module:name or file.py:name.");
        }
        return udf(Source.named(reference.substring(0, colon)), reference.substring(colon + 1));
    }

    /**
     * Loads a function.
     *
     * @throws BindingException if it cannot be loaded
     */
    public Udf udf(Source source, String name) {
        Library.Found found = library.load(source.target(), source + ":", List.of(List.of(name)))
                .found()
                .get(0);
        if (found.function() == null) {
            throw new BindingException(found.problem());
        }
        return udf(found.function());
    }

    /**
     * Loads the functions that a module lists in {@code __all__}, or else all that it defines without a leading
     * underscore. One whose hints contradict each other is left out, and {@link #udf(Source, String)} says why.
     *
     * @throws BindingException if the module cannot be loaded
     */
    public SortedMap<String, Udf> udfs(Source source) {
        SortedMap<String, Udf> udfs = new TreeMap<>();
        for (Library.Found found :
                library.load(source.target(), source + ":", null).found()) {
            if (found.function() != null) {
                udfs.put(found.function().name(), udf(found.function()));
            }
        }
        return udfs;
    }

    private Udf udf(PythonFunction function) {
        return new Udf(library, new UdfSpec(function, null, options));
    }

    /**
     * Implements an interface with the functions of {@code "module"} or {@code "file.py"}, or with the methods of
     * {@code "module:Class"}. Each worker builds the class once, from the given arguments, and calls its {@code close}
     * method, if any, when the object is no longer used. Proxies with the same class and arguments share one object. If
     * the interface is {@link AutoCloseable}, closing the last of them frees it; otherwise the garbage collector does.
     * This returns when the pool can serve the interface at its full size.
     *
     * @throws BindingException with every mismatch between the interface and the Python code
     */
    public <T> T bind(Class<T> type, String reference, @Nullable Object... constructorArguments) {
        int colon = reference.endsWith(".py") ? -1 : reference.lastIndexOf(':');
        if (colon >= 0) {
            Source source = Source.named(reference.substring(0, colon));
            return bind(type, source, reference.substring(colon + 1), constructorArguments);
        }
        if (constructorArguments.length > 0) {
            throw new BindingException(
                    "A module takes no arguments. To build an object, write " + reference + ":Class.");
        }
        return bind(type, Source.named(reference));
    }

    /** Implements an interface with the functions of a source. */
    public <T> T bind(Class<T> type, Source source) {
        return binder.bind(type, source.target(), source + ":");
    }

    /** Implements an interface with the methods of an object that each worker builds once. */
    public <T> T bind(Class<T> type, Source source, String className, @Nullable Object... constructorArguments) {
        String label = source + ":" + className;
        List<Value> arguments = values(label, constructorArguments);
        Target target = new Target(source.origin, className, arguments, List.of());
        return binder.bind(type, target, label + ".");
    }

    /**
     * Builds one object of {@code "module:Class"} on one worker, where it lives until the proxy is closed or unreachable.
     * Its calls run one at a time, in the order in which they were made. If its worker dies, they fail with a {@link
     * WorkerCrashedException}, since its state is lost.
     *
     * @throws BindingException with every mismatch between the interface and the class, or if the constructor raises
     */
    public <T> T create(Class<T> type, String reference, @Nullable Object... constructorArguments) {
        int colon = reference.endsWith(".py") ? -1 : reference.lastIndexOf(':');
        if (colon < 1 || colon == reference.length() - 1) {
            throw new BindingException("\"" + reference + "\" names no class. Write module:Class or file.py:Class.");
        }
        return create(
                type,
                Source.named(reference.substring(0, colon)),
                reference.substring(colon + 1),
                constructorArguments);
    }

    /** Works like {@link #create(Class, String, Object...)}, for a class from any {@link Source}. */
    public <T> T create(Class<T> type, Source source, String className, @Nullable Object... constructorArguments) {
        String label = source + ":" + className;
        return binder.create(
                type,
                new Target(source.origin, className, null, List.of()),
                label,
                values(label, constructorArguments));
    }

    private static List<Value> values(String receiver, @Nullable Object[] values) {
        return Arrays.stream(values).map(value -> Values.of(receiver, value)).toList();
    }

    /**
     * Streams the results of several scalar calls, which may be nested, as one column each. The calls share one trip to
     * Python for each batch. If an iterator function is among them, or a call is the field of a struct, each call makes
     * a trip of its own.
     */
    public ArrowReader select(ArrowReader input, Expression first, Expression... more) {
        return Readers.open(() -> Stages.scalars(library, input, Expression.terms(first, more), false), input);
    }

    /**
     * Works like {@link #select(ArrowReader, Expression, Expression...)}, but keeps the input's columns. Each result
     * comes after them, or replaces the column that has its name.
     */
    public ArrowReader append(ArrowReader input, Expression first, Expression... more) {
        return Readers.open(() -> Stages.scalars(library, input, Expression.terms(first, more), true), input);
    }

    /** Works like {@link #select(ArrowReader, Expression, Expression...)}, for one batch. */
    public VectorSchemaRoot select(VectorSchemaRoot input, Expression first, Expression... more) {
        return OneBatch.apply(library, input, Expression.terms(first, more), false);
    }

    /** Works like {@link #append(ArrowReader, Expression, Expression...)}, for one batch. */
    public VectorSchemaRoot append(VectorSchemaRoot input, Expression first, Expression... more) {
        return OneBatch.apply(library, input, Expression.terms(first, more), true);
    }

    /**
     * Gives one row for each group, with its keys and the value of each aggregate. An aggregate may take the result of
     * a scalar call as an argument.
     */
    public ArrowReader aggregate(ArrowReader input, Groups groups, Expression first, Expression... more) {
        return grouped(input, Shape.AGGREGATE, Window.over(groups), Expression.terms(first, more));
    }

    /** Gives the input's rows, partition by partition, each with several aggregates of its window. */
    public ArrowReader window(ArrowReader input, Window window, Expression first, Expression... more) {
        return grouped(input, Shape.WINDOW, window, Expression.terms(first, more));
    }

    private ArrowReader grouped(ArrowReader input, Shape shape, Window window, List<Term.Named> terms) {
        return Readers.open(
                () -> Stages.before(
                        library,
                        input,
                        terms,
                        (rows, plain) -> new Grouped(library, window.partitions.by, List.of(rows))
                                .aggregate(shape, plain, window.bounds)),
                input);
    }

    /** Sends a value, of any type that a bound interface could pass, to every worker, present and future. */
    public Broadcast broadcast(@Nullable Object value) {
        return new Broadcast(library.broadcast(Values.of("broadcast(...)", value)));
    }

    /**
     * Returns the totals that functions have added with {@code pyferry.counter(name).add(n)}. A call's share is
     * included once its result has arrived.
     */
    public SortedMap<String, Long> counters() {
        return pool.counters();
    }

    /**
     * Returns the {@link #counters} and resets them. This suits a caller that passes each count on to another system,
     * and must do so only once.
     */
    public SortedMap<String, Long> drainCounters() {
        return pool.drainCounters();
    }

    /**
     * Reloads the Python files as they are now. The workers are replaced one at a time, so no call fails. This returns
     * when every new call runs the new code.
     *
     * @throws PyFerryException if the new code does not load or no longer fits its callers; the old workers then stay
     */
    public void reload() {
        library.reload();
    }

    /** Returns the state of the workers and the queue at this moment. */
    public Health health() {
        return pool.health();
    }

    /**
     * Returns the bytes of memory that each of the pool's processes takes, by process id. On Linux, a page that several
     * processes share is divided among them, so the values add up to what the pool costs.
     */
    public SortedMap<Long, Long> memory() {
        return pool.memory();
    }

    /**
     * Returns the totals of each loaded function, by its name: {@code module:function} or {@code module:Class.method}.
     */
    public SortedMap<String, FunctionStatistics> statistics() {
        return library.statistics().snapshot();
    }

    /**
     * Calls a listener once with each key of {@link #statistics}: at once for the functions that are loaded now, and
     * later for each new one. The listener runs on the thread that loads the function, so it must be quick and must not
     * load a function itself.
     */
    public void onFunction(Consumer<String> listener) {
        library.statistics().onFunction(listener);
    }

    /**
     * Profiles a function on all workers for as long as {@code during} runs, and returns a table of where Python spent
     * its time. {@code during} can make calls, or just wait while the service does.
     *
     * @param function a key of {@link #statistics}
     */
    public String profile(String function, Runnable during) {
        return library.statistics().profile(function, during);
    }

    /** Refuses new calls, waits up to the close timeout for those already made, and then ends every worker. */
    @Override
    public void close() {
        if (watcher != null) {
            watcher.close();
        }
        pool.close();
    }
}
