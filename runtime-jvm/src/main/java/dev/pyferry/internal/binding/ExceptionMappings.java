package dev.pyferry.internal.binding;

import dev.pyferry.BindingException;
import dev.pyferry.Outcome;
import dev.pyferry.PythonException;
import dev.pyferry.Raises;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks the {@link Raises} annotations of an interface, and puts them around its handlers. */
final class ExceptionMappings {
    private static final List<List<Class<?>>> CONSTRUCTORS =
            List.of(List.of(PythonException.class), List.of(String.class, Throwable.class), List.of(String.class));

    private final Class<?> type;
    private final Set<String> problems = new LinkedHashSet<>();
    private final Set<Raises> declared = new LinkedHashSet<>();
    private final Set<Raises> applied = new HashSet<>();

    private ExceptionMappings(Class<?> type) {
        this.type = type;
    }

    /**
     * Replaces the handlers of the methods that map exceptions, and returns everything that is wrong.
     *
     * @param checkNames has a worker look the Python classes up, and throws a BindingException if one is not there
     */
    static Set<String> apply(
            Class<?> type, List<Method> methods, Map<Method, Handler> handlers, Consumer<List<String>> checkNames) {
        ExceptionMappings all = new ExceptionMappings(type);
        for (Method method : methods) {
            Map<String, Constructor<?>> rules = all.rules(method);
            if (!rules.isEmpty()) {
                handlers.computeIfPresent(method, (unused, handler) -> {
                    Translating translating = new Translating(handler, rules);
                    return GeneratorCalls.Form.of(method.getReturnType()) != null
                            ? handler.translatingItems(translating::translate)
                            : translating;
                });
            }
        }
        for (Raises raises : all.declared) {
            if (!all.applied.contains(raises)) {
                all.problems.add("@Raises: No method can throw " + raises.java().getSimpleName()
                        + ". Add it to a method's throws clause.");
            }
        }
        try {
            if (!all.declared.isEmpty()) {
                checkNames.accept(
                        all.declared.stream().map(Raises::python).distinct().toList());
            }
        } catch (BindingException e) {
            all.problems.add("@Raises: " + e.getMessage());
        }
        return all.problems;
    }

    /**
     * Returns, for each Python class that is mapped, the constructor of the exception that this method throws in its
     * place.
     */
    private Map<String, Constructor<?>> rules(Method method) {
        Map<String, Constructor<?>> rules = new HashMap<>();
        for (Raises raises : add(method, method, rules)) {
            applied.add(raises);
            problems.add(method.getName() + ": "
                    + (givesOutcomes(method)
                            ? "@Raises does not apply to Outcomes, which hold each PythonException as it is."
                            : "@Raises gives the checked " + raises.java().getSimpleName()
                                    + (GeneratorCalls.Form.of(method.getReturnType()) != null
                                            ? ", which reading a Stream or an Iterator cannot throw."
                                            : ", which is not in its throws clause.")));
        }
        // If the bound interface extends two unrelated ones, the annotations on one do not apply to the methods of the
        // other.
        Class<?> home = method.getDeclaringClass();
        Variants.lineage(type)
                .filter(owner -> home.isAssignableFrom(owner) || owner.isAssignableFrom(home))
                .forEach(owner -> add(owner, method, rules));
        return rules;
    }

    /** Adds the annotations of one method or interface behind the rules so far. Returns those that cannot apply. */
    private List<Raises> add(AnnotatedElement place, Method method, Map<String, Constructor<?>> rules) {
        List<Raises> misfits = new ArrayList<>();
        Set<String> names = new HashSet<>();
        for (Raises raises : place.getAnnotationsByType(Raises.class)) {
            declared.add(raises);
            if (!names.add(raises.python())) {
                problems.add("@Raises: " + raises.python() + " is mapped twice in one place.");
            }
            Constructor<?> constructor = constructor(raises.java());
            if (!canThrow(method, raises.java())) {
                misfits.add(raises);
            } else {
                applied.add(raises);
                if (constructor != null) {
                    rules.putIfAbsent(raises.python(), constructor);
                }
            }
        }
        return misfits;
    }

    /**
     * Tells whether a method can deliver an exception. A checked one must be in its throws clause, or the proxy would
     * wrap it. A future or a publisher can hold any exception.
     */
    private static boolean canThrow(Method method, Class<?> exception) {
        GeneratorCalls.Form generator = GeneratorCalls.Form.of(method.getReturnType());
        if (generator != null) {
            return generator == GeneratorCalls.Form.PUBLISHER || RuntimeException.class.isAssignableFrom(exception);
        }
        return !givesOutcomes(method)
                && (RuntimeException.class.isAssignableFrom(exception)
                        || CompletionStage.class.isAssignableFrom(method.getReturnType())
                        || Arrays.stream(method.getExceptionTypes())
                                .anyMatch(each -> each.isAssignableFrom(exception)));
    }

    private static boolean givesOutcomes(Method method) {
        return method.getGenericReturnType().getTypeName().contains(Outcome.class.getName() + "<");
    }

    private @Nullable Constructor<?> constructor(Class<?> exception) {
        boolean exists = false;
        for (List<Class<?>> parameters : CONSTRUCTORS) {
            for (Constructor<?> constructor : exception.getDeclaredConstructors()) {
                if (List.of(constructor.getParameterTypes()).equals(parameters)
                        && !Modifier.isAbstract(exception.getModifiers())) {
                    // A class in another module may hide this constructor, and still offer a later one.
                    if (constructor.trySetAccessible()) {
                        return constructor;
                    }
                    exists = true;
                }
            }
        }
        if (exists) {
            problems.add("@Raises: " + Bean.unreachable(exception).getMessage());
            return null;
        }
        problems.add("@Raises: pyferry cannot make a " + exception.getSimpleName() + ". It must be a static, concrete"
                + " class with a constructor of (PythonException), (String, Throwable) or (String).");
        return null;
    }

    private record Translating(Handler handler, Map<String, Constructor<?>> rules) implements Handler {
        @Override
        public @Nullable Object invoke(Object proxy, @Nullable Object[] arguments) throws Throwable {
            try {
                Object result = handler.invoke(proxy, arguments);
                return result instanceof CompletableFuture<?> future ? translate(future) : result;
            } catch (PythonException e) {
                throw translate(e);
            }
        }

        /**
         * Returns a future that fails with the mapped exception. It is not a dependent stage of the call, because that
         * would not pass a cancel on, and Python would go on working for nobody.
         */
        @SuppressWarnings("FutureReturnValueIgnored") // Neither action throws.
        private CompletableFuture<@Nullable Object> translate(CompletableFuture<?> call) {
            CompletableFuture<@Nullable Object> result = new CompletableFuture<>();
            call.whenComplete((value, failure) -> {
                Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
                if (failure == null) {
                    result.complete(value);
                } else {
                    result.completeExceptionally(cause instanceof PythonException raised ? translate(raised) : failure);
                }
            });
            result.whenComplete((value, failure) -> call.cancel(true));
            return result;
        }

        private Throwable translate(PythonException raised) {
            return Stream.concat(Stream.of(raised.pythonType()), raised.baseClasses().stream())
                    .map(rules::get)
                    .filter(Objects::nonNull)
                    .findFirst()
                    .map(constructor -> make(constructor, raised))
                    .orElse(raised);
        }

        /**
         * Makes the caller's exception. If its constructor fails, the PythonException is returned instead, since that
         * is what the caller most needs to see.
         */
        private static Throwable make(Constructor<?> constructor, PythonException raised) {
            Object[] arguments = Arrays.stream(constructor.getParameterTypes())
                    .map(parameter -> parameter == String.class ? raised.pythonMessage() : raised)
                    .toArray();
            Throwable made;
            try {
                made = (Throwable) constructor.newInstance(arguments);
            } catch (ReflectiveOperationException | LinkageError e) {
                raised.addSuppressed(e);
                return raised;
            }
            try {
                return made.initCause(raised);
            } catch (IllegalStateException causeIsSet) {
                return made;
            }
        }
    }
}
