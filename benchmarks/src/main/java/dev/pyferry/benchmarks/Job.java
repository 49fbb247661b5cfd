package dev.pyferry.benchmarks;

import dev.pyferry.Mode;
import dev.pyferry.View;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A Python function and the input that every side gives it.
 *
 * @param returns the return type, as DDL
 * @param columns kinds of column, from columns.py
 * @param rows enough that a Spark job's fixed cost is small beside its work
 */
public record Job(String function, Shape shape, View view, Mode mode, String returns, List<String> columns, int rows) {
    /** What is done with the columns. Where there are groups, the first column is their key. */
    public enum Shape {
        SCALAR,
        /** A scalar function of the rows whose first column is a multiple of 100. */
        FILTERED,
        ITERATOR,
        MAP,
        TABLE,
        GROUPED_MAP,
        /** The input is on both sides. */
        COGROUP,
        AGGREGATE,
        /** Each row and the six before it, in the order of the second column. */
        WINDOW,
        /** Each row and those whose second column is the same or one less. */
        RANGE,
        /** A table class over each group, in the order of the second column. */
        PARTITIONS,
        /** An aggregate of what the row function {@code wide_functions:halve} makes of the second column. */
        NESTED,
        /** An iterator function of its own results. */
        CHAIN
    }

    static final Job CUBE = scalar("row_functions:cube", View.VALUES, "long", 4_000_000, "long");
    static final Job SHOUT = scalar("row_functions:shout", View.VALUES, "string", 3_000_000, "word");
    static final Job REVIEW = scalar(
            "row_functions:review", View.VALUES, "title string, bonus double", 1_500_000, "word", "double", "years");
    static final Job PREFIX =
            scalar("row_functions:prefix", View.VALUES, "string", 2_000_000, "gappy_word", "gappy_years");
    static final Job SHOUT_UNICODE = scalar("row_functions:shout", View.VALUES, "string", 2_000_000, "any_word");
    static final Job HOST = scalar("parser_functions:host", View.VALUES, "string", 1_000_000, "repeated_url");
    static final Job CELSIUS = scalar("batch_functions:celsius", View.PANDAS, "double", 12_000_000, "double");
    static final Job SHOUT_SERIES = scalar("batch_functions:shout", View.PANDAS, "string", 6_000_000, "word");
    static final Job ECHO = scalar(
            "batch_functions:echo",
            View.PYARROW,
            "a long, b long, c double, d double",
            4_000_000,
            "long",
            "long",
            "double",
            "double");
    static final Job RANK =
            grouped("batch_functions:rank", Shape.GROUPED_MAP, "key0 long, double1 double, rank double");
    static final Job MEDIAN = grouped("batch_functions:median", Shape.AGGREGATE, "double");
    static final Job INCREMENT = scalar("row_functions:increment", View.VALUES, "long", 4_000_000, "long");
    static final Job INCREMENT_ARRAY = scalar("batch_functions:increment", View.PYARROW, "long", 8_000_000, "long");
    static final Job REMAINDERS = scalar("row_functions:remainders", View.VALUES, "long", 50_000, "long");
    static final Job SCORE = scalar("model_functions:score", View.NUMPY, "double", 2_000, "features");
    static final Job EMBED = scalar("embedding_functions:embed", View.VALUES, "array<double>", 200, "query");

    static Job scalar(String function, View view, String returns, int rows, String... columns) {
        return new Job(function, Shape.SCALAR, view, Mode.AUTO, returns, List.of(columns), rows);
    }

    private static Job grouped(String function, Shape shape, String returns) {
        return new Job(function, shape, View.PANDAS, Mode.AUTO, returns, List.of("key", "double"), 4_000_000);
    }

    /** What the function imports, apart from the libraries that every job has. */
    List<String> packages() {
        if (function.equals(SCORE.function)) {
            return List.of("scikit-learn");
        }
        if (function.startsWith("pydantic_functions:")) {
            return List.of("pydantic");
        }
        return function.equals(EMBED.function) ? List.of("onnxruntime", "tokenizers", "huggingface-hub") : List.of();
    }

    /** The names of the input's columns. */
    public List<String> names() {
        return IntStream.range(0, columns.size())
                .mapToObj(index -> columns.get(index) + index)
                .toList();
    }

    /** The names from the given position on, as the arguments of a call. */
    String[] namesFrom(int first) {
        return names().stream().skip(first).toArray(String[]::new);
    }

    /** Whether the function is declared pure to pyferry. */
    boolean isPure() {
        return function.equals(HOST.function);
    }

    Job withRows(int count) {
        return new Job(function, shape, view, mode, returns, columns, count);
    }

    Job filtered() {
        return new Job(function, Shape.FILTERED, view, mode, returns, columns, rows);
    }

    Job pickled() {
        return new Job(function, shape, view, Mode.PICKLE_BATCH, returns, columns, rows);
    }
}
