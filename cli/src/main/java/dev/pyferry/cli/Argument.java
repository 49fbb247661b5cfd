package dev.pyferry.cli;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An expression of the command line, as {@link ArgumentParser} reads it. */
sealed interface Argument {
    /** A column of the input, by its exact name. */
    record Column(String name) implements Argument {}

    record Constant(@Nullable Object value) implements Argument {}

    record Keyword(String name, Argument value) implements Argument {}

    record Struct(List<Argument> fields, boolean isTable) implements Argument {}

    record Call(String function, List<Argument> arguments) implements Argument {}
}
