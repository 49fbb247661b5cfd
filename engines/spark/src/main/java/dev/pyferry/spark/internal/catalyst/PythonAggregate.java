package dev.pyferry.spark.internal.catalyst;

import static dev.pyferry.spark.internal.catalyst.Scala.list;

import dev.pyferry.ConversionException;
import dev.pyferry.PythonException;
import dev.pyferry.spark.internal.pools.Pools;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.spark.api.python.PythonFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.PythonUDAF;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.optimizer.RewriteDistinctAggregates$;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ArrowColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * The expression of a Python aggregate, which can tell Spark its value for no rows.
 *
 * <p>Spark turns a correlated subquery into an outer join with the aggregate of each key. A key that has no rows has no
 * group, so the function is not called for it. Spark fills in the aggregate's {@link #defaultResult} there, as it does 0
 * for {@code count}, and would fill in null for a function of PySpark's own class.
 */
public final class PythonAggregate extends PythonUDAF {
    private static final long serialVersionUID = 1;
    private static final Logger LOG = LoggerFactory.getLogger(PythonAggregate.class);

    /** The value for no rows, once it is known. Copies share it, since several of Spark's rules ask for it. */
    private AtomicReference<@Nullable Option<Literal>> known = new AtomicReference<>();

    /** Spark copies an expression by reflection, so this must have the parameters of the superclass's constructor. */
    public PythonAggregate(
            String name,
            PythonFunction call,
            DataType type,
            Seq<Expression> arguments,
            boolean deterministic,
            int kind,
            ExprId id) {
        super(name, call, type, arguments, deterministic, kind, id);
    }

    @Override
    public PythonUDAF copy(
            String name,
            PythonFunction call,
            DataType type,
            Seq<Expression> arguments,
            boolean deterministic,
            int kind,
            ExprId id) {
        PythonAggregate copy = new PythonAggregate(name, call, type, arguments, deterministic, kind, id);
        copy.known = known;
        return copy;
    }

    /**
     * Calls the function on no rows, in the driver's pool, while Spark plans a correlated subquery.
     *
     * <p>Spark's rewrite of {@code DISTINCT} aggregates asks too, and must get no answer. It would put the value in the
     * place of every null that the function returns, even for a group that has rows. {@link DistinctRewrite} deals with no
     * rows there.
     *
     * <p>A function that raises on no rows, as Python's {@code max} does, gives null like SQL's. The query must not fail for
     * that, since every key may well have rows. The failure is not remembered, since the next call may succeed.
     */
    @Override
    public Option<Literal> defaultResult() {
        Class<?> asker = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .getCallerClass();
        if (asker == RewriteDistinctAggregates$.class) {
            return Option.empty();
        }
        Option<Literal> result = known.get();
        if (result == null) {
            try {
                Object value = onNoRows();
                result = Option.apply(value == null ? null : new Literal(value, dataType()));
            } catch (PythonException | ConversionException e) {
                LOG.warn("{} fails on no rows, so it gives null where its subquery matches none", Call.in(this), e);
                return Option.empty();
            }
            known.set(result);
        }
        return result;
    }

    private @Nullable Object onNoRows() {
        Call call = Call.in(this);
        List<DataType> types =
                list(children()).stream().map(Expression::dataType).toList();
        try (Pools.Lease lease = call.pool().lease()) {
            return new Trip(List.of(call), 0, null, 0)
                    .onNoRows(lease.pool(), types, this::onlyRow)
                    .get(0, dataType());
        }
    }

    /** The projection copies the value out of the reader's memory. */
    private InternalRow onlyRow(ArrowReader results) throws IOException {
        results.loadNextBatch();
        VectorSchemaRoot root = results.getVectorSchemaRoot();
        InternalRow row = new ColumnarBatch(new ColumnVector[] {new ArrowColumnVector(root.getVector(0))}, 1).getRow(0);
        return UnsafeProjection.create(new DataType[] {dataType()}).apply(row);
    }
}
