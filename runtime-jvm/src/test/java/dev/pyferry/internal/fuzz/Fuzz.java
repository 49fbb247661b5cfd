package dev.pyferry.internal.fuzz;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What .ci/fuzz runs. Jazzer finds its two methods by name, so the build does not depend on Jazzer. */
public final class Fuzz {
    private static Target target;

    private Fuzz() {}

    /** Writes the seeds of a target into a directory. */
    public static void main(String[] arguments) throws IOException {
        int number = 0;
        for (byte[] seed : Target.named(arguments[0]).seeds()) {
            Files.write(Path.of(arguments[1], "seed-" + number++), seed);
        }
    }

    public static void fuzzerInitialize(String[] arguments) throws IOException {
        target = Target.named(arguments[0]);
        // Jazzer instruments a class as it loads, which must not count as the time of an input.
        target.seeds().forEach(target::check);
    }

    public static void fuzzerTestOneInput(byte[] input) {
        target.check(input);
    }
}
