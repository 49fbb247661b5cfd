package dev.pyferry.recipes;

import dev.pyferry.OnError;
import dev.pyferry.PythonPool;
import dev.pyferry.Records;
import dev.pyferry.Udf;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adds a struct column. A row that Python cannot parse gets null, and the rest go on. */
public final class Links {
    record Visit(int id, String url) {}

    record Link(String host, @Nullable Integer port, List<String> campaigns) {}

    record Parsed(int id, @Nullable Link link) {}

    private static final List<Visit> VISITS = List.of(
            new Visit(1, "https://Shop.example.com/tea?utm_campaign=new%20year"),
            new Visit(2, "http://example.org:8080/"),
            new Visit(3, "http://example.org:eighty/"));

    private Links() {}

    public static void main(String[] arguments) {
        try (PythonPool pool = PythonPool.builder().path(Path.of("python")).build()) {
            Udf parse = pool.udf("links:parse").onError(OnError.NULL);
            Records.stream(Parsed.class, parse.append(Records.of(Visit.class, VISITS), "link", "url"))
                    .forEach(System.out::println);
        }
    }
}
