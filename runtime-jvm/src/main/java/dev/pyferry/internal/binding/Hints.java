package dev.pyferry.internal.binding;

import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Type;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Compares a Java type with a Python hint. A hint such as {@code int} has no width and says little about nulls, so only
 * the family of a type counts, such as integer or text.
 */
final class Hints {
    private Hints() {}

    static boolean takes(Type hint, Type argument) {
        return flows(argument, hint, true);
    }

    static boolean gives(Type hint, Type result) {
        return result.kind() == Kind.NULL || flows(hint, result, false);
    }

    /**
     * Tells whether values of one type can go to the other. The fields that a parameter's hint names must be in the
     * Java type, and the fields that a result's hint names must have a place there.
     */
    private static boolean flows(Type from, Type to, boolean hintReceives) {
        String source = family(from);
        String target = family(to);
        if (source.equals("null")) {
            return to.nullable();
        } else if (source.equals(Type.JSON) || target.equals(Type.JSON)) {
            return true;
        }
        Type hint = hintReceives ? to : from;
        Type java = hintReceives ? from : to;
        if (java.isFreeForm()) {
            return hint.kind() == Kind.STRUCT || hint.kind() == Kind.MAP;
        } else if (isTuple(hint) && (java.kind() == Kind.STRUCT || java.kind() == Kind.LIST)) {
            int size = hint.children().size();
            List<Type> parts = java.kind() == Kind.LIST ? Collections.nCopies(size, java.item()) : java.children();
            return parts.size() == size
                    && IntStream.range(0, size)
                            .allMatch(i -> agree(hint.children().get(i), parts.get(i), hintReceives));
        } else if (source.equals("struct") && target.equals("struct")) {
            return hint.children().stream()
                    .allMatch(field -> counterpart(field, java)
                            .filter(other -> agree(field, other, hintReceives))
                            .isPresent());
        } else if (source.equals(target)) {
            return source.equals("map")
                    ? flows(from.item().item(), to.item().item(), hintReceives)
                            && flows(
                                    from.item().children().get(1),
                                    to.item().children().get(1),
                                    hintReceives)
                    : !source.equals("list") || flows(from.item(), to.item(), hintReceives);
        }
        return switch (source + " to " + target) {
            case "integer to float", "integer to decimal", "struct to map", "map to struct" -> true;
            case "float to decimal", "decimal to float" -> !hintReceives;
            default -> false;
        };
    }

    private static boolean agree(Type hint, Type java, boolean hintReceives) {
        return hintReceives ? flows(java, hint, true) : flows(hint, java, false);
    }

    /** A worker describes {@code tuple[int, str]} as a struct of _1 and _2. */
    private static boolean isTuple(Type hint) {
        return hint.kind() == Kind.STRUCT
                && !hint.children().isEmpty()
                && hint.item().name().equals("_1");
    }

    private static Optional<Type> counterpart(Type field, Type java) {
        return java.children().stream()
                .filter(other ->
                        other.name().equals(field.name()) || other.alias().equals(field.name()))
                .findFirst();
    }

    private static String family(Type type) {
        return switch (type.kind()) {
            case NULL -> "null";
            case FLOAT, DOUBLE -> "float";
            case DECIMAL, DECIMAL256 -> "decimal";
            case LIST, FIXED_LIST -> "list";
            case MAP -> "map";
            case STRUCT -> "struct";
            case STRING ->
                switch (type.detail()) {
                    case "decimal", "integer", Type.JSON -> type.detail();
                    case "zoned" -> Kind.TIMESTAMP.name();
                    default -> "string";
                };
            default -> type.kind().isInteger() ? "integer" : type.kind().name();
        };
    }
}
