package dev.pyferry.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RewordingTest {
    @Test
    void theLibraryStillSaysEachPhrase() throws IOException {
        StringBuilder sources = new StringBuilder();
        for (String directory :
                List.of("runtime-jvm/src/main/java", "engines/duckdb/src/main/java", "worker-python/src")) {
            try (Stream<Path> files = Files.walk(Processes.ROOT.resolve(directory))) {
                for (Path file : files.filter(each -> each.toString().matches(".*\\.(java|py)"))
                        .toList()) {
                    sources.append(Files.readString(file).replace("\\\"", "\""));
                }
            }
        }
        assertThat(Rewording.PHRASES.stream().map(Map.Entry::getKey)).allMatch(phrase -> sources.indexOf(phrase) >= 0);
    }
}
