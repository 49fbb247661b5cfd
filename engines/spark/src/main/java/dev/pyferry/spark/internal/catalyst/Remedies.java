package dev.pyferry.spark.internal.catalyst;

import dev.pyferry.Remedy;

/** Words a {@link Remedy} for Spark. Most settings have the same names as in the Java API, and keep its advice. */
final class Remedies {
    private Remedies() {}

    static String advice(Remedy remedy) {
        return switch (remedy) {
            case CALL_ON_STREAM -> "Call it on a whole Dataset, with map(...).";
            case CALL_AS_TABLE -> "Call it with flatMap(...) or lateral(...).";
            case CALL_ON_GROUPS -> "Call it with aggregate(...) or mapGroups(...).";
            default -> remedy.advice();
        };
    }
}
