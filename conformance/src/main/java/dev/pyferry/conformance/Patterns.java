package dev.pyferry.conformance;

import dev.pyferry.internal.protocol.Json;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The patterns for replies and errors. An object may have more fields than its pattern, and "*" is any text. */
final class Patterns {
    private Patterns() {}

    static boolean matches(@Nullable Object pattern, @Nullable Object actual) {
        if (pattern instanceof Json wanted && actual instanceof Json given) {
            return wanted.fields().entrySet().stream()
                    .allMatch(field -> matches(field.getValue(), given.fields().get(field.getKey())));
        } else if (pattern instanceof List<?> wanted && actual instanceof List<?> given) {
            return wanted.size() == given.size()
                    && IntStream.range(0, given.size()).allMatch(i -> matches(wanted.get(i), given.get(i)));
        }
        return Objects.equals(pattern, "*") ? actual instanceof String : Objects.equals(pattern, actual);
    }
}
