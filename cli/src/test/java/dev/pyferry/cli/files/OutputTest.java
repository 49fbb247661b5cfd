package dev.pyferry.cli.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutputTest extends FileTest {
    @ParameterizedTest
    @ValueSource(strings = {"csv", "jsonl", "parquet", "arrow"})
    void treatsFileNamesAsPlainText(String extension) throws IOException {
        Files.createDirectory(directory.resolve("a=9"));
        convert(write("decoy.csv", "a,b\n0,0\n"), "a=9/it's \"1\" \\xy." + extension);
        Path file = convert(write("in.csv", "a,b\n1,2\n"), "a=9/it's \"[1]\" \\?*." + extension);
        assertThat(text(file, "out.csv")).isEqualTo("a,b\n1,2\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"out.csv", "out.jsonl", "out.parquet", "out.arrow"})
    void aFailureLeavesTheFileAsItWas(String name) throws IOException {
        Path file = write("in.csv", "a,b\n" + "x,y\n".repeat(200_000) + "x,y,z\n");
        options.text = List.of("a", "b");
        write(name, "before");
        assertThatThrownBy(() -> convert(file, name)).hasMessageContainingAll("Cannot read", "Line: 200002");
        assertThat(directory.resolve(name)).hasContent("before");
        assertThat(directory.toFile().list()).containsExactlyInAnyOrder("in.csv", name);
    }

    @Test
    void theDraftIsPrivateAndTheFinishedFileIsLikeAnyNewOne() throws IOException {
        try (ScratchDirectory scratch = new ScratchDirectory(directory, null)) {
            assertThat(Files.getPosixFilePermissions(scratch.resolve("draft").getParent()))
                    .isEqualTo(PosixFilePermissions.fromString("rwx------"));
        }
        Path input = write("in.csv", "a,b\n1,2\n");
        assertThat(Files.getPosixFilePermissions(convert(input, "out.arrow")))
                .isEqualTo(Files.getPosixFilePermissions(input));
    }

    @Test
    void replacesItsOwnInputThroughALinkAndKeepsItsPermissions() throws IOException {
        Path file = write("data.csv", "a;b\n1;2\n");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
        Path link = Files.createSymbolicLink(directory.resolve("link.csv"), file);
        convert(link, "link.csv");
        assertThat(link).isSymbolicLink();
        assertThat(file).hasContent("a,b\n1,2\n");
        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"out.parquet", "out.arrow", "out.arrows", "out.tsv"})
    void keepsTheColumnsOfNoRows(String name) throws IOException {
        assertThat(text(convert(write("in.csv", "a,b\n"), name), "back.csv")).isEqualTo("a,b\n");
    }
}
