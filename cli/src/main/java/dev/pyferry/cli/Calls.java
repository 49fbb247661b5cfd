package dev.pyferry.cli;

import dev.pyferry.Expression;
import dev.pyferry.PythonPool;
import dev.pyferry.Udf;
import dev.pyferry.cli.files.Input;
import dev.pyferry.cli.files.Rows;
import dev.pyferry.cli.files.UsageException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Turns {@link Argument}s into the library's expressions, in two steps. The first collects the columns to read and the
 * types that they should have. Only once they are read is it known under which names the {@link Rows} hold them.
 */
final class Calls {
    /** An expression that can be built once the rows have been opened. */
    interface Pending extends Function<Rows, Expression> {}

    /** A function and its arguments. */
    record Call(Udf udf, List<Pending> arguments) implements Pending {
        @Override
        public Expression apply(Rows rows) {
            return arguments.isEmpty() ? udf.of() : udf.of(first(arguments, rows), rest(arguments, rows));
        }
    }

    final List<String> columns = new ArrayList<>();
    final List<ArrowType> hints = new ArrayList<>();

    private final PythonPool pool;
    private final FunctionOptions options;
    private final Input input;

    Calls(PythonPool pool, FunctionOptions options, Input input) {
        this.pool = pool;
        this.options = options;
        this.input = input;
    }

    /** Constants with a keyword are passed as one value and not as a column, which suits every shape and view. */
    static Udf withConstants(Udf udf, List<Argument> arguments) {
        Udf bound = udf;
        for (Argument argument : arguments) {
            if (argument instanceof Argument.Keyword keyword && keyword.value() instanceof Argument.Constant constant) {
                bound = bound.with(keyword.name(), constant.value());
            }
        }
        return bound;
    }

    static List<Argument> withoutConstants(List<Argument> arguments) {
        return arguments.stream()
                .filter(each ->
                        !(each instanceof Argument.Keyword keyword && keyword.value() instanceof Argument.Constant))
                .toList();
    }

    /** With no arguments but constant keywords, the function gets the columns that are named like its parameters, or all for a table. */
    Call call(Udf function, List<Argument> given) {
        // An analyze method is told only of the call's own arguments.
        boolean analyzes = function.signature().analyzes();
        Udf udf = analyzes ? function : withConstants(function, given);
        List<Argument> arguments = new ArrayList<>(analyzes ? given : withoutConstants(given));
        if (arguments.isEmpty() && udf.signature().takesTable()) {
            input.columns().forEach(name -> arguments.add(new Argument.Column(name)));
        } else if (arguments.isEmpty()) {
            String advice = "Choose the arguments of " + udf + " with --args. If it takes tables and returns rows,"
                    + " say --shape map or --shape grouped-map.";
            udf.signature().required().forEach(name -> arguments.add(new Argument.Column(input.column(name, advice))));
        }
        List<Pending> pending = new ArrayList<>();
        for (Argument argument : arguments) {
            if (argument instanceof Argument.Keyword keyword) {
                Pending value = bind(keyword.value(), udf.signature().type(keyword.name()));
                pending.add(value.andThen(each -> each.keyword(keyword.name()))::apply);
            } else {
                pending.add(bind(argument, udf.signature().type(pending.size())));
            }
        }
        return new Call(udf, pending);
    }

    Pending column(String name, Optional<Field> hint) {
        int index = columns.size();
        columns.add(name);
        // The hint list[str] of an aggregate is about each of the column's values.
        hints.add(hint.map(field -> field.getType() instanceof ArrowType.List
                        ? field.getChildren().get(0)
                        : field)
                .map(Field::getType)
                .orElse(ArrowType.Null.INSTANCE));
        return rows -> Expression.column(rows.arguments().get(index)).as(name);
    }

    private Pending bind(Argument argument, Optional<Field> hint) {
        if (argument instanceof Argument.Column column) {
            return column(column.name(), hint);
        } else if (argument instanceof Argument.Constant constant) {
            return rows -> Expression.constant(constant.value());
        } else if (argument instanceof Argument.Call call) {
            return call(options.load(pool, call.function(), true), call.arguments());
        } else if (argument instanceof Argument.Struct struct
                && !struct.fields().isEmpty()) {
            List<Pending> fields =
                    struct.fields().stream().map(field -> field(field, hint)).toList();
            return rows -> struct.isTable()
                    ? Expression.table(first(fields, rows), rest(fields, rows))
                    : Expression.struct(first(fields, rows), rest(fields, rows));
        }
        throw new UsageException("An argument cannot have two keywords, or be an empty struct or table.");
    }

    private Pending field(Argument argument, Optional<Field> struct) {
        Argument.Keyword field;
        if (argument instanceof Argument.Keyword keyword) {
            field = keyword;
        } else if (argument instanceof Argument.Column column) {
            field = new Argument.Keyword(column.name(), column);
        } else {
            throw new UsageException("A struct's field that is not a column needs a name, as in struct(a, rate=0.1).");
        }
        Optional<Field> hint = struct.stream()
                .flatMap(each -> each.getChildren().stream())
                .filter(child -> child.getName().equals(field.name()))
                .findFirst();
        return named(bind(field.value(), hint), field.name());
    }

    static Pending named(Pending pending, String name) {
        return rows -> pending.apply(rows).as(name);
    }

    /** The library takes one expression or more, as a first and the rest. */
    static Expression first(List<Pending> all, Rows rows) {
        return all.get(0).apply(rows);
    }

    static Expression[] rest(List<Pending> all, Rows rows) {
        return all.stream().skip(1).map(each -> each.apply(rows)).toArray(Expression[]::new);
    }
}
