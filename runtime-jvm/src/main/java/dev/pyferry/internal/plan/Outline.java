package dev.pyferry.internal.plan;

import dev.pyferry.internal.columns.Ddl;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.protocol.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a function's hints accept, which is more than the one type that each stands for. An Enum is a string in a file,
 * for example, but Java may take it as an enum or a number too. Such a part is {@code json} here, and fits any type.
 */
public record Outline(Json json) {
    /** Null if the hint says nothing. A worker that sends no outline accepts just the type that it names. */
    public @Nullable Type accepts(Signature.Parameter parameter) {
        return json.has("parameters") ? type(json.object("parameters"), parameter.name()) : parameter.type();
    }

    /** The sentence that names a hint which no value can fit, or null. The result's is under "return". */
    public @Nullable String problem(String parameter) {
        Json problems = json.object("problems");
        return problems.has(parameter) ? problems.text(parameter) : null;
    }

    /** The return hint as it was written, or empty. */
    String returnHint() {
        return json.text("returnHint", "");
    }

    /** The parameters from whose hints the function's view and shape were inferred. */
    List<String> columns() {
        return json.list("columns", String.class);
    }

    /** Whether the parameter has a hint, and that is no column or table. */
    boolean takesValue(String parameter) {
        return json.list("values", String.class).contains(parameter);
    }

    @Nullable
    Type returns(String field, @Nullable Type otherwise) {
        return json.has("parameters") ? type(json, field) : otherwise;
    }

    private static @Nullable Type type(Json json, String field) {
        return json.has(field) ? Ddl.parse(json.text(field)) : null;
    }
}
