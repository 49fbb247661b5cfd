package dev.pyferry.cli.tax;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pyferry.benchmarks.Input;
import dev.pyferry.benchmarks.Lab;
import dev.pyferry.cli.files.DuckDb;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.apache.arrow.memory.BufferAllocator;

/** The jobs that run when the user names none: two with a cheap function, and one with a costly function. */
final class SampleJobs {
    private SampleJobs() {}

    static void climb(Ladder ladder, Pools pools, Lab lab, BufferAllocator memory) throws IOException {
        try (DuckDb database = new DuckDb(memory, reason -> "DuckDB failed: " + reason, false);
                Input numbers = input(lab, "double", memory);
                Input words = input(lab, "word", memory)) {
            Job numeric = new Job(
                    "numeric",
                    "Fahrenheit to Celsius, (x - 32) * 5 / 9",
                    numbers,
                    "tax_functions:celsius",
                    "batch_functions:celsius",
                    "pandas",
                    "double",
                    List.of(
                            JavaRung.ofDoubles(memory, "x -> (x - 32) * 5 / 9", x -> (x - 32) * 5 / 9),
                            BuiltInRung.load(database, numbers, "(x - 32) * 5 / 9")));
            ladder.climb(numeric, true, pools.picklers(numeric, memory));
            ladder.sweep(numeric);
            Job string = new Job(
                    "string",
                    "a word in upper case",
                    words,
                    "row_functions:shout",
                    "batch_functions:shout",
                    "pandas",
                    "string",
                    List.of(
                            JavaRung.ofStrings(
                                    memory,
                                    "word -> word.toUpperCase(Locale.ROOT)",
                                    word -> word.toUpperCase(Locale.ROOT)),
                            BuiltInRung.load(database, words, "upper(x)")));
            ladder.climb(string, true, pools.picklers(string, memory));
            ladder.climb(
                    new Job(
                            "costly",
                            "a password hash, PBKDF2 with 4,096 rounds",
                            words,
                            "tax_functions:stretch",
                            "tax_functions:stretch_series",
                            "pandas",
                            "string",
                            List.of(JavaRung.ofStrings(memory, "password -> stretch(password)", SampleJobs::stretch))),
                    false,
                    List.of());
        }
    }

    private static Input input(Lab lab, String kind, BufferAllocator memory) throws IOException {
        return new Input(
                lab.writeInput(Trial.MOST_ROWS, List.of(kind)), memory.newChildAllocator(kind, 0, Long.MAX_VALUE));
    }

    private static String stretch(String password) {
        try {
            PBEKeySpec request = new PBEKeySpec(password.toCharArray(), "pyferry".getBytes(UTF_8), 4096, 256);
            return HexFormat.of()
                    .formatHex(SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                            .generateSecret(request)
                            .getEncoded());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
