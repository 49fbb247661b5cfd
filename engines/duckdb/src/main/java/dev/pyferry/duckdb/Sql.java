package dev.pyferry.duckdb;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** DuckDB's rules for text and names. All text from users and files goes through here on its way into a query. */
public final class Sql {
    private Sql() {}

    /** Quotes the text as a string constant. */
    public static String literal(Object text) {
        return "'" + text.toString().replace("'", "''") + "'";
    }

    /** Quotes the name of a table, a column or a function. */
    public static String identifier(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /**
     * Returns the first of these column names that DuckDB would change: an empty one, or a repeat in any letter case.
     */
    public static Optional<String> clash(List<String> names) {
        Set<String> seen = new HashSet<>(Set.of(""));
        for (String name : names) {
            if (!seen.add(name.toLowerCase(Locale.ROOT))) {
                return Optional.of(name);
            }
        }
        return Optional.empty();
    }
}
