package dev.pyferry.spark;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

final class Wheels {
    private Wheels() {}

    /** Writes a package that no environment has. Its function {@code motto:motto} returns "installed". */
    static Path motto(Path directory) throws IOException {
        Path wheel = directory.resolve("motto-1.0-py3-none-any.whl");
        try (FileSystem zip = FileSystems.newFileSystem(wheel, Map.of("create", true))) {
            Files.writeString(zip.getPath("motto.py"), "def motto() -> str: return 'installed'");
            Path info = Files.createDirectory(zip.getPath("motto-1.0.dist-info"));
            Files.writeString(info.resolve("METADATA"), "Metadata-Version: 2.1\nName: motto\nVersion: 1.0\n");
            Files.writeString(info.resolve("WHEEL"), "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n");
            Files.writeString(info.resolve("RECORD"), "");
        }
        return wheel;
    }
}
