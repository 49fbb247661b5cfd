package dev.pyferry.internal.vectors;

import dev.pyferry.internal.columns.Packing;
import dev.pyferry.internal.plan.Library;
import dev.pyferry.internal.run.Batch;
import dev.pyferry.internal.run.OneShot;
import dev.pyferry.internal.run.ScalarRun;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Runs scalar functions over one batch, and returns a new root that the caller owns. An instance keeps its last {@link
 * Projection} for as long as the calls are alike, as DuckDB's chunks are, because making one takes a quarter of the
 * host's time for a small batch.
 */
public final class OneBatch {
    private record Prepared(List<Term.Named> terms, Schema schema, Projection projection) {}

    private final Library library;
    private volatile @Nullable Prepared last;

    public OneBatch(Library library) {
        this.library = library;
    }

    /** Returns the results without the input's columns. There must be one term, which calls a function on columns. */
    public VectorSchemaRoot apply(VectorSchemaRoot input, List<Term.Named> terms) {
        Prepared known = last;
        if (known == null
                || !known.terms.equals(terms)
                || !known.schema.equals(input.getSchema())
                || !known.projection.inputs.fits(input)) {
            Projection projection = new Projection(library, input, ArrowTypes.NO_DICTIONARIES, terms, false, false);
            known = new Prepared(terms, input.getSchema(), projection);
            last = known;
        }
        return apply(known.projection, input);
    }

    public static VectorSchemaRoot apply(
            Library library, VectorSchemaRoot input, List<Term.Named> terms, boolean append) {
        return apply(new Projection(library, input, ArrowTypes.NO_DICTIONARIES, terms, append, false), input);
    }

    private static VectorSchemaRoot apply(Projection projection, VectorSchemaRoot input) {
        try (PendingBatch output = new PendingBatch(projection, input, ArrowTypes.NO_DICTIONARIES, Set.of())) {
            return ScalarRun.call(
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
            output.finish(batch, root, ArrowTypes.NO_DICTIONARIES);
            return root;
        } catch (RuntimeException | Error e) {
            root.close();
            throw e;
        }
    }
}
