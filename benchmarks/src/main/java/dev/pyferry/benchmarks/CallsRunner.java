package dev.pyferry.benchmarks;

import dev.pyferry.PythonPool;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Runs a job as a blocking call for each row of text: of a generator, of a created object, or with a callback. */
final class CallsRunner implements Runner {
    private static final String SESSION = "wide_functions:Session";

    public interface Functions {
        Stream<String> words(String text);

        long countSpaces(String text, ToLongFunction<String> ask);

        long countWords(String text, ToLongFunction<String> ask);
    }

    public interface Session extends AutoCloseable {
        String fold(String text);

        @Override
        void close();
    }

    private final PythonPool pool;
    private final Functions functions;
    private final String function;
    private final List<String> texts;

    CallsRunner(PythonPool pool, Request request) throws IOException {
        this.pool = pool;
        functions = pool.bind(Functions.class, "wide_functions");
        function = request.job().function().split(":", 2)[1];
        texts = JavaValues.read(request, String.class);
    }

    @Override
    public void run() {
        results();
    }

    @Override
    public Path write(Path file) throws IOException {
        return JavaValues.write(file, results());
    }

    private List<?> results() {
        return switch (function) {
            case "words" -> texts.stream().flatMap(functions::words).toList();
            case "count_spaces" ->
                texts.stream()
                        .map(text -> functions.countSpaces(text, CallsRunner::spaces))
                        .toList();
            case "count_words" ->
                texts.stream()
                        .map(text -> functions.countWords(text, CallsRunner::spaces))
                        .toList();
            case "fold_in_new" ->
                texts.stream()
                        .flatMap(text -> foldInSession(List.of(text)).stream())
                        .toList();
            case "fold_in_kept" -> foldInSession(texts);
            default -> throw new IllegalArgumentException("There is no call for " + function);
        };
    }

    private List<String> foldInSession(List<String> lines) {
        try (Session session = pool.create(Session.class, SESSION)) {
            return lines.stream().map(session::fold).toList();
        }
    }

    private static long spaces(String text) {
        return text.chars().filter(each -> each == ' ').count();
    }
}
