package dev.pyferry.internal.plan;

import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.protocol.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a plan's shape needs to know besides its functions.
 *
 * @param keys how many of the columns are the keys of groups
 * @param sides how many columns each grouped input has; empty if there are no groups
 * @param generator whether a table function is called once, and its items come bare and as soon as they exist
 */
public record Details(int keys, List<Long> sides, Bounds bounds, List<Callback> callbacks, boolean generator) {
    public static final Details NONE = new Details(0, List.of(), Bounds.NONE, List.of(), false);

    /** A window's rows, counted from each row. Null is the end of the group. */
    public record Bounds(@Nullable Long from, @Nullable Long to) {
        public static final Bounds NONE = new Bounds(null, null);
    }

    /** A column that stands for a Java callback. */
    public record Callback(int column, List<Type> parameters, Type result) {
        Json toJson() {
            return Json.EMPTY
                    .with("column", column)
                    .with("parameters", parameters.stream().map(Type::toJson).toList())
                    .with("result", result.toJson());
        }
    }

    public static Details ofGroups(int keys, List<Long> sides, Bounds bounds) {
        return new Details(keys, sides, bounds, List.of(), false);
    }

    Json toJson() {
        return Json.EMPTY
                .with("keys", sides.isEmpty() ? null : keys)
                .with("sides", sides.isEmpty() ? null : sides)
                .with("from", bounds.from)
                .with("to", bounds.to)
                .with(
                        "callbacks",
                        callbacks.isEmpty()
                                ? null
                                : callbacks.stream().map(Callback::toJson).toList());
    }
}
