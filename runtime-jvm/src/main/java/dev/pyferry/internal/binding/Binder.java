package dev.pyferry.internal.binding;

import dev.pyferry.BindingException;
import dev.pyferry.internal.plan.Library;
import dev.pyferry.internal.plan.Options;
import dev.pyferry.internal.plan.Plan;
import dev.pyferry.internal.plan.PlanRequest;
import dev.pyferry.internal.plan.PythonFunction;
import dev.pyferry.internal.plan.UdfSpec;
import dev.pyferry.internal.protocol.Json;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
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
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Implements an interface with Python functions. Every method is checked and resolved before the first call. */
public final class Binder {
    private static final Logger LOG = LoggerFactory.getLogger(Binder.class);
    private static final Object[] NO_ARGUMENTS = {};

    private final Library library;
    private final Options options;
    private final Set<String> reportedUnmerged = ConcurrentHashMap.newKeySet();

    public Binder(Library library, Options options) {
        this.library = library;
        this.options = options;
    }

    public <T> T bind(Class<T> type, Json target, String prefix) {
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
        Runnable close = () -> {
            holds.forEach(Library.Hold::close);
            loaded.hold().closeAndAwait();
        };

        for (int i = 0; i < methods.size(); i++) {
            Method method = methods.get(i);
            resolve(type, method, loaded.found().get(i), handlers, holds)
                    .forEach(problem -> problems.add(method.getName() + ": " + problem));
        }
        // The classes are looked up by a load of their own, which a reload repeats for as long as the proxy holds it.
        problems.addAll(ExceptionMappings.apply(type, methods, handlers, names -> {
            Json classes = Json.EMPTY.with("source", target.object("source")).with("exceptions", names);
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
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    Handler handler = handlers.get(method);
                    if (handler != null) {
                        return handler.invoke(proxy, Objects.requireNonNullElse(arguments, NO_ARGUMENTS));
                    }
                    return switch (method.getName()) {
                        case "close" -> {
                            close.run();
                            yield null;
                        }
                        case "hashCode" -> System.identityHashCode(proxy);
                        case "equals" -> proxy == arguments[0];
                        default -> "the binding of " + name;
                    };
                }));
    }

    /** Adds the method's handler, or returns everything that is wrong with it. */
    private List<String> resolve(
            Class<?> type,
            Method method,
            Library.Found found,
            Map<Method, Handler> handlers,
            List<Library.Hold> holds) {
        PythonFunction function = found.function();
        List<String> problems = new ArrayList<>(function == null ? List.of(found.problem()) : List.of());
        try {
            Declaration declaration =
                    new Declaration(method, JavaType.of(type, Map.of()).variables());
            if (function != null) {
                UdfSpec spec = declaration.spec(function, options);
                problems.addAll(declaration.mismatches(spec));
                if (problems.isEmpty()) {
                    handlers.put(method, handler(declaration, spec, holds));
                }
            }
        } catch (BindingException e) {
            problems.add(String.valueOf(e.getMessage()));
        }
        return problems;
    }

    private Handler handler(Declaration declaration, UdfSpec spec, List<Library.Hold> holds) {
        boolean isolate = !declaration.bulk || declaration.outcomes;
        Plan plan = library.plan(PlanRequest.scalar(spec, declaration.types(), isolate));
        holds.add(plan.hold());
        if (declaration.bulk) {
            return new BulkCalls(declaration, plan);
        }
        if (!plan.isFreeToCut() && !spec.takesWholeValues() && reportedUnmerged.add(plan.label())) {
            LOG.info(
                    "{} takes whole batches and is not declared pure, so each single call is a batch of one row. If no"
                            + " row's result depends on another row, mark it with @Pure or pure=True to have calls merged.",
                    plan.label());
        }
        SingleCalls calls = new SingleCalls(plan, declaration.arguments, declaration.result::read);
        return (proxy, arguments) -> declaration.async ? calls.submit(arguments) : calls.call(arguments);
    }

    private static boolean closes(Class<?> type, Method method) {
        return AutoCloseable.class.isAssignableFrom(type)
                && method.getName().equals("close")
                && method.getParameterCount() == 0;
    }

    private static boolean isOfObject(Method method) {
        return Arrays.stream(Object.class.getMethods())
                .anyMatch(own -> own.getName().equals(method.getName())
                        && Arrays.equals(own.getParameterTypes(), method.getParameterTypes()));
    }

    /** InvocationHandler.invokeDefault reaches only a public interface, and a private lookup only an open one. */
    private static Handler defaultMethod(Method method) {
        Class<?> owner = method.getDeclaringClass();
        if (Modifier.isPublic(owner.getModifiers())) {
            return (proxy, arguments) -> InvocationHandler.invokeDefault(proxy, method, arguments);
        }
        try {
            MethodHandle body = MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
                    .unreflectSpecial(method, owner)
                    .asFixedArity();
            return (proxy, arguments) -> body.bindTo(proxy).invokeWithArguments(arguments);
        } catch (IllegalAccessException e) {
            throw new BindingException("pyferry cannot reach " + owner.getName() + ". Make it public.", e);
        }
    }
}
