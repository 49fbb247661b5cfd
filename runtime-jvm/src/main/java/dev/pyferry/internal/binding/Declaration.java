package dev.pyferry.internal.binding;

import dev.pyferry.Batched;
import dev.pyferry.BindingException;
import dev.pyferry.Bulk;
import dev.pyferry.Outcome;
import dev.pyferry.Pure;
import dev.pyferry.Raises;
import dev.pyferry.Timeout;
import dev.pyferry.View;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.plan.Options;
import dev.pyferry.internal.plan.PythonFunction;
import dev.pyferry.internal.plan.Signature;
import dev.pyferry.internal.plan.UdfSpec;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Describes the types and settings that one interface method declares. For a bulk method the types are those of one
 * row, and for a generator the result's type is that of one item.
 */
final class Declaration {
    final Method method;
    final boolean async;
    final boolean bulk;
    /** Whether a bulk method returns a value or an error for each row. */
    final boolean outcomes;

    /** How the items of a generator are read, or null if the method returns one value. */
    final GeneratorCalls.@Nullable Form generator;

    final List<Mapping> arguments = new ArrayList<>();
    final List<Callback> callbacks = new ArrayList<>();
    final Mapping result;
    /** The List or array class that a bulk method returns. */
    final Class<?> resultContainer;

    private final List<JavaType> argumentTypes = new ArrayList<>();
    private final JavaType resultType;

    Declaration(Method method, Map<java.lang.reflect.Type, JavaType> variables) {
        this.method = method;
        bulk = method.isAnnotationPresent(Bulk.class);
        if (bulk && method.getParameterCount() == 0) {
            throw new BindingException("A bulk method needs at least one list or array of rows.");
        }
        for (Parameter parameter : method.getParameters()) {
            JavaType declared = JavaType.of(parameter.getParameterizedType(), variables);
            if (bulk && Callback.of(0, Objects.requireNonNullElse(declared.item(), declared)) != null) {
                throw new BindingException("A bulk method cannot take a callback, since its rows run on many workers.");
            }
            JavaType type = row(declared);
            Callback callback = Callback.of(arguments.size(), type);
            Mapping mapping = callback == null ? Mappings.of(type) : Callback.PRESENCE;
            if (callback != null) {
                callbacks.add(callback);
            }
            argumentTypes.add(type);
            arguments.add(mapping.as(mapping.type().named(Mappings.snakeCase(parameter.getName()))));
        }
        JavaType returned = JavaType.of(method.getGenericReturnType(), variables);
        async = returned.raw() == CompletableFuture.class || returned.raw() == CompletionStage.class;
        returned = async ? returned.argument(0) : returned;
        resultContainer = returned.raw();
        generator = GeneratorCalls.Form.of(resultContainer);
        if (generator != null) {
            GeneratorCalls.check(method, async);
            returned = returned.argument(0);
        }
        if (bulk
                && !resultContainer.isArray()
                && returned.item() != null
                && !resultContainer.isAssignableFrom(ArrayList.class)) {
            throw new BindingException(
                    "A bulk method returns a List or an array, with a result for each row, not " + returned + ".");
        }
        returned = row(returned);
        outcomes = bulk && resultContainer == List.class && returned.raw() == Outcome.class;
        resultType = outcomes ? returned.argument(0) : returned;
        result = Mappings.ofResult(resultType);
    }

    private JavaType row(JavaType type) {
        JavaType row = bulk ? type.item() : type;
        if (row == null) {
            throw new BindingException("A bulk method takes and returns lists or arrays, not " + type + ".");
        }
        return row;
    }

    /** The names to try in Python, in order. */
    static List<String> names(Method method) {
        Bulk bulk = method.getAnnotation(Bulk.class);
        String name = bulk != null && !bulk.value().isEmpty() ? bulk.value() : method.getName();
        return List.of(name, Mappings.snakeCase(name));
    }

    /**
     * Tells whether it pays, and is safe, to make the results on another thread. It pays for objects, which take time
     * to make, and it is safe if making them runs no code of the user's.
     */
    boolean makesResultsAnywhere() {
        return !outcomes && !resultType.raw().isPrimitive() && resultType.isOfJdk();
    }

    boolean setsBatchRows() {
        return bulk && method.getAnnotation(Bulk.class).batchRows() > 0;
    }

    List<Type> types() {
        return arguments.stream().map(Mapping::type).toList();
    }

    /** Returns the names of the annotations of pyferry that the method has. */
    static List<String> settings(Method method) {
        return Stream.of(Bulk.class, Batched.class, Pure.class, Timeout.class, Raises.class)
                .filter(annotation -> method.getAnnotationsByType(annotation).length > 0)
                .map(annotation -> "@" + annotation.getSimpleName())
                .toList();
    }

    /** Returns the function with the types and settings that this method calls it with. */
    UdfSpec spec(PythonFunction function, Options pool) {
        UdfSpec spec = new UdfSpec(function, result.type(), options(pool));
        return bulk ? spec : Reading.of(spec, types());
    }

    private Options options(Options pool) {
        Timeout timeout = method.getAnnotation(Timeout.class);
        if (timeout != null && timeout.millis() < 1) {
            throw new BindingException("Its @Timeout must be at least 1 ms.");
        }
        Options options = timeout == null ? pool : pool.withTimeout(Duration.ofMillis(timeout.millis()));
        options = method.isAnnotationPresent(Pure.class) ? options.asPure() : options;
        boolean batched = method.isAnnotationPresent(Batched.class);
        if (!bulk) {
            return batched ? options.withInput(Options.Input.BATCHED_CALLS) : options;
        } else if (batched) {
            throw new BindingException("@Batched is for single calls. A @Bulk method passes a batch as it is.");
        }
        int batchRows = method.getAnnotation(Bulk.class).batchRows();
        if (batchRows < 0) {
            throw new BindingException("Its batchRows must be at least 1, but is " + batchRows + ".");
        }
        return (batchRows == 0 ? options : options.withBatchRows(batchRows)).withInput(Options.Input.BULK);
    }

    List<String> mismatches(UdfSpec spec) {
        PythonFunction function = spec.function();
        Signature signature = function.signature();
        List<String> found = new ArrayList<>();
        List<String> keywords = signature.keywords(types());
        List<String> named = keywords.stream().filter(word -> !word.isEmpty()).toList();
        String refusal = signature.refuses(arguments.size() - named.size(), named, spec.takesWholeValues());
        if (refusal != null) {
            found.add(function.label() + " " + refusal + ".");
        }
        for (int position = 0; position < signature.parameters().size(); position++) {
            Signature.Parameter parameter = signature.parameters().get(position);
            int i = parameter.positional() ? position : keywords.indexOf(parameter.name());
            if (i < 0 || i >= arguments.size()) {
                continue;
            }
            Type hint = signature.outline().accepts(parameter);
            String problem = signature.outline().problem(parameter.name());
            boolean isCallback = callbacks.stream().anyMatch(callback -> callback.column() == i);
            if (problem != null) {
                found.add(function.label() + " " + problem);
            } else if (hint != null
                    && (isCallback || !Hints.takes(hint, arguments.get(i).type()))) {
                found.add(function.label() + " takes " + hint + " for \"" + parameter.name() + "\", but Java passes "
                        + argumentTypes.get(i) + ".");
            }
        }
        if (!callbacks.isEmpty() && spec.view() != null && spec.view() != View.VALUES && !spec.takesWholeValues()) {
            found.add(function.label() + " takes a batch of calls, but a callback belongs to one call.");
        }
        String wrongResult = generator == null ? null : GeneratorCalls.refusal(spec);
        wrongResult = wrongResult == null ? resultMismatch(spec) : wrongResult;
        if (wrongResult != null) {
            found.add(function.label() + " " + wrongResult);
        }
        return found;
    }

    private @Nullable String resultMismatch(UdfSpec spec) {
        Signature signature = spec.function().signature().outlined();
        String problem = signature.outline().problem("return");
        if (problem != null && !signature.declared() && result.type().kind() != Kind.NULL) {
            return problem;
        }
        boolean many = generator != null || (signature.view() != null && signature.view() != View.VALUES);
        Type returns = signature.returnType(List.of(), many);
        if (spec.takesWholeValues()) {
            String refusal = Reading.refusesResult(spec, result.type(), resultType);
            if (refusal != null) {
                return refusal;
            }
            // The type that is declared for a column or table may be that of each of its rows.
            if (returns != null
                    && signature.columns().returns() != null
                    && Hints.gives(Type.list(returns), result.type())) {
                return null;
            }
            returns = generator != null ? returns : Reading.result(signature, null, List.of());
        }
        return returns == null || Hints.gives(returns, result.type())
                ? null
                : (generator != null ? "yields " : "returns ") + returns + ", but Java expects " + resultType + ".";
    }
}
