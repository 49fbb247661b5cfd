package dev.pyferry.internal.columns;

import java.util.List;

/** The types that are one value to a function, but travel as a struct, laid out as Spark lays them out in Arrow. */
public final class Encoded {
    /** Any value, in Parquet's binary encoding of variants. */
    public static final Type VARIANT = Type.struct(List.of(
                    Type.of(Kind.BINARY).named("value").nullable(false),
                    Type.of(Kind.BINARY).named("metadata").nullable(false)))
            .withDetail("spark.variant");

    /** A vector of Spark ML. Its type is 1 if it is dense, and 0 if it is sparse and so has a size and indices. */
    public static final Type VECTOR = Type.struct(List.of(
                    Type.of(Kind.INT8).named("type").nullable(false),
                    Type.of(Kind.INT32).named("size"),
                    Type.list(Type.of(Kind.INT32).nullable(false)).named("indices"),
                    Type.list(Type.of(Kind.DOUBLE).nullable(false)).named("values")))
            .withDetail("spark.vector");

    private Encoded() {}

    /** Whether a type is a struct whose fields a function sees. */
    public static boolean isRecord(Type type) {
        return type.kind() == Kind.STRUCT && nameOf(type).isEmpty();
    }

    /** The name of such a type in DDL, or empty for any other type. */
    public static String nameOf(Type type) {
        return type.detail().equals(VARIANT.detail())
                ? "variant"
                : type.detail().equals(VECTOR.detail()) ? "vector" : "";
    }
}
