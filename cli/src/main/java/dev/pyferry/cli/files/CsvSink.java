package dev.pyferry.cli.files;

import dev.pyferry.duckdb.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Writes CSV and TSV. Text that a spreadsheet would run as a formula gets an apostrophe in front.
 * Both patterns are read by Java, for the header, and by DuckDB, for the values.
 */
final class CsvSink {
    private static final String FORMULA_START = "^\\s*[-+=@]";

    /**
     * Matches text that starts like a formula but cannot call anything, such as -5, -1e-3, +49 (30) 1234-56 or a lone
     * dash.
     */
    private static final String HARMLESS = "\\s*[-+]([-+\\d\\s.,:/()%'\\p{Sc}]*|[\\d.,]+[eE][-+]?\\d+|inf|Infinity)";

    private CsvSink() {}

    static void write(
            ArrowReader rows, Path file, DuckDb database, Format format, boolean keepFormulas, Consumer<String> notes)
            throws IOException {
        List<Field> fields = Fields.of(rows);
        Copy.requireNames(fields);
        database.execute("CREATE SEQUENCE formulas");
        long formulas = 0;
        StringJoiner select = new StringJoiner(", ");
        for (int index = 0; index < fields.size(); index++) {
            String name = fields.get(index).getName();
            if (!keepFormulas && Pattern.compile(FORMULA_START).matcher(name).find() && !name.matches(HARMLESS)) {
                name = "'" + name;
                formulas++;
            }
            select.add(cell(fields.get(index).getType(), DuckDb.column(index), keepFormulas) + " AS "
                    + Sql.identifier(name));
        }
        String delimiter = Sql.literal(format == Format.TSV ? "\t" : ",");
        Copy.run(database, rows, fields, select.toString(), file, "FORMAT csv, HEADER true, DELIMITER " + delimiter);
        formulas += database.list("SELECT nextval('formulas') - 1", row -> row.getLong(1))
                .get(0);
        if (formulas > 0) {
            notes.accept("Cells that a spreadsheet would run as formulas now start with an apostrophe (" + formulas
                    + " in all). Use --keep-formulas to write them as they are.");
        }
    }

    private static String cell(ArrowType type, String column, boolean keepFormulas) {
        return switch (type.getTypeID()) {
            case Utf8, LargeUtf8, Utf8View, Binary, LargeBinary, BinaryView, FixedSizeBinary ->
                keepFormulas ? column : defused(column + "::VARCHAR");
            default -> type.isComplex() ? "to_json(" + column + ")" : column;
        };
    }

    /**
     * Returns SQL that puts an apostrophe before a formula, and counts the changed cells in the sequence "formulas".
     */
    private static String defused(String text) {
        return ("CASE WHEN $ IS NULL OR $ >= 'A' OR ($ >= '0' AND $ < ':') THEN $ WHEN NOT regexp_matches($, "
                        + Sql.literal(FORMULA_START) + ") OR regexp_full_match($, " + Sql.literal(HARMLESS)
                        + ") THEN $ WHEN nextval('formulas') > 0 THEN '''' || $ END")
                .replace("$", text);
    }
}
