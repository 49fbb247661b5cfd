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
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PythonUDAF;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.util.UnsafeRowUtils;
import org.apache.spark.sql.classic.ExpressionUtils;
import org.apache.spark.sql.types.DataType;

/** Checks a call on the driver, once the types of its columns are known, and makes Spark's expression for it. */
final class Binder {
    private Binder() {}

    static Expression bind(
            Definition function, Shape shape, ZoneId zone, List<? extends Expression> keys, List<Expression> given) {
        List<Expression> values = new ArrayList<>();
        List<Call.Argument> arguments = new ArrayList<>();
        for (Expression argument : given) {
            String keyword = argument instanceof NamedArgumentExpression named ? named.key() : "";
            Expression value = argument instanceof NamedArgumentExpression named ? named.value() : argument;
            checkArgument(function, value);
            values.add(value);
            arguments.add(new Call.Argument(name(value), keyword));
        }
        keys.forEach(key -> checkKey(function, key));

        Call call = new Call(function, shape, zone, List.copyOf(arguments));
        try (Pools.Lease lease = Pools.lease(function.shipment(), zone, Hosts::current)) {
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
                    call, type, values, function.load(lease.pool()).signature().pure());
        } catch (BindingException e) {
            throw e.advise(Remedies::advice);
        }
    }

    /**
     * Spark allows only a scalar call to be nondeterministic. The others have an operator to themselves, which the
     * optimiser neither copies nor moves a filter through.
     */
    private static Expression expression(Call call, DataType type, List<Expression> values, boolean pure) {
        String name = call.function().name();
        if (call.shape() == Shape.AGGREGATE) {
            int kind = PythonEvalType.SQL_GROUPED_AGG_ARROW_UDF();
            return new PythonUDAF(name, call, type, seq(values), true, kind, NamedExpression.newExprId());
        }
        int kind = switch (call.shape()) {
            case MAP -> PythonEvalType.SQL_MAP_ARROW_ITER_UDF();
            case GROUPED_MAP -> PythonEvalType.SQL_GROUPED_MAP_ARROW_UDF();
            default -> PythonEvalType.SQL_SCALAR_ARROW_UDF();
        };
        boolean deterministic = pure || call.shape() != Shape.SCALAR;
        return new PythonUDF(name, call, type, seq(values), kind, deterministic, NamedExpression.newExprId());
    }

    /** The call's one column or, if it returns rows, a struct of their columns. */
    private static Field result(PythonPool pool, Call call, List<Expression> values) {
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

    private static void checkArgument(Definition function, Expression value) {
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
