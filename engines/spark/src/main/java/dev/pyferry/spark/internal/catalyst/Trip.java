package dev.pyferry.spark.internal.catalyst;

import dev.pyferry.Expression;
import dev.pyferry.Groups;
import dev.pyferry.PythonPool;
import dev.pyferry.Shape;
import dev.pyferry.Udf;
import dev.pyferry.spark.internal.pools.Pools;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.DataType;

/**
 * The library's side of an operator: from a reader of its input to a reader of its results.
 *
 * <p>The input's columns are the keys, the arguments of each call, and then any that only pass through.
 *
 * @param calls one, except for aggregates
 * @param identity tells apart the trips that must both be made even though all else is equal
 */
record Trip(List<Call> calls, int keys, long identity) implements Serializable {
    Shape shape() {
        return calls.get(0).shape();
    }

    ZoneId zone() {
        return calls.get(0).zone();
    }

    Trip in(TaskFacts task) {
        return new Trip(calls.stream().map(call -> call.with(task::bindTo)).toList(), keys, identity);
    }

    Pools.Lease lease() {
        return Pools.lease(calls.get(0).function().shipment(), zone(), Hosts::current);
    }

    List<Field> fields(List<DataType> types) {
        return IntStream.range(0, types.size())
                .mapToObj(i -> Types.toArrow(name(i), types.get(i), zone()))
                .toList();
    }

    /** A function of tables sees the names of its columns. Any other name only has to differ from the rest. */
    private String name(int column) {
        List<String> seen = shape() == Shape.MAP || shape() == Shape.GROUPED_MAP
                ? calls.get(0).arguments().stream().map(Call.Argument::name).toList()
                : List.of();
        if (column >= keys && column - keys < seen.size()) {
            return seen.get(column - keys);
        }
        String name = "#" + column;
        while (seen.contains(name)) {
            name = "#" + name;
        }
        return name;
    }

    private String[] names(int from, int count) {
        return IntStream.range(from, from + count).mapToObj(this::name).toArray(String[]::new);
    }

    /**
     * The results are the reader's last columns.
     *
     * @param keeps whether the input's columns must come before them
     */
    ArrowReader open(PythonPool pool, ArrowReader input, boolean keeps) {
        Call first = calls.get(0);
        Groups groups = Groups.by(names(0, keys)).sorted();
        if (shape() == Shape.MAP || shape() == Shape.GROUPED_MAP) {
            Udf udf = first.function().load(pool);
            String[] columns = names(keys, first.arguments().size());
            return shape() == Shape.MAP ? udf.map(input, columns) : udf.mapGroups(input, groups, columns);
        }
        List<Expression> all = new ArrayList<>();
        int column = keys;
        for (Call call : calls) {
            List<Expression> arguments = new ArrayList<>();
            for (Call.Argument argument : call.arguments()) {
                arguments.add(
                        Expression.column(name(column++)).as(argument.name()).keyword(argument.keyword()));
            }
            Udf udf = call.function().load(pool);
            Expression result = arguments.isEmpty() ? udf.of() : udf.of(arguments.get(0), rest(arguments));
            all.add(result.as("result" + all.size()));
        }
        if (shape() == Shape.AGGREGATE) {
            return pool.aggregate(input, groups, all.get(0), rest(all));
        }
        return keeps ? pool.append(input, all.get(0)) : pool.select(input, all.get(0));
    }

    private static Expression[] rest(List<Expression> all) {
        return all.stream().skip(1).toArray(Expression[]::new);
    }

    @Override
    public String toString() {
        return shape() + " " + calls;
    }
}
