package dev.pyferry.internal.plan;

import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.protocol.Json;
import java.util.List;

/**
 * What a plan's shape needs to know besides its functions.
 *
 * @param keys how many of the columns are the keys of groups
 * @param sides how many columns each grouped input has; empty if there are no groups
 * @param window the fields that {@link WindowBounds} gives a plan
 * @param generator whether a table function is called once, and its items come bare and as soon as they exist
 */
public record Details(int keys, List<Long> sides, Json window, List<Callback> callbacks, boolean generator) {
    public static final Details NONE = new Details(0, List.of(), Json.EMPTY, List.of(), false);

    /** A column that stands for a Java callback. */
    public record Callback(int column, List<Type> parameters, Type result) {
        Json toJson() {
            return Json.EMPTY
                    .with("column", column)
                    .with("parameters", parameters.stream().map(Type::toJson).toList())
                    .with("result", result.toJson());
        }
    }

    public static Details ofGroups(int keys, List<Long> sides, Json window) {
        return new Details(keys, sides, window, List.of(), false);
    }

    Json toJson() {
        return window.with("keys", sides.isEmpty() ? null : keys)
                .with("sides", sides.isEmpty() ? null : sides)
                .with(
                        "callbacks",
                        callbacks.isEmpty()
                                ? null
                                : callbacks.stream().map(Callback::toJson).toList());
    }
}
