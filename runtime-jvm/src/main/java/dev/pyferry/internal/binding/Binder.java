package dev.pyferry.internal.binding;

import dev.pyferry.BindingException;
import dev.pyferry.internal.plan.Details;
import dev.pyferry.internal.plan.Library;
import dev.pyferry.internal.plan.Options;
import dev.pyferry.internal.plan.Plan;
import dev.pyferry.internal.plan.PlanRequest;
import dev.pyferry.internal.plan.PythonFunction;
import dev.pyferry.internal.plan.Target;
import dev.pyferry.internal.plan.UdfSpec;
import dev.pyferry.internal.plan.Value;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Implements an interface with Python functions. Every method is checked and resolved before the first call. */
public final class Binder {
    private static final Logger LOG = LoggerFactory.getLogger(Binder.class);

    private final Library library;
    private final Options options;
    private final Set<String> reportedUnmerged = ConcurrentHashMap.newKeySet();

    /**
     * The bindings for {@code create}, by interface and Python class. Each lasts as long as any of its objects, and
     * then until the next garbage collection.
     */
    private final Map<List<Object>, WeakReference<Binding>> classes = new ConcurrentHashMap<>();

    public Binder(Library library, Options options) {
        this.library = library;
        this.options = options;
    }

    public <T> T bind(Class<T> type, Target target, String prefix) {
        Binding binding = check(type, target, prefix, false);
        return proxy(type, binding.dispatcher(binding::close));
    }

    public <T> T create(Class<T> type, Target target, String label, List<Value> arguments) {
        List<Object> key = List.of(type, target);
        WeakReference<Binding> known = classes.get(key);
        Binding binding = known == null ? null : known.get();
        if (binding == null) {
            library.require("objects", "Creating " + label);
            binding = check(type, target, label + ".", true);
            classes.values().removeIf(each -> each.refersTo(null));
            classes.put(key, new WeakReference<>(binding));
        }
        return proxy(
                type, new CreatedObject(binding, library.create(binding.load(), binding.holds(), label, arguments)));
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    /** @param created whether the binding is for the objects that are created from a class */
    private Binding check(Class<?> type, Target target, String prefix, boolean created) {
        if (!type.isInterface()) {
            throw new BindingException(type.getName() + " is not an interface.");
        }
        Map<Method, Handler> handlers = new HashMap<>();
        List<Method> methods = new ArrayList<>();
        List<String> problems = new ArrayList<>();
        for (Method method : type.getMethods()) {
            if (Modifier.isAbstract(method.getModifiers()) && !isOfObject(method) && !closes(type, method)) {
                methods.add(method);
                continue;
            }
            // The compiler copies a method's annotations to the bridge that calls it.
            if (!method.isBridge()) {
                Declaration.settings(method)
                        .forEach(setting -> problems.add(method.getName() + ": " + setting
                                + " does not apply to a method that Java implements."));
            }
            if (method.isDefault()) {
                handlers.put(method, defaultMethod(method));
            }
        }
        methods.sort(Comparator.comparing(Method::getName).thenComparing(Method::toString));
        Library.Loaded loaded = library.load(
                target, prefix, methods.stream().map(Declaration::names).toList());
        List<Library.Hold> holds = new ArrayList<>();

        for (int i = 0; i < methods.size(); i++) {
            Method method = methods.get(i);
            resolve(type, method, loaded.found().get(i), handlers, holds, created)
                    .forEach(problem -> problems.add(method.getName() + ": " + problem));
        }
        // The classes are looked up by a load of their own, which a reload repeats for as long as the proxy holds it.
        problems.addAll(ExceptionMappings.apply(type, methods, handlers, names -> {
            Target classes = new Target(target.origin(), null, null, names);
            holds.add(library.load(classes, "its exceptions:", List.of()).hold());
        }));
        String name = type.getSimpleName() + " to " + prefix.substring(0, prefix.length() - 1);
        try {
            if (!problems.isEmpty()) {
                throw new BindingException("Cannot bind " + name + ":\n- " + String.join("\n- ", problems));
            }
            loaded.hold().awaitAll();
            holds.forEach(Library.Hold::awaitAll);
        } catch (RuntimeException e) {
            holds.forEach(Library.Hold::close);
            loaded.hold().close();
            throw e;
        }
        return new Binding(name, handlers, loaded.hold(), holds);
    }

    /** Adds the method's handler, or returns everything that is wrong with it. */
    private List<String> resolve(
            Class<?> type,
            Method method,
            Library.Found found,
            Map<Method, Handler> handlers,
            List<Library.Hold> holds,
            boolean created) {
        PythonFunction function = found.function();
        List<String> problems = new ArrayList<>(function == null ? List.of(found.problem()) : List.of());
        try {
            Declaration declaration =
                    new Declaration(method, JavaType.of(type, Map.of()).variables());
            if (function != null) {
                UdfSpec spec = declaration.spec(function, options);
                problems.addAll(declaration.mismatches(spec));
                if (problems.isEmpty()) {
                    Plan plan = plan(declaration, spec);
                    holds.add(plan.hold());
                    Function<Plan, Handler> handler = each -> handler(declaration, spec, each);
                    handlers.put(method, created ? CreatedObject.forEach(plan, handler) : handler.apply(plan));
                }
            }
        } catch (BindingException e) {
            problems.add(String.valueOf(e.getMessage()));
        }
        return problems;
    }

    private Plan plan(Declaration declaration, UdfSpec spec) {
        boolean isolate = !declaration.bulk || declaration.outcomes;
        List<Details.Callback> callbacks =
                declaration.callbacks.stream().map(Callback::describe).toList();
        if (!callbacks.isEmpty()) {
            library.require("callbacks", spec.function().label());
        }
        PlanRequest request = declaration.generator != null
                ? PlanRequest.generator(spec, declaration.types())
                : PlanRequest.scalar(spec, declaration.types(), isolate);
        return library.plan(request.with(callbacks));
    }

    private Handler handler(Declaration declaration, UdfSpec spec, Plan plan) {
        if (declaration.generator != null) {
            return new GeneratorCalls(declaration, declaration.generator, plan, raised -> raised);
        } else if (declaration.bulk) {
            return new BulkCalls(declaration, plan);
        }
        if (plan.sharesChunks()
                && !plan.isFreeToCut()
                && !spec.takesWholeValues()
                && reportedUnmerged.add(plan.label())) {
            LOG.info(
                    "{} takes whole batches and is not declared pure, so each single call is a batch of one row. If no"
                            + " row's result depends on another row, mark it with @Pure or pure=True to have calls merged.",
                    plan.label());
        }
        SingleCalls calls =
                new SingleCalls(plan, declaration.arguments, declaration.callbacks, declaration.result::read);
        return (proxy, arguments) -> declaration.async ? calls.submit(arguments) : calls.call(arguments);
    }

    private static boolean closes(Class<?> type, Method method) {
        return AutoCloseable.class.isAssignableFrom(type)
                && method.getName().equals("close")
                && method.getParameterCount() == 0;
    }

    static boolean isOfObject(Method method) {
        return Arrays.stream(Object.class.getMethods())
                .anyMatch(own -> own.getName().equals(method.getName())
                        && Arrays.equals(own.getParameterTypes(), method.getParameterTypes()));
    }

    /**
     * Makes the handler that runs a default method in Java. {@code InvocationHandler.invokeDefault} reaches only a
     * public interface in an exported package. Any other needs a private lookup, which works if its package is open.
     */
    private static Handler defaultMethod(Method method) {
        Class<?> owner = method.getDeclaringClass();
        Module own = Binder.class.getModule();
        if (Modifier.isPublic(owner.getModifiers()) && owner.getModule().isExported(owner.getPackageName(), own)) {
            return (proxy, arguments) -> InvocationHandler.invokeDefault(proxy, method, arguments);
        }
        own.addReads(owner.getModule());
        try {
            MethodHandle body = MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
                    .unreflectSpecial(method, owner)
                    .asFixedArity();
            return (proxy, arguments) -> body.bindTo(proxy).invokeWithArguments(arguments);
        } catch (IllegalAccessException e) {
            throw Bean.unreachable(owner);
        }
    }
}
