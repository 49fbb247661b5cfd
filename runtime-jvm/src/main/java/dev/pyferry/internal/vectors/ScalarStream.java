package dev.pyferry.internal.vectors;

import dev.pyferry.Shape;
import dev.pyferry.internal.plan.Failures;
import dev.pyferry.internal.plan.Library;
import dev.pyferry.internal.run.Batch;
import dev.pyferry.internal.run.ScalarRun;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.util.DictionaryUtility;
import org.jspecify.annotations.Nullable;

/**
 * Runs scalar functions over a stream, and gives one batch out for each batch in.
 *
 * <p>The input's current batch is lent to the run, which copies it straight to the workers. The next is pulled once
 * that is done. If the input fails, the batches that were read before it are still delivered first.
 */
public final class ScalarStream implements Producer {
    private record Pending(Batch result, PendingBatch output) {}

    private final ArrowReader input;
    private final Projection projection;
    private final Set<Long> keptDictionaries;
    private final ScalarRun run;
    private final Deque<Pending> pending = new ArrayDeque<>();
    private boolean inputEnded;
    private @Nullable Exception inputFailure;

    private ScalarStream(ArrowReader input, Projection projection, Set<Long> keptDictionaries) {
        this.input = input;
        this.projection = projection;
        this.keptDictionaries = keptDictionaries;
        run = new ScalarRun(projection.plan);
    }

    public static ArrowReader open(Library library, ArrowReader input, List<Term.Named> terms, boolean append) {
        Projection projection = new Projection(library, Readers.root(input), input, terms, append, true);
        Set<Long> kept = new HashSet<>();
        List<Field> fields = projection.fields.stream()
                .map(field -> DictionaryUtility.toMessageFormat(field, input, kept))
                .toList();
        Producer producer = projection.plan.shape() == Shape.ITERATOR
                ? new IteratorStream(input, projection, kept)
                : new ScalarStream(input, projection, kept);
        return new ResultReader(List.of(input), List.of(projection.inputs), fields, projection.plan, producer);
    }

    @Override
    public boolean next(VectorSchemaRoot output, DictionaryProvider dictionaries) throws IOException {
        while (true) {
            while (hasRoom() && run.isHungry()) {
                pull();
            }
            Pending next = pending.peek();
            if (next == null) {
                Failures.rethrow(inputFailure);
                return false;
            }
            if (run.await(next.result, hasRoom())) {
                next.output.finish(next.result, output, dictionaries);
                run.release();
                pending.remove().output.close();
                return true;
            }
        }
    }

    private boolean hasRoom() {
        return !inputEnded && pending.size() < run.window();
    }

    private void pull() {
        PendingBatch output = null;
        try {
            var columns = projection.inputs.pull(input);
            inputEnded = columns == null;
            if (columns != null) {
                VectorSchemaRoot root = input.getVectorSchemaRoot();
                output = new PendingBatch(projection, root, input, keptDictionaries);
                pending.add(new Pending(run.submit(columns, root.getRowCount()), output));
            }
        } catch (IOException | RuntimeException e) {
            if (output != null) {
                output.close();
            }
            inputFailure = e;
            inputEnded = true;
        }
    }

    @Override
    public void close() {
        run.close();
        pending.forEach(batch -> batch.output.close());
        pending.clear();
    }
}
