package dev.pyferry.cli.files;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.flatbuf.Endianness;
import org.apache.arrow.flatbuf.Footer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryEncoder;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.UnionMode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Reads Arrow IPC, in the file or the stream format. Dictionaries are decoded, because a stream may
 * replace one midway, which no output format can follow.
 */
final class ArrowSource implements Source {
    private static final int FILE_TRAILER_BYTES = 10;

    private final BufferAllocator allocator;
    private final List<Path> files = new ArrayList<>();
    private List<Field> fields = List.of();

    ArrowSource(BufferAllocator allocator) {
        this.allocator = allocator;
    }

    @Override
    public void add(Path file, Format format) throws IOException {
        List<Field> found;
        try {
            found = storedFields(file);
        } catch (RuntimeException e) {
            throw new IOException(unreadableSchema(e), e);
        }
        for (Field column : found) {
            for (Field part : Fields.tree(column).toList()) {
                Optional<String> flaw = flaw(column, part);
                if (flaw.isPresent()) {
                    throw new IOException("column '" + column.getName() + "' " + flaw.get());
                }
            }
        }
        found = found.stream().map(ArrowSource::decoded).toList();
        if (files.isEmpty()) {
            fields = found;
        } else if (!found.equals(fields)) {
            throw Source.unlikeFirst("the columns " + found, fields);
        }
        files.add(file);
    }

    /**
     * Says why a field cannot be read, if Arrow's Java vectors would get it wrong. They keep only one field of each
     * name, and they renumber the types of a sparse union.
     */
    private static Optional<String> flaw(Field column, Field part) {
        List<String> names = Fields.names(part.getChildren());
        if (part.getType() instanceof ArrowType.Union union && union.getMode() == UnionMode.Sparse) {
            return Optional.of("holds a sparse union. Make it a struct first.");
        } else if (!part.equals(column) && part.getDictionary() != null) {
            return Optional.of("has a nested dictionary. Decode it first.");
        }
        return names.stream()
                .filter(name -> names.indexOf(name) != names.lastIndexOf(name))
                .map(name -> "has two fields called '" + name + "'. Rename one.")
                .findFirst();
    }

    /**
     * Reads the schema directly from the file. Arrow's readers do not show its byte order, and would read a big-endian
     * file as if it were little-endian.
     */
    private static List<Field> storedFields(Path file) throws IOException {
        org.apache.arrow.flatbuf.Schema schema;
        try (FileChannel channel = FileChannel.open(file)) {
            if (isStream(file)) {
                schema = (org.apache.arrow.flatbuf.Schema) MessageSerializer.readMessage(new ReadChannel(channel))
                        .getMessage()
                        .header(new org.apache.arrow.flatbuf.Schema());
            } else {
                long end = channel.size() - FILE_TRAILER_BYTES;
                int length = channel.map(MapMode.READ_ONLY, end, Integer.BYTES)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .getInt();
                schema = Footer.getRootAsFooter(channel.map(MapMode.READ_ONLY, end - length, length))
                        .schema();
            }
        }
        if (schema.endianness() != Endianness.Little) {
            throw new IOException("it is big-endian. Read it with pyarrow and write it again.");
        }
        return Schema.convertSchema(schema).getFields();
    }

    @Override
    public List<String> columns() {
        return Fields.names(fields);
    }

    @Override
    public Rows read(Request request) throws IOException {
        Batches batches = new Batches(allocator, open(files.get(0)), fields) {
            private int current;

            @Override
            public boolean loadNextBatch() {
                try {
                    while (!super.loadNextBatch()) {
                        if (current + 1 == files.size()) {
                            return false;
                        }
                        ArrowReader finished = source;
                        source = open(files.get(++current));
                        finished.close();
                    }
                    return true;
                } catch (IOException | RuntimeException e) {
                    throw new FileException("Cannot read " + files.get(current) + ": " + damaged(e), e);
                }
            }

            @Override
            void load(List<FieldVector> columns, int rows) throws IOException {
                List<FieldVector> plain = new ArrayList<>(columns);
                try {
                    for (int index = 0; index < plain.size(); index++) {
                        FieldVector column = columns.get(index);
                        if (column.getField().getDictionary() != null) {
                            Dictionary values = source.lookup(
                                    column.getField().getDictionary().getId());
                            plain.set(index, (FieldVector) DictionaryEncoder.decode(column, values, allocator));
                        }
                    }
                    super.load(plain, rows);
                } finally {
                    plain.stream().filter(column -> !columns.contains(column)).forEach(FieldVector::close);
                }
            }
        };
        return new Rows(batches, request.arguments(), List.of());
    }

    private ArrowReader open(Path file) throws IOException {
        return isStream(file)
                ? new ArrowStreamReader(FileChannel.open(file), allocator, CommonsCompressionFactory.INSTANCE)
                : new ArrowFileReader(FileChannel.open(file), allocator, CommonsCompressionFactory.INSTANCE);
    }

    private static boolean isStream(Path file) throws IOException {
        try (InputStream bytes = Files.newInputStream(file)) {
            String start = new String(bytes.readNBytes(6), StandardCharsets.ISO_8859_1);
            if (!start.equals("ARROW1") && !start.startsWith("\u00ff".repeat(4))) {
                throw new IOException("it is neither an Arrow IPC file nor an Arrow IPC stream.");
            }
            return !start.equals("ARROW1");
        }
    }

    /** In a stored schema, a field with a dictionary has the type of its values. */
    private static Field decoded(Field field) {
        return field.getDictionary() == null
                ? field
                : new Field(field.getName(), FieldType.nullable(field.getType()), field.getChildren());
    }

    static String unreadableSchema(RuntimeException cause) {
        return String.valueOf(cause.getMessage()).contains("128-bit and 256-bit decimal")
                ? "it has a decimal32 or decimal64 column. Cast that to decimal128 first."
                : damaged(cause);
    }

    private static String damaged(Exception cause) {
        return "it is cut short or damaged (" + cause.getMessage() + ").";
    }
}
