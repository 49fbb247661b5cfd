package dev.pyferry.cli;

import static dev.pyferry.cli.Calls.first;
import static dev.pyferry.cli.Calls.rest;
import static dev.pyferry.cli.FunctionOptions.RESULT;
import static dev.pyferry.cli.ShapeOptions.refuse;

import dev.pyferry.Groups;
import dev.pyferry.OnError;
import dev.pyferry.Order;
import dev.pyferry.PythonPool;
import dev.pyferry.Shape;
import dev.pyferry.Udf;
import dev.pyferry.cli.files.Fields;
import dev.pyferry.cli.files.Format;
import dev.pyferry.cli.files.Input;
import dev.pyferry.cli.files.Request;
import dev.pyferry.cli.files.Rows;
import dev.pyferry.cli.files.UsageException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** One run, fitted to its input: the shape, what to read for it, and the library's method to call. */
final class Job {
    final Shape shape;

    private final PythonPool pool;
    private final ShapeOptions grouping;
    private final Input input;
    private final int batchRows;
    /** Its columns are the keys, then the order, then the arguments. */
    private final Calls calls;

    private final Calls.Call main;
    private final List<Calls.Pending> results = new ArrayList<>();
    private final List<String> names = new ArrayList<>();
    private final Map<String, String> renames = new HashMap<>();
    /**
     * Whether the shape was only guessed to be an aggregate. If the function returns several columns, it is a grouped
     * map after all.
     */
    private final boolean mayReturnRows;

    private final boolean namesYieldedColumns;
    /** Whether a table function's rows are not each from one row of the input, and so come without its columns. */
    private final boolean yieldsAlone;

    private final List<Order> order;

    Job(PythonPool pool, Udf udf, FunctionOptions options, ShapeOptions grouping, Input input) {
        this.pool = pool;
        this.grouping = grouping;
        this.input = input;
        namesYieldedColumns = options.returns != null;
        batchRows = Objects.requireNonNullElse(options.batchRows, Request.BATCH_ROWS);
        List<Argument> given = ArgumentParser.arguments(String.join(",", options.arguments), input);
        List<Argument> arguments = Calls.withoutConstants(given);
        Udf bound = Calls.withConstants(udf, given);
        boolean onlyColumns = arguments.stream().allMatch(Argument.Column.class::isInstance);
        shape = grouping.choose(
                udf,
                onlyColumns && arguments.size() != 1 && options.name == null && mapsTables(bound)
                        ? Shape.MAP
                        : udf.signature().shape(),
                !arguments.isEmpty()
                        || udf.signature().type(0).isPresent()
                        || bound.signature().required().stream().allMatch(input::has));
        mayReturnRows = grouping.shape == null
                && udf.signature().shape() == Shape.SCALAR
                && !arguments.isEmpty()
                && onlyColumns
                && options.name == null
                && options.also.isEmpty();

        calls = new Calls(pool, options, input);
        grouping.keys.forEach(key -> calls.column(input.column(key, "Check --group-by."), Optional.empty()));
        order = grouping.order.stream()
                .map(text -> ShapeOptions.order(text, input))
                .toList();
        order.forEach(each -> calls.column(each.column(), Optional.empty()));
        yieldsAlone = shape == Shape.TABLE
                && (grouping.partitions()
                        || udf.signature().takesBatches()
                        || given.stream().anyMatch(Job::isTable));
        if (shape == Shape.MAP || shape == Shape.GROUPED_MAP) {
            if (grouping.second != null && !arguments.isEmpty()) {
                throw new UsageException("A cogroup gets all columns of both files, so --args cannot choose any.");
            }
            List<String> columns = arguments.isEmpty()
                    ? input.columns()
                    : arguments.stream().map(this::tableColumn).toList();
            columns.forEach(name -> calls.column(name, Optional.empty()));
            main = new Calls.Call(bound, List.of());
        } else {
            main = calls.call(udf, given);
        }
        if (shape == Shape.MAP || shape == Shape.GROUPED_MAP || shape == Shape.TABLE) {
            refuse(options.name != null, "--as", shape);
            refuse(!options.also.isEmpty(), "--also", shape);
        } else {
            nameResults(options);
        }
    }

    private static boolean isTable(Argument argument) {
        Argument value = argument instanceof Argument.Keyword keyword ? keyword.value() : argument;
        return value instanceof Argument.Struct struct && struct.isTable();
    }

    /** A column of a map's table. With a keyword, the function sees it under that name. */
    private String tableColumn(Argument argument) {
        Argument value = argument instanceof Argument.Keyword keyword ? keyword.value() : argument;
        refuse(!(value instanceof Argument.Column), "An argument that is not a column or name=CONSTANT", shape);
        String column = ((Argument.Column) value).name();
        String name = argument instanceof Argument.Keyword keyword ? keyword.name() : column;
        if (renames.put(column, name) != null) {
            throw new UsageException("--args names the column '" + column + "' twice.");
        }
        return column;
    }

    /**
     * By its hints alone, a function from a table to a table looks like a scalar function of structs. So it is called
     * with no rows, to learn its return type.
     */
    private static boolean mapsTables(Udf udf) {
        if (udf.signature().shape() != Shape.SCALAR || !udf.signature().takesTable()) {
            return false;
        }
        try (BufferAllocator allocator = new RootAllocator();
                VectorSchemaRoot nothing = VectorSchemaRoot.of(new IntVector("x", allocator));
                VectorSchemaRoot result = udf.onError(OnError.FAIL).apply(nothing, "x")) {
            return result.getVector(0).getField().getType() instanceof ArrowType.Struct;
        }
    }

    private void nameResults(FunctionOptions options) {
        // Only a name that the user gave may replace a column.
        if (options.name == null && shape != Shape.AGGREGATE && input.columns().contains(RESULT)) {
            throw new UsageException("The input already has a column '" + RESULT
                    + "'. Name the new one with --as NAME, or replace it with --as " + RESULT + ".");
        }
        add(Objects.requireNonNullElse(options.name, RESULT), main);
        for (String text : options.also) {
            Argument.Keyword result = ArgumentParser.result(text, input);
            Argument.Call call = (Argument.Call) result.value();
            add(result.name(), calls.call(options.load(pool, call.function(), false), call.arguments()));
        }
    }

    private void add(String name, Calls.Call call) {
        if (names.contains(name) || (shape == Shape.AGGREGATE && keys().contains(name))) {
            throw new UsageException(
                    "The output would have two columns '" + name + "'. Rename one, as with --as NAME.");
        }
        names.add(name);
        results.add(Calls.named(call, name));
    }

    private List<String> keys() {
        return calls.columns.subList(0, grouping.keys.size());
    }

    private List<String> order() {
        return calls.columns.subList(grouping.keys.size(), grouping.keys.size() + grouping.order.size());
    }

    Rows read(Format destination, BufferAllocator allocator) throws IOException {
        boolean passesThrough =
                shape != Shape.MAP && shape != Shape.GROUPED_MAP && shape != Shape.AGGREGATE && !yieldsAlone;
        // A line of JSON can be extended only by keys that are known before it is read, so a table needs columns.
        Format form = shape == Shape.TABLE && destination == Format.JSON_LINES ? Format.ARROW : destination;
        return input.read(
                        new Request(calls.columns, calls.hints, keys(), order(), passesThrough, names, form, batchRows))
                .under(allocator, renames);
    }

    /** Reads all columns of a cogroup's second file. */
    Rows readWhole(Input second) {
        for (String name : calls.columns.subList(0, grouping.keys.size() + grouping.order.size())) {
            if (!second.columns().contains(name)) {
                throw new UsageException(
                        grouping.second + " has no column '" + name + "'. Its columns are " + second.columns() + ".");
            }
        }
        return second.readWhole(keys(), order(), batchRows);
    }

    ArrowReader start(Rows rows, @Nullable Rows second) throws IOException {
        ArrowReader reader = rows.reader();
        Groups groups = grouping.groups(rows.arguments(), order);
        return switch (shape) {
            case SCALAR, ITERATOR -> pool.append(reader, first(results, rows), rest(results, rows));
            case MAP -> main.udf().map(reader, table(rows));
            case TABLE -> yielded(rows, groups);
            case GROUPED_MAP ->
                second == null
                        ? main.udf().mapGroups(reader, groups, table(rows))
                        : main.udf().cogroup(reader, second.reader(), groups);
            case AGGREGATE -> aggregate(rows, groups);
            case WINDOW -> pool.window(reader, grouping.window(groups), first(results, rows), rest(results, rows));
        };
    }

    private String[] table(Rows rows) {
        return rows.arguments().stream()
                .skip(grouping.keys.size() + grouping.order.size())
                .toArray(String[]::new);
    }

    private ArrowReader aggregate(Rows rows, Groups groups) throws IOException {
        ArrowReader result = pool.aggregate(rows.reader(), groups, first(results, rows), rest(results, rows));
        if (mayReturnRows && Fields.of(result).get(keys().size()).getType() instanceof ArrowType.Struct) {
            result.close(false);
            return main.udf().mapGroups(rows.reader(), groups, table(rows));
        }
        return result;
    }

    /** The rows of a table function, after the input's columns if the library can tell which row each is from. */
    private ArrowReader yielded(Rows rows, Groups groups) throws IOException {
        Udf udf = main.udf();
        List<Calls.Pending> arguments = main.arguments();
        if (grouping.partitions()) {
            if (arguments.isEmpty()) {
                throw new UsageException(udf + " needs a column for its groups. Name one with --args.");
            }
            return udf.flatMap(rows.reader(), groups, first(arguments, rows), rest(arguments, rows));
        }
        ArrowReader alone = arguments.isEmpty()
                ? udf.flatMap(rows.reader())
                : udf.flatMap(rows.reader(), first(arguments, rows), rest(arguments, rows));
        if (yieldsAlone) {
            return alone;
        }
        Optional<String> replaced = Fields.of(alone).stream()
                .map(Field::getName)
                .filter(input.columns()::contains)
                .findFirst();
        alone.close(false);
        if (replaced.isPresent() && !namesYieldedColumns) {
            throw new UsageException("The function yields a column '" + replaced.get()
                    + "', and the input already has one. Rename it, or replace the input's by naming it in --returns.");
        }
        return arguments.isEmpty()
                ? udf.lateral(rows.reader())
                : udf.lateral(rows.reader(), first(arguments, rows), rest(arguments, rows));
    }
}
