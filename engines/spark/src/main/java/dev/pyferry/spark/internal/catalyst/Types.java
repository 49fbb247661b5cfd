package dev.pyferry.spark.internal.catalyst;

import dev.pyferry.BindingException;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimeType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.types.VariantType;
import org.apache.spark.sql.util.ArrowUtils;
import scala.runtime.AbstractPartialFunction;

/**
 * Converts between Spark's types and Arrow's. It uses Spark's own mapping, but only for types whose values that
 * preserves.
 */
public final class Types {
    private static final List<Class<?>> PLAIN = List.of(
            NullType.class,
            BooleanType.class,
            NumericType.class,
            StringType.class,
            BinaryType.class,
            DateType.class,
            TimeType.class,
            TimestampType.class,
            TimestampNTZType.class,
            DayTimeIntervalType.class);

    /** Spark ML need not be on the class path, so its type of vectors is known by name. */
    private static final String VECTOR = "org.apache.spark.ml.linalg.VectorUDT";

    private static final String VECTOR_FIELDS = "struct<type:tinyint,size:int,indices:array<int>,values:array<double>>";

    private Types() {}

    /** Whether Spark's columnar batches and Arrow's hold a type alike. */
    static boolean isPlain(DataType type) {
        return obstacle(type).isEmpty() && !type.existsRecursively(Types::isEncoded);
    }

    /** Whether a type is one value in Python, but a struct in Arrow. */
    private static boolean isEncoded(DataType type) {
        return type instanceof VariantType || isVector(type);
    }

    private static boolean isVector(DataType type) {
        return type.getClass().getName().equals(VECTOR);
    }

    /** Describes the part of a type, if there is one, whose values cannot reach Python unchanged. */
    static Optional<String> obstacle(DataType type) {
        Stream<DataType> children;
        if (type instanceof ArrayType array) {
            children = Stream.of(array.elementType());
        } else if (type instanceof MapType map) {
            children = Stream.of(map.keyType(), map.valueType());
        } else if (type instanceof StructType struct) {
            if (Stream.of(struct.fieldNames()).distinct().count() < struct.size()) {
                return Optional.of("a struct with two fields of one name, " + struct.simpleString());
            }
            children = Stream.of(struct.fields()).map(field -> field.dataType());
        } else {
            return isEncoded(type) || PLAIN.stream().anyMatch(plain -> plain.isInstance(type))
                    ? Optional.empty()
                    : Optional.of("the type " + type.simpleString());
        }
        return children.flatMap(child -> obstacle(child).stream()).findFirst();
    }

    static Field toArrow(String name, DataType type, ZoneId zone) {
        String id = dev.pyferry.Types.zoneName(zone);
        return ArrowUtils.toArrowField(name, type.asNullable(), true, id, false, Metadata.empty(), false);
    }

    /**
     * Converts a field that has been through {@link #nearest}. A struct with the fields of a vector becomes a vector.
     */
    static DataType toSpark(Field field) {
        return ArrowUtils.fromArrowField(field).asNullable().transformRecursively(new AbstractPartialFunction<>() {
            @Override
            public boolean isDefinedAt(DataType type) {
                return type.catalogString().equals(VECTOR_FIELDS);
            }

            @Override
            public DataType apply(DataType type) {
                return vector();
            }
        });
    }

    /** A type in the library's DDL. That is Spark's, except that Spark writes a vector as the struct that stores it. */
    public static String ddl(DataType type) {
        return type.existsRecursively(Types::isVector) ? type.sql().replace(vector().sql(), "vector") : type.sql();
    }

    private static DataType vector() {
        try {
            return Class.forName(VECTOR)
                    .asSubclass(DataType.class)
                    .getConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException e) {
            throw new BindingException("A function that returns a vector needs spark-mllib.", e);
        }
    }

    /** The nearest type that Spark has. When a result is declared as that, the library checks that each value fits. */
    static Field nearest(Field field, String function) {
        ArrowType type = field.getType();
        if (type instanceof ArrowType.Int integer && !integer.getIsSigned()) {
            int bits = integer.getBitWidth();
            type = bits < 64 ? new ArrowType.Int(2 * bits, true) : new ArrowType.Decimal(20, 0, 128);
        } else if (type instanceof ArrowType.FixedSizeList) {
            type = ArrowType.List.INSTANCE;
        } else if (type instanceof ArrowType.Timestamp timestamp) {
            type = new ArrowType.Timestamp(TimeUnit.MICROSECOND, timestamp.getTimezone());
        } else if (type instanceof ArrowType.Duration) {
            type = new ArrowType.Duration(TimeUnit.MICROSECOND);
        } else if (type instanceof ArrowType.Time) {
            type = new ArrowType.Time(TimeUnit.NANOSECOND, 64);
        } else if (type instanceof ArrowType.Decimal decimal
                && (decimal.getPrecision() > DecimalType.MAX_PRECISION() || decimal.getScale() < 0)) {
            throw new BindingException(function + " returns decimal(" + decimal.getPrecision() + ","
                    + decimal.getScale() + "), which Spark does not have. Declare another type with returns(...).");
        }
        return new Field(
                field.getName(),
                new FieldType(field.isNullable(), type, null, field.getMetadata()),
                field.getChildren().stream()
                        .map(child -> nearest(child, function))
                        .toList());
    }
}
