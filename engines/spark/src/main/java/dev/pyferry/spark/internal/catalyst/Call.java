package dev.pyferry.spark.internal.catalyst;

import dev.pyferry.BindingException;
import dev.pyferry.Shape;
import dev.pyferry.spark.internal.pools.Definition;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.python.PythonBroadcast;
import org.apache.spark.api.python.PythonFunction;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.CollectionAccumulator;
import scala.collection.immutable.Seq;

/**
 * A call of a function, which rides through Spark's plans in the place of a pickled PySpark function. Only PySpark's own
 * operators ask for what that interface offers, so its methods mean that {@link Planner} could not plan the call.
 *
 * @param zone the session's when the call was analysed
 */
record Call(Definition function, Shape shape, ZoneId zone, List<Argument> arguments)
        implements PythonFunction, Serializable {

    /** @param keyword empty for a positional argument */
    record Argument(String name, String keyword) implements Serializable {}

    Call with(Definition.Setting setting) {
        return new Call(function.with(setting), shape, zone, arguments);
    }

    boolean sharesPoolWith(Call other) {
        return function.shipment().equals(other.function.shipment()) && zone.equals(other.zone);
    }

    BindingException misplaced() {
        return new BindingException(function + " cannot run over a window, or in one expression with a PySpark"
                + " function. Use mapGroups for a window, and a select of its own beside PySpark.");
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
