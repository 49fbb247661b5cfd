package dev.pyferry.cli.files;

import dev.pyferry.duckdb.Sql;
import java.nio.file.Path;

/**
 * Builds the SQL for a table of several files' rows, in order. Consecutive files with the same options share one call
 * of DuckDB's reader.
 */
final class Scans {
    private final String reader;
    private final StringBuilder sql = new StringBuilder();
    private String ending = "";

    Scans(String reader) {
        this.reader = reader;
    }

    void add(Path file, String options, String select) {
        String next = "], hive_partitioning = false, " + options + ") SELECT " + select;
        if (next.equals(ending)) {
            sql.append(", ");
        } else {
            sql.append(sql.isEmpty() ? "" : ending + " UNION ALL ").append("FROM " + reader + "([");
        }
        sql.append(Sql.literal(file));
        ending = next;
    }

    String table() {
        return "(" + sql + ending + ")";
    }
}
