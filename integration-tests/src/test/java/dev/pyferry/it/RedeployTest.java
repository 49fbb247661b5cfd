package dev.pyferry.it;

import static dev.pyferry.it.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.PythonPool;
import dev.pyferry.Source;
import java.io.File;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** With the setting that the manual gives, a container's long-lived thread keeps no application that it has served. */
class RedeployTest {
    private static final String NETTY_JFR = "io.netty.jfr.enabled";

    /** Loaded afresh, with all of pyferry and its dependencies, for each deployment. */
    public static final class Application implements Supplier<Object> {
        @Override
        public Object get() {
            try (PythonPool pool = Support.pool(1).build()) {
                return pool.udf(Source.text("def size(text: str) -> int: return len(text)"), "size")
                        .call("x".repeat(200_000));
            }
        }
    }

    @Test
    void aClosedPoolLetsGoOfItsClassLoader() throws Exception {
        System.setProperty(NETTY_JFR, "false");
        try {
            // One loader may stay, however many are deployed. The fault is that every one does.
            List<Reference<ClassLoader>> loaders = List.of(deploy(), deploy(), deploy());
            eventually("a class loader is freed", () -> {
                System.gc();
                return loaders.stream().anyMatch(loader -> loader.refersTo(null));
            });
        } finally {
            System.clearProperty(NETTY_JFR);
        }
    }

    private static Reference<ClassLoader> deploy() throws Exception {
        List<URL> jars = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            jars.add(Path.of(entry).toUri().toURL());
        }
        try (URLClassLoader loader =
                new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Object application = loader.loadClass(Application.class.getName())
                    .getConstructor()
                    .newInstance();
            assertThat(((Supplier<?>) application).get()).isEqualTo(200_000L);
            return new WeakReference<>(loader);
        }
    }
}
