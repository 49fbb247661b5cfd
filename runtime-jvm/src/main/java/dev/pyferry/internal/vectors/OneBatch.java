package dev.pyferry.internal.vectors;

import dev.pyferry.internal.columns.Packing;
import dev.pyferry.internal.plan.Library;
import dev.pyferry.internal.run.Batch;
import dev.pyferry.internal.run.OneShot;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;

/** Scalar functions over one batch, as a new root that the caller owns. */
public final class OneBatch {
    private OneBatch() {}

    public static VectorSchemaRoot apply(
            Library library, VectorSchemaRoot input, List<Term.Named> terms, boolean append) {
        Projection projection = new Projection(library, input, ArrowTypes.NO_DICTIONARIES, terms, append, false);
        try (PendingBatch output = new PendingBatch(projection, input, ArrowTypes.NO_DICTIONARIES, Set.of())) {
            return OneShot.run(
                    projection.plan,
                    projection.inputs.borrow(input),
                    input.getRowCount(),
                    batch -> finish(projection, output, batch));
        }
    }

    /** The input is copied, so the caller may change or close it at once. */
    public static CompletableFuture<VectorSchemaRoot> applyAsync(
            Library library, VectorSchemaRoot input, List<Term.Named> terms, boolean append) {
        Projection projection = new Projection(library, input, ArrowTypes.NO_DICTIONARIES, terms, append, false);
        var arguments =
                projection.inputs.borrow(input).stream().map(Packing::copy).toList();
        PendingBatch output = new PendingBatch(projection, input, ArrowTypes.NO_DICTIONARIES, Set.of());
        return OneShot.start(
                projection.plan,
                arguments,
                input.getRowCount(),
                batch -> finish(projection, output, batch),
                output::close,
                VectorSchemaRoot::close);
    }

    private static VectorSchemaRoot finish(Projection projection, PendingBatch output, Batch batch) {
        VectorSchemaRoot root = VectorSchemaRoot.create(new Schema(projection.fields), projection.inputs.allocator);
        try {
            output.finish(batch.slices(), root, ArrowTypes.NO_DICTIONARIES);
            return root;
        } catch (RuntimeException | Error e) {
            root.close();
            throw e;
        }
    }
}
