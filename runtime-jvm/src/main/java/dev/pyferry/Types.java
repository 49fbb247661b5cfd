package dev.pyferry;

import dev.pyferry.internal.columns.Ddl;
import dev.pyferry.internal.vectors.ArrowTypes;
import org.apache.arrow.vector.types.pojo.Field;

/** The types that {@link Udf#returns(String)} takes, for code that needs them in Arrow's terms. */
public final class Types {
    private Types() {}

    /**
     * Parses DDL such as {@code array<float>}. A list such as {@code tier string, bonus double} is a struct.
     *
     * @throws BindingException with the place of the mistake
     */
    public static Field parse(String ddl) {
        return ArrowTypes.toField(Ddl.parse(ddl));
    }
}
