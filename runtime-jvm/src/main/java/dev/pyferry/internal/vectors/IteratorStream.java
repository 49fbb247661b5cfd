package dev.pyferry.internal.vectors;

import dev.pyferry.internal.run.StreamRun;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;

/** An iterator function as a column. It may yield its values in batches of other sizes; they are matched by count. */
final class IteratorStream implements Producer {
    private record Pending(PendingBatch output, Backlog backlog) {}

    private final String label;
    private final List<Backlog> backlogs;
    private final Deque<Pending> pending = new ArrayDeque<>();
    private final StreamRun<BatchFeeder.Origin> flow;

    IteratorStream(ArrowReader input, Projection projection, Set<Long> keptDictionaries) {
        int calls = projection.plan.request().functions().get(0).spec().parallel();
        label = projection.plan.label();
        backlogs = Stream.generate(Backlog::new).limit(calls).toList();
        flow = new StreamRun<>(
                projection.plan,
                new BatchFeeder(
                        input,
                        projection.inputs,
                        projection.plan,
                        calls,
                        (root, call) -> pending.add(new Pending(
                                new PendingBatch(projection, root, input, keptDictionaries), backlogs.get(call)))));
    }

    @Override
    public boolean next(VectorSchemaRoot output, DictionaryProvider dictionaries) throws IOException {
        while (!isReady()) {
            StreamRun.Output<BatchFeeder.Origin> results = flow.next();
            if (results != null) {
                backlogs.get(results.tag().call()).add(results.column());
            } else if (pending.isEmpty() && backlogs.stream().allMatch(backlog -> backlog.rows() == 0)) {
                return false;
            } else if (!isReady()) {
                throw Backlog.mismatch(label);
            }
        }
        Pending next = pending.element();
        next.output.finish(next.backlog.take(next.output.rows), output, dictionaries);
        pending.remove().output.close();
        return true;
    }

    private boolean isReady() {
        return !pending.isEmpty() && pending.element().backlog.rows() >= pending.element().output.rows;
    }

    @Override
    public void close() {
        flow.close();
        pending.forEach(batch -> batch.output.close());
        pending.clear();
    }
}
