package dev.pyferry.internal.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The search only reads directories, so it is tested on any system. */
class WindowsPathTest {
    @TempDir
    Path directory;

    @Test
    void theFirstProgramOnThePathIsFoundPastEntriesThatAreEmptyOrBroken() throws IOException {
        Path script = create("shims", "python");
        Path first = create("Program Files", "python.exe");
        Path second = create("later", "python.exe");
        String path = ";no\0path;%s;\"%s\";%s".formatted(script.getParent(), first.getParent(), second.getParent());

        assertThat(Platform.locate("python", path)).isEqualTo(first.toString());
        assertThat(Platform.locate("python.exe", path)).isEqualTo(first.toString());
    }

    @Test
    void theCurrentDirectoryIsSearchedOnlyIfTheNameOrThePathSaysSo() throws IOException {
        assertThatThrownBy(() -> Platform.locate("pom.xml", ";" + directory)).hasMessage("it is not on the PATH");
        assertThat(Path.of(Platform.locate("pom.xml", "."))).isAbsolute().exists();
        assertThat(Platform.locate(".\\python", "")).isEqualTo(".\\python");
    }

    private Path create(String folder, String name) throws IOException {
        return Files.createFile(Files.createDirectory(directory.resolve(folder)).resolve(name));
    }
}
