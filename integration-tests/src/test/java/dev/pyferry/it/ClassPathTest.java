package dev.pyferry.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.pyferry.PoolBuilder;
import dev.pyferry.PythonPool;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.loader.launch.LaunchedClassLoader;
import org.springframework.boot.loader.net.protocol.Handlers;
import org.springframework.boot.loader.net.protocol.jar.JarUrl;

/** A package and its data files, from each kind of class path. */
class ClassPathTest {
    private static final String API = """
            from importlib import resources
            from pathlib import Path

            def read() -> str:
                from . import later
                beside = (Path(__file__).parent / "data" / "tea list.txt").read_text()
                return " ".join([beside, (resources.files("shop") / "data" / "tea list.txt").read_text(), later.WORD])

            def data() -> str: return str(Path(__file__).parent / "data" / "tea list.txt")
            """;

    @TempDir
    Path home;

    @TempDir
    Path work;

    private static Map<String, byte[]> files(String prefix, String tea) {
        Map<String, byte[]> files = new LinkedHashMap<>();
        files.put(prefix + "python/shop/__init__.py", new byte[0]);
        files.put(prefix + "python/shop/api.py", API.getBytes(UTF_8));
        files.put(prefix + "python/shop/later.py", "WORD = 'late'".getBytes(UTF_8));
        files.put(prefix + "python/shop/data/tea list.txt", tea.getBytes(UTF_8));
        return files;
    }

    /** As build tools write it, with an entry for each directory. Spring Boot needs a nested jar to be stored. */
    private static byte[] jar(Map<String, byte[]> files) throws IOException {
        Map<String, byte[]> entries = new LinkedHashMap<>();
        files.forEach((name, content) -> {
            for (int slash = name.indexOf('/'); slash > 0; slash = name.indexOf('/', slash + 1)) {
                entries.put(name.substring(0, slash + 1), new byte[0]);
            }
            entries.put(name, content);
        });
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JarOutputStream out = new JarOutputStream(bytes)) {
            for (Map.Entry<String, byte[]> each : entries.entrySet()) {
                ZipEntry entry = new ZipEntry(each.getKey());
                CRC32 sum = new CRC32();
                sum.update(each.getValue());
                entry.setMethod(ZipEntry.STORED);
                entry.setSize(each.getValue().length);
                entry.setCrc(sum.getValue());
                out.putNextEntry(entry);
                out.write(each.getValue());
            }
        }
        return bytes.toByteArray();
    }

    private URLClassLoader loader(String kind, Map<String, byte[]> files) throws IOException {
        Path place = home.resolve("my app");
        if (kind.equals("directory")) {
            for (Map.Entry<String, byte[]> each : files.entrySet()) {
                Path file = place.resolve(each.getKey());
                Files.createDirectories(file.getParent());
                Files.write(file, each.getValue());
            }
        } else {
            Files.write(place, jar(kind.endsWith(".jar") ? Map.of(kind, jar(files)) : files));
        }
        if (!kind.startsWith("BOOT-INF")) {
            return new URLClassLoader(new URL[] {place.toUri().toURL()}, null);
        }
        Handlers.register();
        return new LaunchedClassLoader(false, new URL[] {JarUrl.create(place.toFile(), kind)}, null);
    }

    private PoolBuilder builder() {
        return Support.pool(1).workDirectory(work);
    }

    @ParameterizedTest
    @CsvSource({
        "directory, python",
        "directory, python/shop",
        "jar, /python/",
        "jar, python/shop",
        "BOOT-INF/classes/, python",
        "BOOT-INF/lib/shop.jar, python/shop"
    })
    void aPackageFindsItsDataAndLeavesNothing(String kind, String name) throws IOException {
        assumeFalse(
                OS.WINDOWS.isCurrentOs() && kind.startsWith("BOOT-INF"),
                "a jar that Spring Boot has opened cannot be deleted afterwards");
        try (URLClassLoader loader = loader(kind, files(kind.endsWith("/") ? kind : "", "green"))) {
            try (PythonPool pool = builder().classPath(loader, name).build()) {
                assertThat(pool.udf("shop.api:read").call()).isEqualTo("green green late");
            }
            assertThat(work).isEmptyDirectory();
            assertThat(Thread.getAllStackTraces().keySet())
                    .noneMatch(thread -> thread.getName().equals("pyferry-files"));
            assertThat(loader.getResourceAsStream("python/shop/data/tea list.txt"))
                    .hasContent("green");
        }
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "files that are open cannot be replaced")
    void theFilesOutlastACleanerAndANewJar() throws IOException {
        try (URLClassLoader loader = loader("jar", files("", "green"));
                PythonPool pool = builder().classPath(loader, "python").build()) {
            Path data = Path.of(String.valueOf(pool.udf("shop.api:data").call()));
            Files.setLastModifiedTime(data, FileTime.fromMillis(0));
            Support.eventually("the file looks new", () -> data.toFile().lastModified() > 0);

            Path newer = Files.write(home.resolve("newer"), jar(files("", "black")));
            Files.move(newer, home.resolve("my app"), StandardCopyOption.ATOMIC_MOVE);
            Path root = work.resolve(work.relativize(data).getName(0));
            Path removed = Files.move(root, home.resolve("removed"));
            try (Stream<Path> paths = Files.walk(removed)) {
                paths.sorted(Comparator.reverseOrder())
                        .forEach(path -> assertThat(path.toFile().delete()).isTrue());
            }
            Support.eventually("the file is back", () -> Files.exists(data));
            assertThat(pool.udf("shop.api:read").call()).isEqualTo("green green late");
            pool.reload();
            assertThat(pool.udf("shop.api:read").call()).isEqualTo("green green late");
        }
        assertThat(work).isEmptyDirectory();
    }

    @Test
    void aMistakeIsNamedAndLeavesNothing() throws IOException {
        Map<String, byte[]> files = files("", "green");
        files.put("odd/../../outside.txt", new byte[1]);
        try (URLClassLoader loader = loader("jar", files)) {
            assertThatThrownBy(() -> builder().classPath(loader, "pyhton"))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("no directory \"pyhton\"");
            assertThatThrownBy(() -> builder().classPath("/")).hasMessageContaining("Name a directory");
            assertThatThrownBy(builder().classPath(loader, "python/shop/api.py")::build)
                    .hasMessageContaining("api.py is not a directory");
            assertThatThrownBy(builder().classPath(loader, "odd")::build).hasMessageContaining("leaves its directory");
        }
        assertThat(work).isEmptyDirectory();
    }
}
