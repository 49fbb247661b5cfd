package dev.pyferry.cli.files;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.pyferry.duckdb.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Writes JSON Lines. Each line is put together from parts, so that it can extend a {@link JsonSource#LINE}. */
final class JsonSink {
    private JsonSink() {}

    static void write(ArrowReader rows, Path file, DuckDb database) throws IOException {
        List<Field> fields = Fields.of(rows);
        StringJoiner line = new StringJoiner(", ", "concat(", ", '}')");
        String before = "'{'";
        for (int index = 0; index < fields.size(); index++) {
            Field field = fields.get(index);
            String column = DuckDb.column(index);
            if (index == 0 && field.getName().equals(JsonSource.LINE)) {
                line.add("left(" + column + ", -1)");
                before = "CASE WHEN contains(" + column + ", '\"') THEN ',' END";
                continue;
            }
            String key = '"' + new String(JsonStringEncoder.getInstance().quoteAsString(field.getName())) + "\":";
            // to_json takes a short decimal for a double, and drops the zero of 1.10.
            String value = field.getType() instanceof ArrowType.Decimal ? column : "to_json(" + column + ")";
            line.add(before).add(Sql.literal(key)).add("coalesce(" + value + "::VARCHAR, 'null')");
            before = "','";
        }
        Copy.run(database, rows, fields, line.toString(), file, "FORMAT csv, HEADER false, QUOTE '', ESCAPE ''");
    }
}
