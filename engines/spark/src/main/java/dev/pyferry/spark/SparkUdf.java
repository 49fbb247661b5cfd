package dev.pyferry.spark;

import dev.pyferry.BindingException;
import dev.pyferry.OnError;
import dev.pyferry.Shape;
import dev.pyferry.Udf;
import dev.pyferry.View;
import dev.pyferry.spark.internal.catalyst.Queries;
import dev.pyferry.spark.internal.catalyst.Types;
import dev.pyferry.spark.internal.pools.Definition;
import java.io.NotSerializableException;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * A Python function, to be run over Datasets. It is immutable and thread-safe: each setting returns a new one.
 *
 * <p>A call is checked against the function's hints as soon as Spark knows the types of its columns, and throws {@link
 * BindingException} on the driver if it does not fit. A failure on an executor is the cause of Spark's own exception.
 */
public final class SparkUdf {
    private final SparkSession spark;
    private final Definition definition;
    private final Shape shape;

    SparkUdf(SparkSession spark, Definition definition) {
        this.spark = spark;
        this.definition = definition;
        shape = Queries.load(spark, definition);
    }

    /** Declares the return type in DDL, such as {@code array<float>} or {@code tier string, bonus double}. */
    public SparkUdf returns(String ddl) {
        return set(udf -> udf.returns(ddl));
    }

    /** Declares the return type. */
    public SparkUdf returns(DataType type) {
        return returns(Types.ddl(type));
    }

    /** Sets the view, for a function whose hints do not. */
    public SparkUdf view(View view) {
        return set(udf -> udf.view(view));
    }

    /** Gives the function at most so many rows at a time. */
    public SparkUdf batchRows(int rows) {
        return set(udf -> udf.batchRows(rows));
    }

    /** Sets the time allowed for each batch. There is no limit by default. */
    public SparkUdf timeout(Duration limit) {
        return set(udf -> udf.timeout(limit));
    }

    /**
     * Makes the promise of {@link dev.pyferry.Pure}. Only then does Spark take the function to be deterministic, and feel
     * free to move, repeat or share its calls.
     */
    public SparkUdf pure() {
        return set(Udf::pure);
    }

    /** Gives a pandas function masked dtypes, such as {@code Int64}, whether or not a batch holds a null. */
    public SparkUdf masked() {
        return set(Udf::masked);
    }

    /** Gives a null, without calling the function, for each row in which any argument is null. */
    public SparkUdf skipNulls() {
        return set(Udf::skipNulls);
    }

    /** Says what becomes of a row that fails. */
    public SparkUdf onError(OnError rule) {
        return set(udf -> udf.onError(rule));
    }

    /** Gives every call a keyword argument: any serializable value that {@link Udf#with} takes, as it is now. */
    public SparkUdf with(String keyword, @Nullable Object value) {
        Object copy = value == null ? null : copy(keyword, value);
        return set(udf -> udf.with(keyword, copy));
    }

    /** A setting is applied again when a job runs, and by then the caller may have changed its own value. */
    private static Object copy(String keyword, Object value) {
        String problem = "The value for \"" + keyword + "\" must travel to the executors, but ";
        if (!(value instanceof Serializable serializable)) {
            throw new BindingException(problem + value.getClass().getName() + " is not Serializable.");
        }
        try {
            return Queries.copy(serializable);
        } catch (NotSerializableException e) {
            throw new BindingException(problem + e.getMessage() + " is not Serializable.", e);
        }
    }

    private SparkUdf set(Definition.Setting setting) {
        return new SparkUdf(spark, definition.with(setting));
    }

    /**
     * One value for each row, for {@code select}, {@code withColumn}, {@code filter} and the like, in a batch job or a
     * stream. A function of an iterator is one generator for each partition. In Scala this is {@code celsius($"f")}.
     */
    public Column apply(Column... arguments) {
        return Queries.column(definition, Shape.SCALAR, List.of(arguments));
    }

    /** One value for each group, for {@code agg} in a batch job. With {@link Column#over} it is a window function. */
    public Column aggregate(Column... arguments) {
        return Queries.column(definition, Shape.AGGREGATE, List.of(arguments));
    }

    /**
     * Passes all columns as tables, and gives the rows that come back, in a batch job or a stream. A function of an
     * iterator, or one without hints, is one generator for each partition. One of a table is called for each batch.
     */
    public Dataset<Row> map(Dataset<?> input) {
        return Queries.map(definition, input);
    }

    /**
     * Calls the function with all columns of each group, and gives the rows that it returns, in a batch job. It gets the
     * key as a tuple first if it has a parameter for that. With no key, all rows are one group.
     */
    public Dataset<Row> mapGroups(Dataset<?> input, Column... keys) {
        return Queries.mapGroups(definition, input, List.of(keys));
    }

    /** The same, with keys that are named as in {@code groupBy}. */
    public Dataset<Row> mapGroups(Dataset<?> input, String key, String... more) {
        return mapGroups(
                input,
                Stream.concat(Stream.of(key), Stream.of(more))
                        .map(functions::col)
                        .toArray(Column[]::new));
    }

    /**
     * Calls the function with the rows that each key has on the left and on the right, as two tables, of which one may be
     * empty. Both inputs must have the keys, with the same names and types.
     */
    public Dataset<Row> cogroup(Dataset<?> left, Dataset<?> right, String... keys) {
        return Queries.cogroup(definition, left, right, List.of(keys));
    }

    /**
     * Gives the rows that a generator, or a class with {@code eval}, yields for each row. A class has one object for each
     * partition that has rows.
     */
    public Dataset<Row> flatMap(Dataset<?> input, Column... arguments) {
        return Queries.flatMap(definition, input, List.of(arguments), false);
    }

    /**
     * Like {@link #flatMap}, with the input's columns before each yielded row. A row that {@code terminate} yields has
     * those of its partition's last row.
     */
    public Dataset<Row> lateral(Dataset<?> input, Column... arguments) {
        return Queries.flatMap(definition, input, List.of(arguments), true);
    }

    /**
     * Calls a table function as SQL's {@code f(TABLE(input) PARTITION BY ... ORDER BY ..., constants...)} does: each key has
     * an object of its own, whose {@code eval} gets the key's rows in order. An order without keys makes all rows one
     * partition.
     */
    public Dataset<Row> flatMapTable(
            Dataset<?> input, List<Column> partitionBy, List<Column> orderBy, Column... constants) {
        return Queries.flatMapTable(definition, input, partitionBy, orderBy, List.of(constants));
    }

    /**
     * Makes the function known to the session's SQL: as an aggregate or a table function if its hints say so, and else as
     * a scalar function. An argument may be named, as in {@code bonus(salary, rate => 0.1)}.
     */
    public void register(String name) {
        if (shape == Shape.TABLE) {
            registerTable(name);
        } else {
            Queries.register(spark, name, definition, shape == Shape.AGGREGATE ? shape : Shape.SCALAR);
        }
    }

    /**
     * Makes the function known to SQL's {@code FROM} clause. For a function of tables, {@code f(TABLE(a))} is {@link #map},
     * {@code f(TABLE(a) PARTITION BY key)} is {@link #mapGroups}, and two such arguments are {@link #cogroup}.
     */
    public void registerTable(String name) {
        Queries.registerTable(spark, name, definition, shape);
    }

    /** The function's name, as {@code module:name}. */
    @Override
    public String toString() {
        return definition.reference();
    }
}
