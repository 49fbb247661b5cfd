package dev.pyferry;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Describes a virtual environment for a pool to build. The pool uses uv if that is installed, and otherwise venv and
 * pip. An environment is built once and then cached, and JVMs that ask for it at the same time take turns. A pool that
 * is given no {@code Environment} never downloads anything.
 */
public final class Environment {
    final List<String> arguments;

    private Environment(List<String> arguments) {
        this.arguments = arguments;
    }

    /** Lists packages as pip spells them, such as {@code "scikit-learn==1.7.*"}. */
    public static Environment packages(String first, String... more) {
        return new Environment(Stream.concat(Stream.of(first), Arrays.stream(more))
                .map(name -> "--package=" + name)
                .toList());
    }

    /** Takes the packages from a requirements file. */
    public static Environment requirements(Path file) {
        return new Environment(List.of("--requirements=" + file.toAbsolutePath()));
    }

    /** Takes the packages that a script lists in its inline metadata (PEP 723). */
    public static Environment script(Path file) {
        return new Environment(List.of("--script=" + file.toAbsolutePath()));
    }
}
