package dev.pyferry.cli.files;

import dev.pyferry.duckdb.Sql;

/**
 * Builds SQL that rewrites a CSV cell, as the options say, into the spelling that {@link CsvType} knows. The result is
 * used only for typed columns, so text stays as it was written.
 */
record CsvSpelling(ReadOptions options, boolean semicolons) {
    CsvSpelling {
        if (options.decimalComma && options.decimalPoint) {
            throw new UsageException("Choose one of --decimal-comma and --decimal-point.");
        }
    }

    String orNull(String cell) {
        String value = cell;
        for (String missing : options.nulls) {
            value = "nullif(" + value + ", " + Sql.literal(missing) + ")";
        }
        return value;
    }

    String value(String cell) {
        // trim is slow, so it is skipped for values that plainly have no space around them.
        String bare = "ascii($) BETWEEN 33 AND 126 AND NOT suffix($, ' ') AND NOT suffix($, chr(160))";
        // A typographic minus is not ASCII, so a value that starts with one is also tidied here.
        String tidied = "nullif(" + replace("trim($)", "^\\x{2212}([\\d.,])", "-\\1") + ", '')";
        String value = orNull(("CASE WHEN " + bare + " THEN $ ELSE " + tidied + " END").replace("$", cell));
        if (options.dateFormat != null) {
            String parsed = "try_strptime(" + value + ", " + Sql.literal(options.dateFormat) + ")";
            String type = options.dateFormat.matches(".*%-?[HIXT].*") ? "" : "::DATE";
            // %Y would also take the 24 of 25/06/24 as the year 24, so years below 1000 are not accepted.
            value = "CASE WHEN year(" + parsed + ") >= 1000 THEN " + parsed + type + "::VARCHAR ELSE " + value + " END";
        }
        if (options.decimalComma) {
            return "CASE WHEN contains(" + value + ", ':') THEN " + value + " ELSE translate(" + value
                    + ", ',.', '.,') END";
        }
        // Files with semicolons come from countries where 1.200 may mean twelve hundred. Turning the point into a comma
        // keeps such a value from being read as a number.
        return semicolons && !options.decimalPoint
                ? replace(value, "^(\\D?[1-9]\\d{0,2})\\.(\\d{3})$", "\\1,\\2")
                : value;
    }

    /**
     * Rewrites a cell of a column that is known to hold numbers, where 007 and +5 cannot be a code or a telephone
     * number.
     */
    String number(String cell) {
        String value = value(cell);
        if (options.decimalComma || options.decimalPoint) {
            value = "CASE WHEN regexp_full_match(" + value + ", '[-+]?[1-9]\\d{0,2}(,\\d{3})+(\\.\\d+)?') THEN replace("
                    + value + ", ',', '') ELSE " + value + " END";
        }
        return replace(replace(value, "^([-+]?)\\.", "\\10."), "^(?:\\+|(-))?0*(\\d)", "\\1\\2");
    }

    private static String replace(String value, String pattern, String replacement) {
        return "regexp_replace(" + value + ", " + Sql.literal(pattern) + ", " + Sql.literal(replacement) + ")";
    }
}
