package dev.pyferry.cli;

import dev.pyferry.Groups;
import dev.pyferry.Order;
import dev.pyferry.Shape;
import dev.pyferry.Udf;
import dev.pyferry.Window;
import dev.pyferry.cli.files.Input;
import dev.pyferry.cli.files.UsageException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How rows in relate to rows out. A picocli mixin. */
final class ShapeOptions {
    private static final Pattern DIRECTED = Pattern.compile("(?i)(.+?)[: ]+(asc|desc)");

    @Option(
            names = "--shape",
            paramLabel = "SHAPE",
            description = "scalar, iterator, map, table, grouped-map, aggregate or window."
                    + " Default: from the function's hints and the options below.")
    @Nullable
    Shape shape;

    @Option(names = "--group-by", split = ",", paramLabel = "COL", description = "The keys of the groups.")
    List<String> keys = new ArrayList<>();

    @Option(
            names = "--order-by",
            split = ",",
            paramLabel = "COL",
            description = "The order within a group. COL:desc is descending.")
    List<String> order = new ArrayList<>();

    @Option(
            names = "--sorted",
            description = "The input is in that order already, so groups stream in constant memory.")
    boolean sorted;

    @Option(
            names = "--window",
            paramLabel = "FROM:TO",
            converter = WindowSpan.OfRows.class,
            description = "Aggregate a span around each row: -6:0 is the last seven, :0 all so far, : the whole group.")
    @Nullable
    WindowSpan span;

    @Option(
            names = "--range",
            paramLabel = "FROM:TO",
            converter = WindowSpan.OfValues.class,
            description = "The same by the values of --order-by: -7d:0 is the week up to each row's time.")
    @Nullable
    WindowSpan range;

    @Option(
            names = "--cogroup",
            paramLabel = "INPUT",
            description = "A second file, whose group of the same key is the function's second table.")
    @Nullable
    Path second;

    /** Whether the shape can take its rows in groups. */
    static boolean isGrouped(Shape shape) {
        return shape == Shape.GROUPED_MAP || shape == Shape.AGGREGATE || shape == Shape.WINDOW || shape == Shape.TABLE;
    }

    /** @param takesColumns whether the function is given, or has parameters named like, columns of the input */
    Shape choose(Udf udf, Shape hinted, boolean takesColumns) {
        Shape chosen =
                shape == null ? infer(hinted, takesColumns, udf.signature().isClass()) : shape;
        refuse(span != null && chosen != Shape.WINDOW, "--window", chosen);
        refuse(range != null && chosen != Shape.WINDOW, "--range", chosen);
        if (range != null && (span != null || order.isEmpty())) {
            throw new UsageException("--range needs --order-by, and takes the place of --window.");
        }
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

    private Shape infer(Shape hinted, boolean takesColumns, boolean isClass) {
        if (span != null || range != null) {
            return Shape.WINDOW;
        } else if (second != null) {
            return Shape.GROUPED_MAP;
        } else if (keys.isEmpty() || isClass) {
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

    /** The exact name of an order column, without its direction. The input's own names come first. */
    static Order order(String text, Input input) {
        Matcher parts = DIRECTED.matcher(text);
        boolean directed = !input.has(text) && parts.matches();
        String column = input.column(directed ? parts.group(1) : text, "Check --order-by.");
        return directed && parts.group(2).equalsIgnoreCase("desc") ? Order.descending(column) : Order.ascending(column);
    }

    /** @param columns the keys and then the order, as the reader names them */
    Groups groups(List<String> columns, List<Order> directions) {
        Groups groups = Groups.by(columns.subList(0, keys.size()).toArray(String[]::new));
        List<Order> by = IntStream.range(0, order.size())
                .mapToObj(i -> new Order(
                        columns.get(keys.size() + i),
                        directions.get(i).descending(),
                        directions.get(i).nullsFirst()))
                .toList();
        if (!by.isEmpty()) {
            groups = groups.orderBy(by.get(0), by.stream().skip(1).toArray(Order[]::new));
        }
        return sorted ? groups.sorted() : groups;
    }

    /** Whether any option says how to group or order the rows. */
    boolean partitions() {
        return !keys.isEmpty() || !order.isEmpty();
    }

    Window window(Groups groups) {
        WindowSpan given = span == null ? range : span;
        return given == null ? Window.over(groups) : given.bounds().apply(Window.over(groups));
    }
}
