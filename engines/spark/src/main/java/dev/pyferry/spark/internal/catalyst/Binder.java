package dev.pyferry.spark.internal.catalyst;

import static dev.pyferry.spark.internal.catalyst.Scala.seq;

import dev.pyferry.BindingException;
import dev.pyferry.OnError;
import dev.pyferry.PythonPool;
import dev.pyferry.Shape;
import dev.pyferry.spark.internal.pools.Definition;
import dev.pyferry.spark.internal.pools.Pools;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.api.python.PythonEvalType;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.catalyst.expressions.PythonUDTF;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.util.UnsafeRowUtils;
import org.apache.spark.sql.classic.ExpressionUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Checks a call on the driver, once the types of its columns are known, and makes Spark's expression for it. */
final class Binder {
    private Binder() {}

    /** Binds a function of columns, whose arguments may be named. */
    static Expression bind(Definition function, Shape shape, ZoneId zone, List<Expression> given) {
        List<Call.Argument> arguments =
                given.stream().map(each -> argument(value(each), keyword(each))).toList();
        return bind(
                new Call(function, shape, zone, arguments, null),
                given.stream().map(Binder::value).toList());
    }

    static Expression bind(Call call, List<Expression> values) {
        return bind(call, List.of(), values);
    }

    /**
     * Checks the call, and asks the driver's pool for its result type.
     *
     * @param keys the PARTITION BY columns of a table function. They become the expression's first children, since
     *     Spark's node has no other place for them.
     */
    static Expression bind(Call given, List<Attribute> keys, List<Expression> values) {
        Definition function = given.function();
        values.forEach(value -> checkArgument(function, value));
        Call call = given;
        try (Pools.Lease lease = call.pool().lease()) {
            Field declared = result(lease.pool(), call.with(udf -> udf.onError(OnError.FAIL)), values);
            Field nearest = Types.nearest(declared, function.reference());
            if (!nearest.equals(declared)) {
                byte[] message = new Schema(List.of(nearest)).serializeAsMessage();
                call = call.with(udf -> udf.returns(Schema.deserializeMessage(ByteBuffer.wrap(message))
                        .getFields()
                        .get(0)));
            }
            DataType type = Types.toSpark(result(lease.pool(), call, values));
            return expression(
                    call,
                    type,
                    Scala.list(seq(keys, values)),
                    function.load(lease.pool()).signature().pure());
        } catch (BindingException e) {
            throw e.advise(Remedies::advice);
        }
    }

    static Expression value(Expression argument) {
        return argument instanceof NamedArgumentExpression named ? named.value() : argument;
    }

    static String keyword(Expression argument) {
        return argument instanceof NamedArgumentExpression named ? named.key() : "";
    }

    static Call.Argument argument(Expression value, String keyword) {
        return new Call.Argument(name(value), keyword, false);
    }

    static List<Call.Argument> columns(List<? extends Expression> table, String keyword) {
        return table.stream()
                .map(column -> new Call.Argument(name(column), keyword, true))
                .toList();
    }

    /**
     * Makes the expression that PySpark would make for the shape. Spark allows only a scalar or a table function to be
     * nondeterministic, so the other shapes are marked as deterministic. That is safe, since each has an operator to
     * itself, which the optimiser neither copies nor moves a filter through.
     */
    private static Expression expression(Call call, DataType type, List<Expression> values, boolean pure) {
        String name = call.function().name();
        if (call.shape() == Shape.AGGREGATE) {
            int kind = PythonEvalType.SQL_GROUPED_AGG_ARROW_UDF();
            return DistinctRewrite.tagged(
                    new PythonAggregate(name, call, type, seq(values), true, kind, NamedExpression.newExprId()));
        } else if (call.shape() == Shape.TABLE) {
            int kind = PythonEvalType.SQL_ARROW_TABLE_UDF();
            return new PythonUDTF(
                    name,
                    call,
                    (StructType) type,
                    Option.empty(),
                    seq(values),
                    kind,
                    false,
                    NamedExpression.newExprId(),
                    Option.empty(),
                    Option.empty());
        }
        int kind = switch (call.shape()) {
            case MAP -> PythonEvalType.SQL_MAP_ARROW_ITER_UDF();
            case GROUPED_MAP -> PythonEvalType.SQL_GROUPED_MAP_ARROW_UDF();
            default -> PythonEvalType.SQL_SCALAR_ARROW_UDF();
        };
        boolean deterministic = pure || call.shape() != Shape.SCALAR;
        return new PythonUDF(name, call, type, seq(values), kind, deterministic, NamedExpression.newExprId());
    }

    /** The type of the call's result. For a call that returns rows, it is a struct of their columns. */
    private static Field result(PythonPool pool, Call call, List<Expression> values) {
        if (call.shape() == Shape.TABLE || call.cogroup() != null) {
            return new Trip(List.of(call), 0, null, 0)
                    .rowType(pool, values.stream().map(Expression::dataType).toList());
        }
        List<Field> positional = new ArrayList<>();
        Map<String, Field> keywords = new LinkedHashMap<>();
        for (int i = 0; i < values.size(); i++) {
            Call.Argument argument = call.arguments().get(i);
            Field field = Types.toArrow(argument.name(), values.get(i).dataType(), call.zone());
            if (argument.keyword().isEmpty()) {
                positional.add(field);
            } else if (keywords.put(argument.keyword(), field) != null) {
                throw new BindingException(call.function() + " is given \"" + argument.keyword() + "\" twice.");
            }
        }
        return call.function().load(pool).resultType(call.shape(), positional, keywords);
    }

    static void checkArgument(Definition function, Expression value) {
        Types.obstacle(value.dataType()).ifPresent(obstacle -> {
            throw new BindingException("\"" + name(value) + "\" cannot be passed to " + function + ", since it has "
                    + obstacle + ". Cast it to another type.");
        });
    }

    static void checkKey(Definition function, Expression key) {
        checkArgument(function, key);
        if (!RowOrdering.isOrderable(key.dataType())) {
            throw new BindingException("\"" + name(key) + "\" cannot be a key of " + function + ", since Spark cannot"
                    + " sort " + key.dataType().simpleString() + ". Group by array_sort(map_entries(...)).");
        }
        if (!UnsafeRowUtils.isBinaryStable(key.dataType())) {
            throw new BindingException("\"" + name(key) + "\" cannot be a key of " + function + ", since its collation"
                    + " makes different strings equal, and Python does not. Group by lower(...), or the like, with the"
                    + " collation UTF8_BINARY.");
        }
    }

    private static String name(Expression value) {
        return value instanceof NamedExpression named ? named.name() : ExpressionUtils.generateAlias(value);
    }
}
