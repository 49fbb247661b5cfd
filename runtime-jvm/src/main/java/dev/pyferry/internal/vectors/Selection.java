package dev.pyferry.internal.vectors;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Some columns of the last of the {@link Stages}, under new names. It shares their buffers, and owns all the stages. */
final class Selection extends ArrowReader {
    /** A column by its position, and its name in the output. */
    record Pick(int position, String name) {}

    final ArrowReader input;
    private final List<ArrowReader> stages;
    private final ArrowReader last;
    private final List<Pick> picks;
    private final VectorSchemaRoot output;

    /** @param stages the last one first */
    Selection(BufferAllocator allocator, ArrowReader input, List<ArrowReader> stages, List<Pick> picks) {
        super(allocator);
        this.input = input;
        this.stages = stages;
        this.picks = picks;
        last = stages.get(0);
        List<Field> fields = Readers.root(last).getSchema().getFields();
        output = VectorSchemaRoot.create(
                new Schema(picks.stream()
                        .map(pick -> new Field(
                                pick.name,
                                fields.get(pick.position).getFieldType(),
                                fields.get(pick.position).getChildren()))
                        .toList()),
                allocator);
    }

    @Override
    public VectorSchemaRoot getVectorSchemaRoot() {
        return output;
    }

    @Override
    protected Schema readSchema() {
        return output.getSchema();
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        output.clear();
        if (!last.loadNextBatch()) {
            return false;
        }
        VectorSchemaRoot all = last.getVectorSchemaRoot();
        VectorSchemaRoot picked = new VectorSchemaRoot(
                picks.stream().map(pick -> all.getVector(pick.position)).toList());
        try (ArrowRecordBatch batch = new VectorUnloader(picked).getRecordBatch()) {
            new VectorLoader(output).load(batch);
        }
        return true;
    }

    @Override
    public Dictionary lookup(long id) {
        return last.lookup(id);
    }

    @Override
    public Set<Long> getDictionaryIds() {
        return last.getDictionaryIds();
    }

    @Override
    public Map<Long, Dictionary> getDictionaryVectors() throws IOException {
        return last.getDictionaryVectors();
    }

    @Override
    public long bytesRead() {
        return input.bytesRead();
    }

    @Override
    public void close(boolean closeInput) throws IOException {
        output.close();
        for (ArrowReader stage : stages) {
            stage.close(false);
        }
        if (closeInput) {
            closeReadSource();
        }
    }

    @Override
    protected void closeReadSource() throws IOException {
        input.close();
    }
}
