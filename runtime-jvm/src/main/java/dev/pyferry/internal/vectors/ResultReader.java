package dev.pyferry.internal.vectors;

import dev.pyferry.internal.plan.Failures;
import dev.pyferry.internal.plan.Plan;
import java.io.IOException;
import java.lang.ref.Reference;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** The results of any shape, as an ArrowReader. It owns its inputs, which are pulled only inside loadNextBatch. */
final class ResultReader extends ArrowReader {
    final List<ArrowReader> inputs;
    private final Runnable release;
    private final Schema schema;
    private final Producer producer;
    /** Thrown again and again: a failed stream must never look like a finished one. */
    private @Nullable Throwable failure;

    private boolean stopped;
    private boolean closed;
    private final BooleanSupplier unwatch;

    /** @param fields as an IPC message would give them */
    ResultReader(List<ArrowReader> inputs, List<Inputs> borrowers, List<Field> fields, Plan plan, Producer producer) {
        super(borrowers.get(0).allocator);
        this.inputs = inputs;
        this.schema = new Schema(fields);
        this.producer = producer;
        release = () -> {
            producer.close();
            borrowers.forEach(Inputs::release);
        };
        // A reader that is dropped unclosed would keep a worker, or its shared memory, for ever.
        unwatch = plan.pool().reaper.watch(this, release);
    }

    @Override
    protected Schema readSchema() {
        return schema;
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        if (closed) {
            throw new IllegalStateException("This reader is closed.");
        }
        try {
            if (!stopped && producer.next(getVectorSchemaRoot(), this)) {
                return true;
            }
            stop();
        } catch (IOException | RuntimeException | Error e) {
            failure = e;
            stop();
        } finally {
            Reference.reachabilityFence(this);
        }
        getVectorSchemaRoot().clear();
        Failures.rethrow(failure);
        return false;
    }

    @Override
    public long bytesRead() {
        return inputs.stream().mapToLong(ArrowReader::bytesRead).sum();
    }

    @Override
    public void close(boolean closeInputs) throws IOException {
        if (!closed) {
            closed = true;
            stop();
            super.close(closeInputs);
        }
    }

    private void stop() {
        stopped = true;
        if (unwatch.getAsBoolean()) {
            release.run();
        }
    }

    @Override
    protected void closeReadSource() throws IOException {
        try {
            inputs.get(0).close();
        } finally {
            for (ArrowReader other : inputs.subList(1, inputs.size())) {
                other.close();
            }
        }
    }
}
