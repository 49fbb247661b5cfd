package dev.pyferry.cli.files;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The kinds of data file, told apart by extension. */
public enum Format {
    ARROW(".arrow", ".feather", ".ipc"),
    ARROW_STREAM(".arrows"),
    PARQUET(".parquet"),
    CSV(".csv"),
    TSV(".tsv"),
    JSON_LINES(".jsonl", ".ndjson"),
    JSON(".json");

    private static final Pattern COMPRESSED = Pattern.compile("(?i)\\.(gz|zst|bz2)$");

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<String> extensions;

    Format(String... extensions) {
        this.extensions = List.of(extensions);
    }

    public boolean isDelimited() {
        return this == CSV || this == TSV;
    }

    boolean isText() {
        return isDelimited() || this == JSON_LINES || this == JSON;
    }

    static boolean isCompressed(Path file) {
        return COMPRESSED.matcher(file.toString()).find();
    }

    static Optional<Format> named(Path file) {
        String name = COMPRESSED.matcher(file.toString()).replaceFirst("").toLowerCase(Locale.ROOT);
        return Arrays.stream(values())
                .filter(format -> format.extensions.stream().anyMatch(name::endsWith))
                .filter(format -> format.isText() || !isCompressed(file))
                .findFirst();
    }

    static Format of(Path file) {
        return named(file)
                .orElseThrow(
                        () -> new UsageException("Cannot tell the format of " + file + ". Its name must end in one of "
                                + Arrays.stream(values())
                                        .flatMap(format -> format.extensions.stream())
                                        .collect(Collectors.joining(" "))
                                + ". A text input may add .gz, .zst or .bz2."));
    }
}
