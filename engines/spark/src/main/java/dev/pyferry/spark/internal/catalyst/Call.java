package dev.pyferry.spark.internal.catalyst;

import dev.pyferry.BindingException;
import dev.pyferry.Shape;
import dev.pyferry.spark.internal.pools.Definition;
import dev.pyferry.spark.internal.pools.Pools;
import dev.pyferry.spark.internal.pools.Shipment;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.python.PythonBroadcast;
import org.apache.spark.api.python.PythonFunction;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PythonFuncExpression;
import org.apache.spark.util.CollectionAccumulator;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * A call of a function, which Spark's plans hold in the place of a pickled PySpark function. Only PySpark's own
 * operators call the methods of {@link PythonFunction}. If one does, {@link Planner} could not plan the call, so they
 * all throw.
 *
 * @param zone the session's time zone when the call was analysed
 * @param cogroup null unless the arguments are the columns of two tables
 */
record Call(
        Definition function,
        Shape shape,
        ZoneId zone,
        List<Argument> arguments,
        @Nullable Cogroup cogroup) implements PythonFunction, Serializable {

    /**
     * @param keyword empty for a positional argument
     * @param inTable whether it is a column of a table that the function receives, and so must keep its name
     */
    record Argument(String name, String keyword, boolean inTable) implements Serializable {}

    /** @param left how many of the arguments are the left table's */
    record Cogroup(int left, List<String> keys) implements Serializable {}

    /** Identifies the pool that runs a call. Calls with equal pools can share an operator. */
    record Pool(Shipment shipment, ZoneId zone) {
        Pools.Lease lease() {
            return Pools.lease(shipment, zone, Hosts::current);
        }
    }

    static boolean isIn(Expression expression) {
        return expression instanceof PythonFuncExpression python && python.func() instanceof Call;
    }

    static Call in(Expression expression) {
        return (Call) ((PythonFuncExpression) expression).func();
    }

    Call with(Definition.Setting setting) {
        return new Call(function.with(setting), shape, zone, arguments, cogroup);
    }

    Pool pool() {
        return new Pool(function.shipment(), zone);
    }

    BindingException misplaced() {
        return new BindingException(
                function + " cannot be in one expression or window with a PySpark function. Give each a"
                        + " select of its own.");
    }

    @Override
    public Seq<Object> command() {
        throw misplaced();
    }

    @Override
    public Map<String, String> envVars() {
        throw misplaced();
    }

    @Override
    public List<String> pythonIncludes() {
        throw misplaced();
    }

    @Override
    public String pythonExec() {
        throw misplaced();
    }

    @Override
    public String pythonVer() {
        throw misplaced();
    }

    @Override
    public List<Broadcast<PythonBroadcast>> broadcastVars() {
        throw misplaced();
    }

    @Override
    public CollectionAccumulator<byte[]> accumulator() {
        throw misplaced();
    }

    @Override
    public String toString() {
        return function.toString();
    }
}
