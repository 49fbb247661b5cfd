package dev.pyferry.cli.files;

import dev.pyferry.duckdb.Sql;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Reads Parquet. The format has no durations and no zone names: Arrow's writers keep those in a
 * copy of their schema, which DuckDB ignores and this class puts back.
 */
final class ParquetSource implements Source {
    static final String ARROW_SCHEMA = "ARROW:schema";

    /**
     * An entry of a file's schema, which lists a tree depth first.
     *
     * @param oldUtc whether it is a timestamp with only the old annotation, which means UTC. DuckDB reads that as naive
     */
    private record Element(String name, int children, int precision, String type, boolean int96, boolean oldUtc) {
        @Override
        public String toString() {
            return "'" + name + "' " + (int96 ? "INT96" : oldUtc ? "TIMESTAMP in UTC" : type);
        }
    }

    private @Nullable Path partitions;
    private final DuckDb database;
    private final BufferAllocator allocator;
    private final StringJoiner files = new StringJoiner(", ", "[", "]");
    private final List<String> columns = new ArrayList<>();
    private final Set<Integer> int96Columns = new TreeSet<>();
    private List<Element> schema = List.of();
    private List<Field> stored = List.of();

    /** @param partitions the pattern of the files, if their folders' names hold further columns. Those are text */
    ParquetSource(@Nullable Path partitions, DuckDb database, BufferAllocator allocator) {
        this.partitions = partitions;
        this.database = database;
        this.allocator = allocator;
    }

    /**
     * All files must have the same schema, because DuckDB would cast each to the first one's types and drop its other
     * columns.
     */
    @Override
    public void add(Path file, Format format) throws IOException {
        String path = Sql.literal(file);
        files.add(path);
        List<Element> found = database.list(
                "SELECT name, num_children, precision, coalesce(duckdb_type, 'nested'), type = 'INT96',"
                        + " converted_type LIKE 'TIMESTAMP%' AND logical_type IS NULL FROM parquet_schema(" + path
                        + ") OFFSET 1",
                row -> new Element(
                        row.getString(1),
                        row.getInt(2),
                        row.getInt(3),
                        row.getString(4),
                        row.getBoolean(5),
                        row.getBoolean(6)));
        if (!schema.isEmpty()) {
            requireAlike(found, schema);
            requireAlike(restoredTypes(storedFields(path)), restoredTypes(stored));
            return;
        }
        schema = found;
        stored = storedFields(path);
        Iterator<Element> elements = schema.iterator();
        while (elements.hasNext()) {
            Element column = elements.next();
            check(column.name(), column, elements);
            columns.add(column.name());
        }
        if (partitions != null) {
            addFolderColumns(partitions);
        }
    }

    /**
     * Adds the columns whose values are in the folders' names. If the files have such a column too, theirs must be
     * used: DuckDB would replace it with the folder's value, which may differ.
     */
    private void addFolderColumns(Path pattern) throws IOException {
        List<String> added = database.list(
                "FROM (DESCRIBE FROM " + table("timestamp") + ") OFFSET " + columns.size(), row -> row.getString(1));
        String first = database.list(
                        "FROM glob(" + Sql.literal(pattern.toAbsolutePath()) + ") LIMIT 1", row -> row.getString(1))
                .get(0)
                .toLowerCase(Locale.ROOT);
        for (String column : columns) {
            if (first.contains("/" + column.toLowerCase(Locale.ROOT) + "=")) {
                if (!added.isEmpty()) {
                    throw new IOException("column '" + column + "' is both in the file and in a folder's name, while '"
                            + added.get(0) + "' is only in a folder's name. Read one folder at a time.");
                }
                partitions = null;
            }
        }
        columns.addAll(added);
    }

    private static void requireAlike(List<?> found, List<?> first) throws IOException {
        int index = Arrays.mismatch(found.toArray(), first.toArray());
        if (index >= 0) {
            throw Source.unlikeFirst(
                    index < found.size() ? found.get(index) : "nothing",
                    index < first.size() ? first.get(index) : "nothing");
        }
    }

    /** Returns the types that only the stored Arrow schema records: durations, and timestamps with a zone. */
    private static List<ArrowType> restoredTypes(List<Field> stored) {
        return stored.stream()
                .flatMap(Fields::tree)
                .map(Field::getType)
                .filter(type -> type instanceof ArrowType.Duration
                        || (type instanceof ArrowType.Timestamp timestamp && timestamp.getTimezone() != null))
                .toList();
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
        ArrowReader reader = database.stream("FROM " + table(), columns, request.batchRows());
        Iterator<Element> timestamps = schema.stream()
                .filter(element -> element.type().startsWith("TIMESTAMP"))
                .iterator();
        List<Field> fields = restore(withOldUtc(Fields.of(reader), timestamps), stored);
        return new Rows(new Batches(allocator, reader, fields), request.arguments(), List.of());
    }

    /**
     * Gives the zone UTC to timestamps with the old annotation. The Arrow fields and the Parquet schema list their
     * timestamps in the same order.
     */
    private static List<Field> withOldUtc(List<Field> fields, Iterator<Element> timestamps) {
        List<Field> zoned = new ArrayList<>();
        for (Field field : fields) {
            ArrowType type = field.getType() instanceof ArrowType.Timestamp read
                            && timestamps.next().oldUtc()
                    ? new ArrowType.Timestamp(read.getUnit(), "UTC")
                    : field.getType();
            zoned.add(Fields.retyped(field, type, withOldUtc(field.getChildren(), timestamps)));
        }
        return zoned;
    }

    @Override
    public Optional<String> inPlace() throws IOException {
        boolean misread = restoredTypes(stored).stream().anyMatch(ArrowType.Duration.class::isInstance)
                || schema.stream().anyMatch(Element::oldUtc)
                || Sql.clash(columns).isPresent();
        return misread ? Optional.empty() : Optional.of(table());
    }

    private String table() throws IOException {
        return table(needsNanoseconds() ? "timestamp_ns" : "timestamp");
    }

    private String table(String int96Type) {
        return "read_parquet("
                + (partitions == null
                        ? files + ", hive_partitioning = false"
                        : Sql.literal(partitions.toAbsolutePath())
                                + ", hive_partitioning = true, hive_types_autocast = false")
                + ", int96_as = '" + int96Type + "')";
    }

    /**
     * Decides how to read INT96 timestamps. They can have both nanoseconds and any year, while an Arrow timestamp can
     * have only one of the two.
     */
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
            // INT96 counts days from 4713 BC. Spark's count overflows after the year 287000, and comes out far below
            // that.
            String overflowed = "SELECT 1 FROM " + table("timestamp") + " WHERE regexp_matches(" + text
                    + ", '\\d{5}-\\d\\d-\\d\\d \\(BC\\)') LIMIT 1";
            if (found.get(1) && !database.list(overflowed, row -> true).isEmpty()) {
                throw new IOException(
                        "column '" + columns.get(index) + "' has an INT96 timestamp whose year is out of range.");
            }
        }
        if (nanoseconds && distant != null) {
            throw new IOException("it has INT96 timestamps with nanoseconds, and in column '" + distant
                    + "' years that those cannot reach.");
        }
        return nanoseconds;
    }

    private List<Field> storedFields(String path) throws IOException {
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
        if (fields.size() < stored.size()) {
            return fields;
        }
        // The columns that come from folders' names are last, and are not in the stored schema.
        List<Field> restored = new ArrayList<>(fields);
        for (int index = 0; index < stored.size(); index++) {
            Field field = fields.get(index);
            Field original = stored.get(index);
            restored.set(
                    index,
                    Fields.retyped(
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
