package dev.pyferry.internal.binding;

import dev.pyferry.BindingException;
import dev.pyferry.View;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.plan.Options;
import dev.pyferry.internal.plan.Signature;
import dev.pyferry.internal.plan.UdfSpec;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a hint such as {@code np.ndarray} or {@code pd.DataFrame} stands for in a single call. There are two
 * readings. As <em>whole values</em>, each array or list of the call is such a column or table. As a <em>batch</em>,
 * the call is one row of them, and other calls may be the other rows.
 *
 * <p>An array or list is one value, so it asks for the first reading unless the function is marked as batched. A scalar
 * or a record cannot be a column, so against such a hint it asks for the second. Only types decide, never values.
 */
final class Reading {
    private static final String MARK = "If the function takes a batch of calls, with a row for each, mark it with"
            + " @Batched in Java or batched=True in Python.";

    private Reading() {}

    /** Returns the spec unchanged, unless the call passes whole values. Then it gets the options for those. */
    static UdfSpec of(UdfSpec spec, List<Type> arguments) {
        Signature signature = spec.function().signature();
        if (spec.isBatched() || signature.iterates() || !asksForWholeValues(spec, arguments)) {
            return spec;
        }
        Options options = spec.options().withInput(Options.Input.WHOLE_VALUES);
        // A function of plain values is here only for the table that it returns, which takes that table's view.
        View view = spec.view() == View.VALUES ? signature.columns().returns() : spec.view();
        return spec.withOptions(options.withView(Objects.requireNonNull(view)));
    }

    private static boolean asksForWholeValues(UdfSpec spec, List<Type> arguments) {
        Signature signature = spec.function().signature();
        Type result = spec.returns() != null ? spec.returns() : signature.returnType(arguments, false);
        if (spec.view() == null) {
            return false;
        } else if (spec.view() == View.VALUES) {
            return spec.options().view() == null && signature.columns().returnsTable();
        }
        int list = -1;
        int row = -1;
        boolean anyColumn = false;
        int positional = Collections.frequency(spec.signature().keywords(arguments), "");
        for (int i = arguments.size() - 1; i >= 0; i--) {
            boolean column = i < positional && takesColumn(spec, i, positional);
            anyColumn |= column;
            if (column && signature.view() == View.NUMPY && arguments.get(i).kind() == Kind.BINARY) {
                // The function more likely expects an array of the bytes than a batch with one bytes object in it.
                throw new BindingException(spec.function().label() + " is given bytes as argument " + (i + 1)
                        + ", which is hinted as a numpy array. Hint bytes, and call np.frombuffer on them. " + MARK);
            }
            if (isList(arguments.get(i))) {
                list = i;
            } else if (column && (arguments.get(i).kind() != Kind.NULL || isPacked(signature, positional))) {
                row = i;
            }
        }
        if (list >= 0 && row >= 0) {
            throw new BindingException(spec.function().label() + " is given an array or list as argument " + (list + 1)
                    + ", which is one whole value, but its hint for argument " + (row + 1)
                    + " is a column or table, of which Java passes only one row. " + MARK
                    + " Otherwise hint that parameter as one value.");
        }
        return list >= 0 || (!anyColumn && signature.columns().returns() != null && result != null && isList(result));
    }

    private static boolean takesColumn(UdfSpec spec, int position, int arguments) {
        Signature signature = spec.function().signature();
        List<Long> hinted = signature.columns().parameters();
        if (hinted.isEmpty()) {
            // A view that only the return hint names says nothing of the parameters.
            return spec.options().view() != null || signature.columns().returns() == null;
        }
        return isPacked(signature, arguments)
                || hinted.contains(
                        (long) Math.min(position, signature.positional().size()));
    }

    /** Whether the arguments are the columns of the function's one table. */
    private static boolean isPacked(Signature signature, int arguments) {
        return signature.frame() && arguments > signature.positional().size();
    }

    /** The type of a whole result, from the type that the caller declares or else from the function's own. */
    static @Nullable Type result(Signature signature, @Nullable Type declared, List<Type> arguments) {
        Type type = declared != null ? declared : signature.returnType(arguments, false);
        if (type == null && signature.columns().returns() != null) {
            Type item = signature.returnType(arguments, true);
            return item == null ? null : Type.list(item);
        }
        return type != null && isRowOfResult(signature, type) ? Type.list(type) : type;
    }

    /** Why a method cannot have this result under whole values, or null if it can. */
    static @Nullable String refusesResult(UdfSpec spec, Type result, JavaType expected) {
        return result.kind() != Kind.NULL && isRowOfResult(spec.function().signature(), result)
                ? "returns a column or table, which is one whole value, but Java expects " + expected
                        + " and not an array or list. " + MARK
                : null;
    }

    /**
     * Whether the type can only be that of one row of the column or table that the function is hinted to return. A
     * column may also stand for one record or map, as the result of {@code frame.mean()} does.
     */
    private static boolean isRowOfResult(Signature signature, Type type) {
        boolean named = type.kind() == Kind.STRUCT || type.kind() == Kind.MAP;
        return !isList(type)
                && signature.columns().returns() != null
                && (signature.columns().returnsTable() || !named);
    }

    private static boolean isList(Type type) {
        return type.kind() == Kind.LIST || type.kind() == Kind.FIXED_LIST;
    }
}
