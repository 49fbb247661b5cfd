package dev.pyferry.cli.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Patterns and compressed files. */
class ManyFilesTest extends FileTest {
    @Test
    void typesComeFromEveryFileAndEachHasItsOwnLayout() throws IOException {
        write("1.csv", "a,b\n1,1\n");
        write("2.csv", "a,b\n2,2\n");
        write("3.csv", "Report;\nB;A\n007;1.5\n");
        assertThat(argument(directory.resolve("*.csv"), "a")).containsExactly(1.0, 2.0, 1.5);
        assertThat(argument(directory.resolve("*.csv"), "b")).containsExactly("1", "2", "007");
    }

    @ParameterizedTest
    @CsvSource({"csv", "jsonl", "parquet", "arrow"})
    void readsFilesInTheOrderOfTheirNames(String extension) throws IOException {
        convert(write("in.csv", "a,b\n3,z\n"), "part2." + extension);
        convert(write("in.csv", "a,b\n1,x\n2,y\n"), "part1." + extension);
        assertThat(text(directory.resolve("part?." + extension), "out.csv")).isEqualTo("a,b\n1,x\n2,y\n3,z\n");
    }

    @ParameterizedTest
    @CsvSource({"csv", "parquet", "arrow"})
    void namesTheFileWithOtherColumns(String extension) throws IOException {
        convert(write("in.csv", "a,b\n1,2\n"), "part1." + extension);
        convert(write("in.csv", "a,b,surplus\n1,2,3\n"), "part2." + extension);
        assertThatThrownBy(() -> convert(directory.resolve("part*"), "out.csv"))
                .hasMessageContainingAll("part2." + extension, "surplus");
    }

    @Test
    void namesTheFileWithABadRow() throws IOException {
        write("1.csv", "a,b\n1,2\n");
        write("2.csv", "a,b\r\n \n1,2\r\n1,2,3\n");
        assertThatThrownBy(() -> convert(directory.resolve("?.csv"), "out.tsv"))
                .hasMessageContainingAll("2.csv: ", "Line: 4");
    }

    @Test
    void foldersOfParquetFilesGiveTextColumns() throws IOException {
        Files.createDirectory(directory.resolve("shop=007"));
        convert(write("shop=007/in.csv", "a,b\n1,2\n"), "shop=007/in.parquet");
        assertThat(argument(directory.resolve("*/*.parquet"), "shop")).containsExactly("007");
        assertThatThrownBy(() -> argument(directory.resolve("*/*.csv"), "a")).hasMessageContaining("folders");
    }

    @Test
    void aFolderNeverReplacesTheFilesOwnColumn() throws IOException {
        Files.createDirectories(directory.resolve("region=eu/year=2024"));
        Path rows = write("in.csv", "Region\nEurope\n");
        convert(rows, "region=eu/in.parquet");
        assertThat(argument(directory.resolve("*/*.parquet"), "Region")).containsExactly("Europe");
        convert(rows, "region=eu/year=2024/in.parquet");
        assertThatThrownBy(() -> argument(directory.resolve("*/*/*.parquet"), "year"))
                .hasMessageContaining("'Region' is both in the file and in a folder's name");
    }

    @ParameterizedTest
    @CsvSource({"gz, gz", "zst, zstd", "bz2, bzip2"})
    void readsACompressedFileWholeOrNotAtAll(String extension, String codec) throws IOException {
        Path file = directory.resolve("in.csv." + extension);
        try (OutputStream out =
                new CompressorStreamFactory().createCompressorOutputStream(codec, Files.newOutputStream(file))) {
            out.write(("a\n" + "1\n".repeat(30_000) + "1.5\n").getBytes(UTF_8));
        }
        assertThat(argument(file, "a")).hasSize(30_001).endsWith(1.5);
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) - 12));
        assertThatThrownBy(() -> argument(file, "a")).hasMessageStartingWith("Cannot read " + file);
    }
}
