package dev.pyferry.conformance;

import dev.pyferry.internal.protocol.Json;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Matches replies and errors against the patterns in a case. An object may have more fields than its pattern, and "*"
 * stands for any text. A list that ends in "..." may have more items than its pattern, in any order.
 */
final class Patterns {
    private Patterns() {}

    static boolean matches(@Nullable Object pattern, @Nullable Object actual) {
        if (pattern instanceof Json wanted && actual instanceof Json given) {
            return wanted.fields().entrySet().stream()
                    .allMatch(field -> matches(field.getValue(), given.fields().get(field.getKey())));
        } else if (pattern instanceof List<?> wanted && actual instanceof List<?> given) {
            return matchesItems(wanted, given);
        }
        return Objects.equals(pattern, "*") ? actual instanceof String : Objects.equals(pattern, actual);
    }

    private static boolean matchesItems(List<?> wanted, List<?> given) {
        if (!wanted.isEmpty() && "...".equals(wanted.get(wanted.size() - 1))) {
            return wanted.subList(0, wanted.size() - 1).stream()
                    .allMatch(pattern -> given.stream().anyMatch(item -> matches(pattern, item)));
        }
        return wanted.size() == given.size()
                && IntStream.range(0, given.size()).allMatch(i -> matches(wanted.get(i), given.get(i)));
    }
}
