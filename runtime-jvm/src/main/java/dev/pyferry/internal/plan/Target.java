package dev.pyferry.internal.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a load is for: a module, or a class in it.
 *
 * @param className null for the module itself
 * @param arguments those that each worker builds one object from; null if objects are created one by one
 * @param exceptions classes that the worker must be able to find from the module
 */
public record Target(
        Origin origin, @Nullable String className, @Nullable List<Value> arguments, List<String> exceptions) {
    /** Where code comes from. */
    public sealed interface Origin {
        record Module(String name) implements Origin {}

        record File(String path) implements Origin {}

        record Text(String name, String code) implements Origin {}
    }

    public static Target module(Origin origin) {
        return new Target(origin, null, null, List.of());
    }

    public boolean isObject() {
        return arguments != null;
    }
}
