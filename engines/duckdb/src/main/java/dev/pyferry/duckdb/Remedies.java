package dev.pyferry.duckdb;

import dev.pyferry.Remedy;

/** Words a {@link Remedy} for a function that is registered in SQL. */
final class Remedies {
    private Remedies() {}

    static String advice(Remedy remedy) {
        return switch (remedy) {
            case CALL_ON_STREAM, CALL_AS_TABLE, CALL_ON_GROUPS ->
                "Give it the result of query(...), and read its own with view(...).";
            default -> remedy.advice();
        };
    }
}
