package dev.pyferry.cli.files;

import dev.pyferry.duckdb.Sql;

/**
 * SQL that rewrites a CSV cell, as the options say, into the spelling that {@link CsvType} knows. Only
 * typed columns are made from the result.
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
        // trim is slow, so it is spared the values that plainly have no space around them.
        String bare = "ascii($) BETWEEN 33 AND 126 AND NOT suffix($, ' ') AND NOT suffix($, chr(160))";
        // A typographic minus is not ASCII, so it too takes the slow way.
        String tidied = "nullif(" + replace("trim($)", "^\\x{2212}([\\d.,])", "-\\1") + ", '')";
        String value = orNull(("CASE WHEN " + bare + " THEN $ ELSE " + tidied + " END").replace("$", cell));
        if (options.dateFormat != null) {
            String parsed = "try_strptime(" + value + ", " + Sql.literal(options.dateFormat) + ")";
            String type = options.dateFormat.matches(".*%-?[HIXT].*") ? "" : "::DATE";
            // %Y also accepts the 24 of 25/06/24.
            value = "CASE WHEN year(" + parsed + ") >= 1000 THEN " + parsed + type + "::VARCHAR ELSE " + value + " END";
        }
        if (options.decimalComma) {
            return "CASE WHEN contains(" + value + ", ':') THEN " + value + " ELSE translate(" + value
                    + ", ',.', '.,') END";
        }
        // Semicolons come from countries where 1.200 may mean twelve hundred. The comma keeps it text.
        return semicolons && !options.decimalPoint
                ? replace(value, "^(\\D?[1-9]\\d{0,2})\\.(\\d{3})$", "\\1,\\2")
                : value;
    }

    /** For a column that is known to be numbers, where 007 and +5 cannot be a code or a telephone number. */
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
