package dev.pyferry.spark.internal.catalyst;

import dev.pyferry.BindingException;
import dev.pyferry.PythonPool;
import dev.pyferry.Shape;
import dev.pyferry.Tally;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.util.ArrowUtils;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.TaskCompletionListener;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/**
 * Runs one partition through Python. It owns a lease of the pool, an allocator and the reader of the results, until the
 * results or the task end. Closing the reader is what stops the Python work of a task that ends early.
 */
final class TaskRun {
    private final Layout layout;
    private final Waiting waiting;
    /** What this run must close, newest first. */
    private final List<AutoCloseable> owned = new ArrayList<>();

    /** The file block of each batch that a scalar function has been given, and whose results are still to come. */
    private final Deque<FileBlock> blocks = new ArrayDeque<>();

    TaskRun(Layout layout) {
        this.layout = layout;
        waiting = new Waiting(TaskContext.get());
        TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> close());
    }

    static BufferAllocator newAllocator() {
        return ArrowUtils.rootAllocator().newChildAllocator("pyferry", 0, Long.MAX_VALUE);
    }

    Iterator<ColumnarBatch> batches(Iterator<ColumnarBatch> input) {
        return run(List.of(new Batcher.OfBatches(layout, input)), layout.kept().size());
    }

    /** @param inputs a partition of each child */
    Iterator<InternalRow> rows(List<Iterator<InternalRow>> inputs) {
        if (layout.trip().isOfRows() && !inputs.get(0).hasNext()) {
            return inputs.get(0);
        }
        List<Batcher.OfRows> batchers = IntStream.range(0, inputs.size())
                .mapToObj(side -> new Batcher.OfRows(layout, side, inputs.get(side)))
                .toList();
        return new OutputRows(
                layout, batchers.get(0), run(batchers, layout.kept().isEmpty() ? 0 : 1));
    }

    /** @param kept how many columns at the end of each batch pass through */
    private Iterator<ColumnarBatch> run(List<? extends Batcher> batchers, int kept) {
        Call.Pool wanted = layout.trip().first().pool();
        ArrowReader output = waiting.forPython(() -> {
            PythonPool pool = own(wanted.lease()).pool();
            TaskCounters counters = own(new TaskCounters(pool, wanted.shipment().counts()));
            TaskFacts facts = TaskFacts.of(TaskContext.get(), counters.prefix);
            Tally tally = new Tally();
            own(() -> layout.metrics().add(tally.statistics()));
            Trip trip = layout.trip().with(udf -> facts.bindTo(udf).tally(tally));

            BufferAllocator allocator = own(newAllocator());
            List<ArrowReader> inputs = new ArrayList<>();
            for (Batcher batcher : batchers) {
                Input.Filler filler = root -> waiting.forSpark(() -> fill(batcher, root));
                inputs.add(own(new Input(allocator, trip.fields(inputs.size(), batcher.types), filler)));
            }
            return own(trip.open(pool, inputs, kept));
        });
        return new Results(output, kept + layout.results().size());
    }

    private int fill(Batcher batcher, VectorSchemaRoot root) {
        int rows = batcher.fill(root);
        layout.metrics().rowsIn().add(rows);
        if (rows > 0 && layout.trip().shape() == Shape.SCALAR) {
            blocks.add(batcher.block());
        }
        return rows;
    }

    private <T extends AutoCloseable> T own(T resource) {
        owned.add(0, resource);
        return resource;
    }

    private void close() {
        List<AutoCloseable> closing = List.copyOf(owned);
        owned.clear();
        AutoCloseables.closeNoChecked(AutoCloseables.all(closing));
    }

    /**
     * A batch that ignores being closed. Spark closes each batch that it has read, but the vectors belong to the
     * reader, which loads the next batch into them.
     */
    private static final class Lent extends ColumnarBatch {
        Lent(ColumnVector[] columns, int rows) {
            super(columns, rows);
        }

        @Override
        public void close() {}

        @Override
        public void closeIfFreeable() {}
    }

    /** A batch is valid until the next is asked for. */
    private final class Results extends AbstractIterator<ColumnarBatch> {
        private final ArrowReader reader;
        private final VectorSchemaRoot root;
        private final List<FieldVector> vectors;
        private boolean loaded;

        Results(ArrowReader reader, int columns) {
            this.reader = reader;
            try {
                root = reader.getVectorSchemaRoot();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            vectors = last(root.getFieldVectors(), columns);
            checkTypes();
        }

        /**
         * Checks that the results have the types that the driver planned. Spark would read their memory as those types
         * regardless.
         */
        private void checkTypes() {
            List<DataType> planned = layout.results();
            List<Field> found = last(root.getSchema().getFields(), planned.size());
            int keys = layout.trip().shape() == Shape.AGGREGATE ? layout.trip().keys() : 0;
            for (int i = keys; i < planned.size(); i++) {
                if (found.size() < planned.size()
                        || !Types.toSpark(found.get(i)).equals(planned.get(i))) {
                    throw new BindingException(layout.trip().calls() + " returns " + found + " on this executor, but "
                            + planned + " on the driver. Give both the same Python packages and variables.");
                }
            }
        }

        private static <T> List<T> last(List<T> all, int count) {
            return all.subList(Math.max(0, all.size() - count), all.size());
        }

        @Override
        public boolean hasNext() {
            while (!loaded && !owned.isEmpty()) {
                if (waiting.forPython(this::load)) {
                    loaded = root.getRowCount() > 0;
                    layout.metrics().rowsOut().add(root.getRowCount());
                    Objects.requireNonNullElse(blocks.poll(), FileBlock.NONE).makeCurrent();
                } else {
                    // A task may go on to other partitions, as after coalesce.
                    close();
                    FileBlock.NONE.makeCurrent();
                }
            }
            return loaded;
        }

        private boolean load() {
            try {
                return reader.loadNextBatch();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public ColumnarBatch next() {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            loaded = false;
            return new Lent(vectors.stream().map(RawColumn::of).toArray(ColumnVector[]::new), root.getRowCount());
        }
    }
}
