package dev.pyferry.cli.files;

import static java.util.stream.Collectors.joining;

import dev.pyferry.duckdb.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Writes Parquet as Arrow's writers do: durations as integers, and the Arrow schema beside the data. */
final class ParquetSink {
    private ParquetSink() {}

    static void write(ArrowReader rows, Path file, DuckDb database) throws IOException {
        List<Field> fields = Fields.of(rows);
        Copy.requireNames(stored(fields));
        String select = IntStream.range(0, fields.size())
                .mapToObj(index -> withPlainLists(fields.get(index), DuckDb.column(index)) + " AS "
                        + Sql.identifier(fields.get(index).getName()))
                .collect(joining(", "));
        String schema = Base64.getEncoder()
                .encodeToString(rows.getVectorSchemaRoot().getSchema().serializeAsMessage());
        String metadata = "{" + Sql.literal(ParquetSource.ARROW_SCHEMA) + ": " + Sql.literal(schema) + "}";
        Copy.run(database, rows, stored(fields), select, file, "FORMAT parquet, KV_METADATA " + metadata);
    }

    /**
     * Returns SQL that turns fixed-size lists into plain ones, because other readers reject DuckDB's way of writing a
     * null fixed-size list.
     */
    private static String withPlainLists(Field field, String value) {
        if (Fields.tree(field).noneMatch(part -> part.getType() instanceof ArrowType.FixedSizeList)) {
            return value;
        }
        List<Field> children = field.getChildren();
        return switch (field.getType().getTypeID()) {
            case Struct ->
                children.stream()
                        .map(child -> Sql.literal(child.getName()) + ": "
                                + withPlainLists(child, value + "[" + Sql.literal(child.getName()) + "]"))
                        .collect(joining(", ", "(CASE WHEN " + value + " IS NOT NULL THEN {", "} END)"));
            case Map ->
                "map(map_keys(" + value + "), "
                        + eachWithPlainLists(children.get(0).getChildren().get(1), "map_values(" + value + ")") + ")";
            default -> eachWithPlainLists(children.get(0), value);
        };
    }

    private static String eachWithPlainLists(Field element, String list) {
        return "list_transform(" + list + ", lambda item: " + withPlainLists(element, "item") + ")";
    }

    private static List<Field> stored(List<Field> fields) {
        return fields.stream()
                .map(field -> Fields.retyped(
                        field,
                        field.getType() instanceof ArrowType.Duration ? new ArrowType.Int(64, true) : field.getType(),
                        stored(field.getChildren())))
                .toList();
    }
}
