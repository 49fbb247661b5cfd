package dev.pyferry.recipes;

import dev.pyferry.PythonPool;
import dev.pyferry.Records;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** Streams text through one generator, which sets itself up before the first batch. */
public final class Sentiment {
    record Review(@Nullable String text) {}

    record Scored(@Nullable String text, @Nullable Double score) {}

    private static final List<Review> REVIEWS = List.of(
            new Review("The soup was good."),
            new Review("The soup was not good."),
            new Review("The soup came at noon."),
            new Review(null));

    private Sentiment() {}

    public static void main(String[] arguments) {
        try (PythonPool pool = PythonPool.builder().path(Path.of("python")).build()) {
            ArrowReader scored = pool.udf("sentiment:score").append(Records.of(Review.class, REVIEWS), "score", "text");
            Records.stream(Scored.class, scored).forEach(System.out::println);
        }
    }
}
