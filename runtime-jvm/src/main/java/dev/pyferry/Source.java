package dev.pyferry;

import dev.pyferry.internal.plan.Target;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;

/** Where Python code comes from. */
public final class Source {
    final Target.Origin origin;
    private final String label;

    private Source(Target.Origin origin, String label) {
        this.origin = origin;
        this.label = label;
    }

    /** Names a module on the pool's path, or one that is installed in the interpreter. */
    public static Source module(String name) {
        return new Source(new Target.Origin.Module(name), name);
    }

    /** Names a file. Its code can import the modules that lie beside it. */
    public static Source file(Path file) {
        return new Source(new Target.Origin.File(file.toAbsolutePath().toString()), stem(file.toString()));
    }

    /** Makes a module from its source code. */
    public static Source text(String code) {
        return text(code, "text");
    }

    /** Reads a UTF-8 file from the class path at once. The file is found as by {@link Class#getResource}. */
    public static Source resource(Class<?> anchor, String name) {
        try (InputStream in = anchor.getResourceAsStream(name)) {
            if (in == null) {
                throw new BindingException("There is no resource \"" + name + "\" for " + anchor.getName()
                        + ". A name without a leading slash is looked for in that class's package."
                        + (anchor.getModule().isNamed()
                                ? " The " + anchor.getModule() + " must open its package."
                                : ""));
            }
            return text(new String(in.readAllBytes(), StandardCharsets.UTF_8), stem(name));
        } catch (IOException e) {
            throw new BindingException("Cannot read the resource \"" + name + "\": " + e, e);
        }
    }

    private static Source text(String code, String label) {
        return new Source(new Target.Origin.Text(label, code), label);
    }

    /** Takes a name that ends in .py for a file, and any other for a module. */
    static Source named(String name) {
        return name.endsWith(".py") ? file(Path.of(name)) : module(name);
    }

    private static String stem(String path) {
        return path.substring(path.lastIndexOf('/') + 1).replaceFirst("\\.py$", "");
    }

    Target target() {
        return Target.module(origin);
    }

    /** Returns the name that messages and statistics give this source. */
    @Override
    public String toString() {
        return label;
    }
}
