package dev.pyferry.cli.files;

import dev.pyferry.duckdb.Sql;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Reads Parquet. The format has no durations and no zone names: Arrow's writers keep those in a
 * copy of their schema, which DuckDB ignores and this class puts back.
 */
final class ParquetSource implements Source {
    static final String ARROW_SCHEMA = "ARROW:schema";

    /** An entry of the file's schema, which lists a tree depth first. */
    private record Element(String name, int children, int precision, boolean int96) {}

    private final String path;
    private final DuckDb database;
    private final BufferAllocator allocator;
    private final List<String> columns = new ArrayList<>();
    private final Set<Integer> int96Columns = new TreeSet<>();

    ParquetSource(Path file, DuckDb database, BufferAllocator allocator) throws IOException {
        this.path = Sql.literal(file);
        this.database = database;
        this.allocator = allocator;
        List<Element> schema = database.list(
                "SELECT name, num_children, precision, type = 'INT96' FROM parquet_schema(" + path + ")",
                row -> new Element(row.getString(1), row.getInt(2), row.getInt(3), row.getBoolean(4)));
        Iterator<Element> elements = schema.listIterator(1);
        while (elements.hasNext()) {
            Element column = elements.next();
            check(column.name(), column, elements);
            columns.add(column.name());
        }
    }

    private void check(String column, Element element, Iterator<Element> rest) throws IOException {
        if (element.int96()) {
            int96Columns.add(columns.size());
        }
        if (element.precision() > 38) {
            throw new IOException("column '" + column + "' is a decimal of " + element.precision()
                    + " digits, and at most 38 can be read exactly. Convert the file to Arrow.");
        }
        List<String> names = new ArrayList<>();
        for (int index = 0; index < element.children(); index++) {
            Element child = rest.next();
            check(column, child, rest);
            names.add(child.name());
        }
        Optional<String> clash = Sql.clash(names);
        if (clash.isPresent()) {
            throw new IOException("column '" + column + "' has a field '" + clash.get()
                    + "' whose name is empty or repeats another, letter case aside. Convert the file to Arrow.");
        }
    }

    @Override
    public List<String> columns() {
        return columns;
    }

    @Override
    public Rows read(Request request) throws IOException {
        List<Field> stored = storedFields();
        ArrowReader reader = database.stream("FROM " + table(), columns, request.batchRows());
        return new Rows(
                new Batches(allocator, reader, restore(Fields.of(reader), stored)), request.arguments(), List.of());
    }

    @Override
    public Optional<String> inPlace() throws IOException {
        boolean durations = storedFields().stream()
                .flatMap(Fields::tree)
                .anyMatch(part -> part.getType() instanceof ArrowType.Duration);
        return durations || Sql.clash(columns).isPresent() ? Optional.empty() : Optional.of(table());
    }

    private String table() throws IOException {
        return table(needsNanoseconds() ? "timestamp_ns" : "timestamp");
    }

    private String table(String int96Type) {
        return "read_parquet(" + path + ", hive_partitioning = false, int96_as = '" + int96Type + "')";
    }

    /** The old INT96 timestamp has both nanoseconds and any year. An Arrow timestamp has one of the two. */
    private boolean needsNanoseconds() throws IOException {
        boolean nanoseconds = false;
        String distant = null;
        for (int index : int96Columns) {
            String text = "#" + (index + 1) + "::VARCHAR";
            List<Boolean> found = database.list(
                            "SELECT bool_or(regexp_matches(" + text + ", ':\\d\\d\\.\\d{7}')), bool_or(contains(" + text
                                    + ", 'infinity')) FROM " + table("timestamp_ns"),
                            row -> List.of(row.getBoolean(1), row.getBoolean(2)))
                    .get(0);
            nanoseconds |= found.get(0);
            distant = found.get(1) ? columns.get(index) : distant;
        }
        if (nanoseconds && distant != null) {
            throw new IOException("it has INT96 timestamps with nanoseconds, and in column '" + distant
                    + "' years that those cannot reach.");
        }
        return nanoseconds;
    }

    private List<Field> storedFields() throws IOException {
        List<String> stored = database.list(
                "SELECT decode(value) FROM parquet_kv_metadata(" + path + ") WHERE key = '" + ARROW_SCHEMA + "'",
                row -> row.getString(1));
        if (stored.isEmpty()) {
            return List.of();
        }
        try {
            return Schema.deserializeMessage(
                            ByteBuffer.wrap(Base64.getMimeDecoder().decode(stored.get(0))))
                    .getFields();
        } catch (RuntimeException e) {
            throw new IOException(ArrowSource.unreadableSchema(e), e);
        }
    }

    private static List<Field> restore(List<Field> fields, List<Field> stored) {
        if (fields.size() != stored.size()) {
            return fields;
        }
        List<Field> restored = new ArrayList<>();
        for (int index = 0; index < fields.size(); index++) {
            Field field = fields.get(index);
            Field original = stored.get(index);
            restored.add(Fields.retyped(
                    field,
                    restore(field.getType(), original.getType()),
                    restore(field.getChildren(), original.getChildren())));
        }
        return restored;
    }

    private static ArrowType restore(ArrowType type, ArrowType stored) {
        if (stored instanceof ArrowType.Duration && type.equals(new ArrowType.Int(64, true))) {
            return stored;
        }
        if (stored instanceof ArrowType.Timestamp original && type instanceof ArrowType.Timestamp read) {
            return new ArrowType.Timestamp(read.getUnit(), original.getTimezone());
        }
        return type;
    }
}
