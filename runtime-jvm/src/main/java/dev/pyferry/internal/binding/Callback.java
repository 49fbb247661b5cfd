package dev.pyferry.internal.binding;

import dev.pyferry.BindingException;
import dev.pyferry.ConversionException;
import dev.pyferry.internal.codec.Codec;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.memory.Payload;
import dev.pyferry.internal.plan.Details;
import dev.pyferry.internal.plan.Failures;
import dev.pyferry.internal.plan.Plan;
import dev.pyferry.internal.pool.Dialogue;
import dev.pyferry.internal.protocol.ProtocolException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A parameter whose type is a functional interface. Its column only says whether the argument is there, and Python gets a
 * callable in its place.
 */
record Callback(int column, Method method, List<Mapping> parameters, Mapping result) {
    private static final Mapping FLAG = Mappings.of(JavaType.of(Boolean.class, Map.of()));

    /** Writes a callback to its column, which holds only true, or null if the argument is null. */
    static final Mapping PRESENCE = new Mapping(FLAG.type(), (out, value) -> FLAG.write(out, true), FLAG.reader());

    /** Returns the callback that a parameter stands for, or null if the parameter is an ordinary value. */
    static @Nullable Callback of(int column, JavaType type) {
        Class<?> raw = type.raw();
        // Two kinds of interface are values even if they have one method: an Iterable, and a sealed interface, which is
        // the common type of its variants.
        if (!raw.isInterface() || raw.isSealed() || type.item() != null) {
            return null;
        }
        List<Method> methods = Arrays.stream(raw.getMethods())
                .filter(method -> Modifier.isAbstract(method.getModifiers()) && !Binder.isOfObject(method))
                .toList();
        if (methods.size() != 1 || Variants.hasVariants(raw)) {
            return null;
        }
        Method method = Bean.open(methods.get(0));
        Map<java.lang.reflect.Type, JavaType> variables = type.variables();
        try {
            List<Mapping> parameters = Arrays.stream(method.getGenericParameterTypes())
                    .map(each -> Mappings.ofResult(JavaType.of(each, variables)))
                    .toList();
            return new Callback(
                    column, method, parameters, Mappings.of(JavaType.of(method.getGenericReturnType(), variables)));
        } catch (BindingException e) {
            throw new BindingException("Python cannot call a " + type + ". " + e.getMessage(), e);
        }
    }

    /** Describes the callback for the plan that is sent to a worker. */
    Details.Callback describe() {
        return new Details.Callback(column, types(), result.type());
    }

    private List<Type> types() {
        return parameters.stream().map(Mapping::type).toList();
    }

    /** The callbacks among one call's arguments, or null if its method has none. */
    static @Nullable Dialogue dialogue(String function, List<Callback> callbacks, @Nullable Object[] arguments) {
        if (callbacks.isEmpty()) {
            return null;
        }
        return new Dialogue((column, body) -> {
            for (Callback callback : callbacks) {
                if (callback.column == column && arguments[column] != null) {
                    Object target = arguments[column];
                    byte[] bytes = new byte[body.remaining()];
                    body.get(bytes);
                    List<Column> columns = Codec.PACKED.decode(Bytes.of(bytes), callback.types(), 1);
                    return () -> callback.call("A callback of " + function, target, columns);
                }
            }
            throw new ProtocolException("column " + column + " of " + function + " is no callback");
        });
    }

    private ByteBuffer call(String label, Object target, List<Column> columns) throws Throwable {
        @Nullable Object[] values = new Object[columns.size()];
        try {
            for (int i = 0; i < values.length; i++) {
                values[i] = parameters.get(i).read(columns.get(i), 0);
            }
        } catch (Unfit e) {
            throw e.in(label, "was given", Failures.NO_ROW);
        }
        ColumnBuilder out = new ColumnBuilder(result.type(), 1);
        try {
            result.write(out, method.invoke(target, values));
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        } catch (Unfit e) {
            throw e.in(label, "returned", Failures.NO_ROW);
        }
        Payload payload = Codec.PACKED.encode(List.of(out.build().all()), 1);
        if (payload.size() > Plan.MAX_BODY_BYTES) {
            throw new ConversionException(label + " returned " + payload.size() + " bytes, but the limit is 1 GiB.");
        }
        return ByteBuffer.wrap(payload.onHeap().toArray());
    }
}
