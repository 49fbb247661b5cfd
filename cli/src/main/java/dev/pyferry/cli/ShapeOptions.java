package dev.pyferry.cli;

import dev.pyferry.Groups;
import dev.pyferry.Shape;
import dev.pyferry.Udf;
import dev.pyferry.Window;
import dev.pyferry.cli.files.UsageException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** How rows in relate to rows out. A picocli mixin. */
final class ShapeOptions {
    @Option(
            names = "--shape",
            paramLabel = "SHAPE",
            description = "scalar, iterator, map, table, grouped-map, aggregate or window."
                    + " Default: from the function's hints and the options below.")
    @Nullable
    Shape shape;

    @Option(names = "--group-by", split = ",", paramLabel = "COL", description = "The keys of the groups.")
    List<String> keys = new ArrayList<>();

    @Option(names = "--order-by", split = ",", paramLabel = "COL", description = "The order within a group, ascending.")
    List<String> order = new ArrayList<>();

    @Option(
            names = "--sorted",
            description = "The input is in that order already, so groups stream in constant memory.")
    boolean sorted;

    @Option(
            names = "--window",
            paramLabel = "FROM:TO",
            converter = Span.Parser.class,
            description = "Aggregate a span around each row: -6:0 is the last seven, :0 all so far, : the whole group.")
    @Nullable
    Span span;

    @Option(
            names = "--cogroup",
            paramLabel = "INPUT",
            description = "A second file, whose group of the same key is the function's second table.")
    @Nullable
    Path second;

    static boolean isGrouped(Shape shape) {
        return shape == Shape.GROUPED_MAP || shape == Shape.AGGREGATE || shape == Shape.WINDOW;
    }

    /** @param takesColumns whether the function is given, or has parameters named like, columns of the input */
    Shape choose(Udf udf, Shape hinted, boolean takesColumns) {
        Shape chosen = shape == null ? infer(hinted, takesColumns) : shape;
        refuse(span != null && chosen != Shape.WINDOW, "--window", chosen);
        refuse(second != null && chosen != Shape.GROUPED_MAP, "--cogroup", chosen);
        refuse(!keys.isEmpty() && !isGrouped(chosen), "--group-by", chosen);
        refuse(!order.isEmpty() && !isGrouped(chosen), "--order-by", chosen);
        refuse(sorted && !isGrouped(chosen), "--sorted", chosen);
        if ((chosen == Shape.SCALAR || chosen == Shape.ITERATOR)
                && (chosen == Shape.ITERATOR) != (hinted == Shape.ITERATOR)) {
            throw new UsageException("--shape " + Choice.spell(chosen) + " does not fit " + udf
                    + ". Only its hints or its decorator make a function an iterator function.");
        }
        if (sorted && keys.isEmpty() && order.isEmpty()) {
            throw new UsageException("--sorted needs --group-by or --order-by, to say what the input is sorted by.");
        }
        if (shape == null && chosen == Shape.GROUPED_MAP && keys.isEmpty()) {
            throw new UsageException(udf + " takes groups. Name their keys with --group-by,"
                    + " or make all rows one group with --shape grouped-map.");
        }
        return chosen;
    }

    private Shape infer(Shape hinted, boolean takesColumns) {
        if (span != null) {
            return Shape.WINDOW;
        } else if (second != null) {
            return Shape.GROUPED_MAP;
        } else if (keys.isEmpty()) {
            return hinted;
        }
        return switch (hinted) {
            case SCALAR, ITERATOR -> takesColumns ? Shape.AGGREGATE : Shape.GROUPED_MAP;
            case MAP, TABLE -> Shape.GROUPED_MAP;
            case GROUPED_MAP, AGGREGATE, WINDOW -> hinted;
        };
    }

    static void refuse(boolean given, String option, Shape shape) {
        if (given) {
            throw new UsageException(option + " does not go with the shape " + Choice.spell(shape) + ". See --shape.");
        }
    }

    /** @param columns the keys and then the order, as the reader names them */
    Groups groups(List<String> columns) {
        Groups groups = Groups.by(columns.subList(0, keys.size()).toArray(String[]::new))
                .orderBy(
                        columns.subList(keys.size(), keys.size() + order.size()).toArray(String[]::new));
        return sorted ? groups.sorted() : groups;
    }

    Window window(Groups groups) {
        return span == null ? Window.over(groups) : Window.over(groups).rows(span.from, span.to);
    }

    record Span(long from, long to) {
        static final class Parser implements ITypeConverter<Span> {
            private static final Pattern FORM = Pattern.compile("([-+]?\\d{1,15})?:([-+]?\\d{1,15})?");

            @Override
            public Span convert(String text) {
                Matcher ends = FORM.matcher(text);
                if (ends.matches()) {
                    Span span = new Span(
                            ends.group(1) == null ? Window.FIRST : Long.parseLong(ends.group(1)),
                            ends.group(2) == null ? Window.LAST : Long.parseLong(ends.group(2)));
                    if (span.from <= span.to) {
                        return span;
                    }
                }
                throw new TypeConversionException("'" + text + "' is not a span of rows, such as -6:0, :0 or :");
            }
        }
    }
}
