package dev.pyferry.internal.vectors;

import dev.pyferry.internal.columns.Slice;
import dev.pyferry.internal.run.Batch;
import dev.pyferry.internal.transport.Lease;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.jspecify.annotations.Nullable;

/** An output batch that waits for its results. It owns copies of the input columns that stay, and their dictionaries. */
final class PendingBatch implements AutoCloseable {
    final int rows;
    private final Projection projection;
    private final List<Buffers> columns = new ArrayList<>();
    private final Map<Long, Buffers> dictionaries = new HashMap<>();

    PendingBatch(
            Projection projection, VectorSchemaRoot input, DictionaryProvider provider, Set<Long> keptDictionaries) {
        this.projection = projection;
        rows = input.getRowCount();
        try {
            for (int source : projection.sources) {
                Buffers column = new Buffers(projection.inputs.allocator);
                columns.add(column);
                if (source >= 0) {
                    column.copy(input.getVector(source));
                }
            }
            for (long id : keptDictionaries) {
                Buffers dictionary = new Buffers(projection.inputs.allocator);
                dictionaries.put(id, dictionary);
                dictionary.copy(provider.lookup(id).getVector());
            }
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    /** The results stay in shared memory if they can be lent, and are copied otherwise. */
    void finish(Batch batch, VectorSchemaRoot output, DictionaryProvider outputDictionaries) {
        List<Slice> answers = batch.slices();
        clear(output);
        Lease lent = batch.lend();
        try (ArrowBuf body = lent == null ? null : Loan.wrap(lent, projection.inputs.allocator)) {
            load(answers, body, output, outputDictionaries);
        }
    }

    void finish(List<Slice> answers, VectorSchemaRoot output, DictionaryProvider outputDictionaries) {
        clear(output);
        load(answers, null, output, outputDictionaries);
    }

    /**
     * Frees the previous batch before the next is loaded. That ends its loan, or lets its memory be used again while it
     * is still in the cache.
     */
    private static void clear(VectorSchemaRoot output) {
        output.getFieldVectors().forEach(FieldVector::clear);
    }

    private void load(
            List<Slice> answers,
            @Nullable ArrowBuf body,
            VectorSchemaRoot output,
            DictionaryProvider outputDictionaries) {
        for (int i = 0; i < columns.size(); i++) {
            int result = ~projection.sources.get(i);
            if (result >= 0) {
                columns.get(i)
                        .join(
                                projection.resultType(result),
                                projection.plan.request().output(result, answers),
                                body);
            }
            columns.get(i).loadInto(output.getVector(i));
        }
        dictionaries.forEach(
                (id, values) -> values.loadInto(outputDictionaries.lookup(id).getVector()));
        output.setRowCount(rows);
    }

    @Override
    public void close() {
        columns.forEach(Buffers::close);
        dictionaries.values().forEach(Buffers::close);
    }
}
