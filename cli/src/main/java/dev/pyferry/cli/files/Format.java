package dev.pyferry.cli.files;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;

/** The kinds of data file, told apart by extension. */
public enum Format {
    ARROW(".arrow", ".feather", ".ipc"),
    ARROW_STREAM(".arrows"),
    PARQUET(".parquet"),
    CSV(".csv"),
    TSV(".tsv"),
    JSON_LINES(".jsonl", ".ndjson");

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<String> extensions;

    Format(String... extensions) {
        this.extensions = List.of(extensions);
    }

    boolean isDelimited() {
        return this == CSV || this == TSV;
    }

    static Optional<Format> named(String file) {
        String name = file.toLowerCase(Locale.ROOT);
        return Arrays.stream(values())
                .filter(format -> format.extensions.stream().anyMatch(name::endsWith))
                .findFirst();
    }

    static Format of(Path file) {
        return named(file.toString())
                .orElseThrow(
                        () -> new UsageException("Cannot tell the format of " + file + ". Its name must end in one of "
                                + Arrays.stream(values())
                                        .flatMap(format -> format.extensions.stream())
                                        .collect(Collectors.joining(" "))));
    }
}
