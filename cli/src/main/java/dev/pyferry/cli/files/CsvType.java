package dev.pyferry.cli.files;

import dev.pyferry.duckdb.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The type of a CSV column, from every one of its values. DuckDB's own detection is not used,
 * because it accepts whatever its casts accept: {@code 007}, {@code 0x1F}, {@code 1_000}, {@code t}.
 *
 * @param name the SQL type that holds the values
 * @param exact a type that also writes them back as they were spelled, which may be text
 * @param decimal a decimal type that holds the values, if there is one, else the first type
 * @param doubtful whether the column is text although it looks like numbers or dates, in part or in full
 * @param empty whether the column has no values
 */
record CsvType(String name, String exact, String decimal, boolean doubtful, boolean empty) {
    static final String TEXT = "VARCHAR";
    static final CsvType EMPTY = new CsvType(TEXT, TEXT, TEXT, false, true);

    private static final String DAY = "\\d{4}-\\d\\d-\\d\\d";
    private static final String CLOCK = "[T ]([01]\\d|2[0-3]):\\d\\d(:\\d\\d(\\.\\d{1,6})?)?";
    private static final String NUMBER = "-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?";

    /**
     * Parses the other spellings of a date that can be read in only one way. A year of two digits cannot, so it is left
     * out.
     */
    private static final String SPELLED_DATE =
            "try_strptime($, ['%Y/%m/%d', '%d %b %Y', '%d %B %Y', '%d-%b-%Y', '%b %d, %Y', '%B %d, %Y'])::DATE";

    /**
     * The kinds of value. Each has an SQL test, in which $ stands for the value. A value is of the first kind whose
     * test passes.
     */
    private enum Kind {
        EMPTY("$ IS NULL"),
        BOOLEAN("$ IN ('true', 'false')"),
        RESPELLED_BOOLEAN("$ IN ('True', 'False', 'TRUE', 'FALSE')"),
        NOT_FINITE("$ IN ('nan', 'NaN', 'inf', '-inf', 'Infinity', '-Infinity')"),
        WORD("$ >= 'A' AND $ NOT LIKE '%, ____'"),
        // A cast that fails is slow, so cheap tests come first.
        DATE("strlen($) = 10 AND $ LIKE '____-__-__' AND " + spelledAs("DATE")),
        SHORT_INTEGER("strlen($) <= 15 AND NOT contains($, '.') AND " + spelledAs("BIGINT")),
        LONG_INTEGER("NOT contains($, '.') AND " + spelledAs("BIGINT")),
        DOUBLE(spelledAs("DOUBLE")),
        // A double holds any 15 digits, and programs print doubles with up to 17.
        RESPELLED_DOUBLE(matches(NUMBER) + " AND regexp_matches($, '[.eE]|^-0')"
                + " AND length(trim(regexp_replace($, '[eE].*|[-.]', '', 'g'), '0')) <= 17"
                + " AND isfinite(TRY_CAST($ AS DOUBLE))"),
        TIMESTAMP(matches(DAY + CLOCK) + " AND " + spelledAs("TIMESTAMP")),
        RESPELLED_TIMESTAMP(matches(DAY + CLOCK) + " AND TRY_CAST($ AS TIMESTAMP) IS NOT NULL"),
        ZONED(matches(DAY + CLOCK + "(Z|[-+]\\d\\d(:?\\d\\d)?)") + " AND TRY_CAST($ AS TIMESTAMPTZ) IS NOT NULL"),
        RESPELLED_DATE(matches("\\d{4}/.*|.*[ -]\\d{4}") + " AND " + SPELLED_DATE + " IS NOT NULL"),
        NEARLY_DATE(matches("\\d{1,4}[-/.](\\d\\d?|\\pL{3})[-/.]\\d{1,4}([T ]\\d\\d?:.*)?")),
        NEARLY_NUMBER(matches("[-+(]?\\p{Sc}?[\\d.,' \\x{A0}\\x{202F}]*\\d[ \\x{A0}]?[-%)\\p{Sc}]?")),
        OTHER("true");

        private final String test;

        Kind(String test) {
            this.test = test;
        }

        long bit() {
            @SuppressWarnings("EnumOrdinal") // The bits never outlive one query.
            long bit = 1L << ordinal();
            return bit;
        }
    }

    private static String spelledAs(String type) {
        return "TRY_CAST($ AS " + type + ")::VARCHAR = $";
    }

    private static String matches(String pattern) {
        return "regexp_full_match($, " + Sql.literal(pattern) + ")";
    }

    /** Returns SQL aggregates that sum up a column of trimmed text. {@link #of} reads their result. */
    static String survey(String column) {
        StringBuilder kinds = new StringBuilder("bit_or(CASE");
        for (Kind kind : Kind.values()) {
            kinds.append(" WHEN ").append(kind.test).append(" THEN ").append(kind.bit());
        }
        // No decimal has a scale of 99, so a number with an exponent rules them out.
        String scale =
                "CASE WHEN contains($, 'e') OR contains($, 'E') THEN 99 WHEN contains($, '.') THEN strlen($) - strpos($, '.') ELSE 0 END";
        return String.join(", ", kinds + " END)", "min(" + scale + ")", "max(" + scale + ")", "max(strlen($))")
                .replace("$", column);
    }

    static CsvType of(ResultSet survey) throws SQLException {
        Set<Kind> kinds = EnumSet.noneOf(Kind.class);
        long bits = survey.getLong(1);
        for (Kind kind : Kind.values()) {
            if (kind != Kind.EMPTY && (bits & kind.bit()) != 0) {
                kinds.add(kind);
            }
        }
        if (only(kinds, Kind.NOT_FINITE)) {
            return new CsvType(TEXT, TEXT, TEXT, false, kinds.isEmpty());
        }
        if (only(kinds, Kind.SHORT_INTEGER, Kind.LONG_INTEGER)) {
            return new CsvType("BIGINT", "BIGINT", "DECIMAL(38, 0)", false, false);
        }
        if (only(kinds, Kind.SHORT_INTEGER, Kind.DOUBLE, Kind.NOT_FINITE, Kind.RESPELLED_DOUBLE)) {
            int scale = survey.getInt(3);
            int length = survey.getInt(4);
            boolean decimal = !kinds.contains(Kind.NOT_FINITE) && length + scale <= 38;
            boolean fixed = decimal && scale > 0 && scale == survey.getInt(2) && length <= 19;
            String respelled = fixed ? "DECIMAL(18, " + scale + ")" : TEXT;
            return new CsvType(
                    "DOUBLE",
                    kinds.contains(Kind.RESPELLED_DOUBLE) ? respelled : "DOUBLE",
                    decimal ? "DECIMAL(38, " + scale + ")" : "DOUBLE",
                    false,
                    false);
        }
        if (only(kinds, Kind.BOOLEAN, Kind.RESPELLED_BOOLEAN)) {
            return typed("BOOLEAN", only(kinds, Kind.BOOLEAN));
        }
        if (only(kinds, Kind.DATE, Kind.RESPELLED_DATE)) {
            return typed("DATE", only(kinds, Kind.DATE));
        }
        if (only(kinds, Kind.TIMESTAMP, Kind.RESPELLED_TIMESTAMP)) {
            return typed("TIMESTAMP", only(kinds, Kind.TIMESTAMP));
        }
        if (only(kinds, Kind.ZONED)) {
            return typed("TIMESTAMPTZ", false);
        }
        kinds.removeAll(List.of(Kind.BOOLEAN, Kind.RESPELLED_BOOLEAN, Kind.NOT_FINITE, Kind.WORD, Kind.OTHER));
        return new CsvType(TEXT, TEXT, TEXT, !kinds.isEmpty(), false);
    }

    boolean isText() {
        return name.equals(TEXT);
    }

    boolean isTime() {
        return name.matches("DATE|TIMESTAMP.*");
    }

    /** Returns SQL that makes a value of this type from its text. */
    String cast(String value) {
        return name.equals("DATE") && !exact.equals(name)
                ? ("coalesce(" + SPELLED_DATE + ", $::DATE)").replace("$", "(" + value + ")")
                : "CAST(" + value + " AS " + name + ")";
    }

    /** Returns an SQL condition that picks the values which are not numbers. */
    static String notNumber(String column) {
        return none(column, Kind.LONG_INTEGER, Kind.DOUBLE, Kind.RESPELLED_DOUBLE);
    }

    /** Returns an SQL condition that picks the values which are neither numbers, dates nor timestamps. */
    static String notTyped(String column) {
        return notNumber(column) + " AND "
                + none(column, Kind.DATE, Kind.RESPELLED_DATE, Kind.RESPELLED_TIMESTAMP, Kind.ZONED);
    }

    private static String none(String column, Kind... kinds) {
        return Stream.of(kinds)
                .map(kind -> kind.test.replace("$", column))
                .collect(Collectors.joining(" OR ", "(", ") IS NOT TRUE"));
    }

    private static boolean only(Set<Kind> kinds, Kind... allowed) {
        return List.of(allowed).containsAll(kinds);
    }

    private static CsvType typed(String name, boolean exact) {
        return new CsvType(name, exact ? name : TEXT, name, false, false);
    }
}
