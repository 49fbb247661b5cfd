package dev.pyferry.cli.files;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.util.Text;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** A directory of real files, and ways to move their rows with no function in between. */
abstract class FileTest {
    final BufferAllocator allocator = new RootAllocator();
    final ReadOptions options = new ReadOptions();
    final List<String> notes = new ArrayList<>();
    ArrowType hint = ArrowType.Null.INSTANCE;
    boolean keepFormulas;

    @TempDir
    Path directory;

    @AfterEach
    void leaksNothing() {
        allocator.close();
    }

    Path write(String name, String content) throws IOException {
        return Files.writeString(directory.resolve(name), content);
    }

    Path convert(Path file, String name) throws IOException {
        Path target = directory.resolve(name);
        Output output = new Output(target);
        try (Input input = new Input(file, options, allocator, notes::add);
                ArrowReader rows = input.read(request(output.format())).reader()) {
            output.write(rows, keepFormulas, allocator, notes::add);
        }
        return target;
    }

    String text(Path file, String name) throws IOException {
        return Files.readString(convert(file, name));
    }

    private Request request(Format destination, String... arguments) {
        return new Request(
                List.of(arguments),
                Collections.nCopies(arguments.length, hint),
                List.of(),
                List.of(),
                true,
                List.of("result"),
                destination,
                Request.BATCH_ROWS);
    }

    /** The values that a function would receive from a column. */
    List<Object> argument(Path file, String column) throws IOException {
        List<Object> values = new ArrayList<>();
        try (Input input = new Input(file, options, allocator, notes::add)) {
            Rows rows = input.read(request(Format.CSV, input.column(column, "")));
            try (ArrowReader reader = rows.reader()) {
                FieldVector vector =
                        reader.getVectorSchemaRoot().getVector(rows.arguments().get(0));
                while (reader.loadNextBatch()) {
                    for (int row = 0; row < vector.getValueCount(); row++) {
                        Object value = vector.getObject(row);
                        values.add(value instanceof Text ? value.toString() : value);
                    }
                }
            }
        }
        return values;
    }
}
