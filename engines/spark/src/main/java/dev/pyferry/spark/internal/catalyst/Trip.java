package dev.pyferry.spark.internal.catalyst;

import dev.pyferry.Expression;
import dev.pyferry.Groups;
import dev.pyferry.PythonPool;
import dev.pyferry.Shape;
import dev.pyferry.Udf;
import dev.pyferry.spark.internal.pools.Definition;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.catalyst.expressions.PythonFuncExpression;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * The library call that a {@link PythonExec} makes. It turns a reader of the operator's input into a reader of its
 * results.
 *
 * <p>The input's columns are the keys, the arguments of each call, those that a window's frame needs, and then any that
 * only pass through. A cogroup has two inputs, whose keys are among their arguments.
 *
 * @param calls the calls, of which only aggregates can have several
 * @param keys how many of the input's columns are keys
 * @param frame null unless the calls are aggregates over a window
 * @param identity 0 for a deterministic call. Otherwise it is unique to the call, so that Spark does not reuse the
 *     results of another that looks the same.
 */
record Trip(List<Call> calls, int keys, @Nullable Frame frame, long identity) implements Serializable {
    static Trip of(
            List<org.apache.spark.sql.catalyst.expressions.Expression> functions, int keys, @Nullable Frame frame) {
        PythonFuncExpression first = (PythonFuncExpression) functions.get(0);
        long identity = first.udfDeterministic() ? 0 : first.resultId().id();
        return new Trip(functions.stream().map(Call::in).toList(), keys, frame, identity);
    }

    Call first() {
        return calls.get(0);
    }

    Shape shape() {
        return frame == null ? first().shape() : Shape.WINDOW;
    }

    /** Whether this is a table function that is joined to rows, and so has nothing to yield where there are none. */
    boolean isOfRows() {
        return shape() == Shape.TABLE && first().arguments().stream().noneMatch(Call.Argument::inTable);
    }

    Trip with(Definition.Setting setting) {
        return new Trip(calls.stream().map(call -> call.with(setting)).toList(), keys, frame, identity);
    }

    /** The places of the keys among the columns of one input. */
    List<Integer> keyPlaces(int side) {
        Call.Cogroup cogroup = first().cogroup();
        if (cogroup == null) {
            return IntStream.range(0, keys).boxed().toList();
        }
        List<String> names = side(first().arguments(), side).stream()
                .map(Call.Argument::name)
                .toList();
        return cogroup.keys().stream().map(names::indexOf).toList();
    }

    /** Takes a list with an item for each of the first call's arguments, and returns the part for one input. */
    private <T> List<T> side(List<T> all, int side) {
        Call.Cogroup cogroup = first().cogroup();
        if (cogroup == null) {
            return all;
        }
        return side == 0 ? all.subList(0, cogroup.left()) : all.subList(cogroup.left(), all.size());
    }

    List<Field> fields(int side, List<DataType> types) {
        return IntStream.range(0, types.size())
                .mapToObj(i -> Types.toArrow(name(side, i), types.get(i), first().zone()))
                .toList();
    }

    /** A function of tables sees the names of their columns. Any other name only has to differ from the rest. */
    private String name(int side, int column) {
        List<Call.Argument> arguments = side(first().arguments(), side);
        if (column >= keys
                && column - keys < arguments.size()
                && arguments.get(column - keys).inTable()) {
            return arguments.get(column - keys).name();
        }
        List<String> taken = arguments.stream().map(Call.Argument::name).toList();
        String name = "#" + column;
        while (taken.contains(name)) {
            name = "#" + name;
        }
        return name;
    }

    private String[] names(int from, int count) {
        return IntStream.range(from, from + count)
                .mapToObj(column -> name(0, column))
                .toArray(String[]::new);
    }

    /**
     * The columns that the call returns for arguments of these types, as a struct. It reads only the schema, so the
     * function does not run.
     */
    Field rowType(PythonPool pool, List<DataType> types) {
        Schema row = onNoRows(pool, types, rows -> rows.getVectorSchemaRoot().getSchema());
        return new Field("result", FieldType.nullable(ArrowType.Struct.INSTANCE), row.getFields());
    }

    interface Reading<T> {
        T read(ArrowReader results) throws IOException;
    }

    /** Opens the trip on empty inputs with columns of these types. The results are valid only inside {@code reading}. */
    <T> T onNoRows(PythonPool pool, List<DataType> types, Reading<T> reading) {
        try (BufferAllocator allocator = TaskRun.newAllocator()) {
            List<ArrowReader> empty = IntStream.range(0, first().cogroup() == null ? 1 : 2)
                    .<ArrowReader>mapToObj(side -> new Input(allocator, fields(side, side(types, side)), root -> 0))
                    .toList();
            try (ArrowReader rows = open(pool, empty, 0)) {
                return reading.read(rows);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Starts the calls. Their results are the last columns of the reader that is returned.
     *
     * @param kept how many columns at the end of the input pass through. The reader has them just before the results.
     */
    ArrowReader open(PythonPool pool, List<ArrowReader> inputs, int kept) {
        ArrowReader input = inputs.get(0);
        Groups groups = Groups.by(names(0, keys)).sorted();
        Call.Cogroup cogroup = first().cogroup();
        if (cogroup != null) {
            Groups shared = Groups.by(cogroup.keys().toArray(String[]::new)).sorted();
            return first().function().load(pool).cogroup(input, inputs.get(1), shared);
        }
        int column = keys + first().arguments().size();
        return switch (shape()) {
            case MAP -> first().function().load(pool).map(input, names(keys, column - keys));
            case GROUPED_MAP -> first().function().load(pool).mapGroups(input, groups, names(keys, column - keys));
            case TABLE -> table(first().function().load(pool), input, groups, List.of(names(column, kept)));
            default -> values(pool, input, groups, kept > 0);
        };
    }

    private ArrowReader table(Udf udf, ArrowReader input, Groups partitions, List<String> kept) {
        List<Expression> arguments = arguments(first(), keys, this::column);
        if (keys > 0) {
            return udf.flatMap(input, partitions, arguments.get(0), rest(arguments));
        }
        return udf.lateral(input, kept, arguments);
    }

    private ArrowReader values(PythonPool pool, ArrowReader input, Groups groups, boolean keeps) {
        List<Expression> all = new ArrayList<>();
        int column = keys;
        for (Call call : calls) {
            List<Expression> arguments = arguments(call, column, this::column);
            column += arguments.size();
            Udf udf = call.function().load(pool);
            Expression result = arguments.isEmpty() ? udf.of() : udf.of(arguments.get(0), rest(arguments));
            all.add(result.as("result" + all.size()));
        }
        if (frame != null) {
            return pool.window(input, frame.over(groups, names(column, frame.columns())), all.get(0), rest(all));
        } else if (shape() == Shape.AGGREGATE) {
            return pool.aggregate(input, groups, all.get(0), rest(all));
        }
        return keeps ? pool.append(input, all.get(0)) : pool.select(input, all.get(0));
    }

    private Expression column(int place) {
        return Expression.column(name(0, place));
    }

    /**
     * Makes the library's expressions for a call's arguments. All columns of its table become one argument.
     *
     * @param from the position of the first argument among the input's columns
     * @param value makes the argument for a position that is not in the table
     */
    List<Expression> arguments(Call call, int from, IntFunction<Expression> value) {
        List<Call.Argument> given = call.arguments();
        int width = (int) given.stream().filter(Call.Argument::inTable).count();
        List<Expression> arguments = new ArrayList<>();
        for (int i = 0; i < given.size(); i += given.get(i).inTable() ? width : 1) {
            Call.Argument argument = given.get(i);
            Expression made = argument.inTable()
                    ? Expression.table(names(from + i, width))
                    : value.apply(from + i).as(argument.name());
            arguments.add(made.keyword(argument.keyword()));
        }
        return arguments;
    }

    private static Expression[] rest(List<Expression> all) {
        return all.stream().skip(1).toArray(Expression[]::new);
    }

    @Override
    public String toString() {
        return shape() + " " + calls;
    }
}
