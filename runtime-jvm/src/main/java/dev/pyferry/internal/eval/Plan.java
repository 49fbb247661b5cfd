package dev.pyferry.internal.eval;

import dev.pyferry.ConversionException;
import dev.pyferry.Mode;
import dev.pyferry.Shape;
import dev.pyferry.internal.codec.Codec;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.Slice;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.memory.Payload;
import dev.pyferry.internal.pool.Client;
import dev.pyferry.internal.pool.Job;
import dev.pyferry.internal.protocol.Frame;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A recipe that the workers know by its id, with the rules for sizing its jobs. Where several functions share a trip,
 * the strictest setting of any of them holds.
 */
public final class Plan {
    public static final long MAX_JOB_BYTES = 4 << 20;

    /** The most that a frame can hold beside its own fields. */
    public static final long MAX_BODY_BYTES = Frame.MAX_PAYLOAD_BYTES - 64;

    private static final int DEFAULT_BATCH_ROWS = 131_072;

    /** Async functions never hold a worker up, so the jobs of all of them may share one. */
    private static final Object ASYNC = new Object();

    private final Engine engine;
    private final int id;
    private final Recipe recipe;
    private final Mode mode;
    private final Codec codec;
    private final String label;
    private final Counters counters;
    private final Type result;
    private final @Nullable Duration timeout;
    private final int batchRows;
    private final int concurrency;
    private final boolean vectorised;
    private final boolean pure;
    private final boolean freeToCut;
    private final boolean keepsBatches;
    private final boolean overlaps;
    private final boolean rowByRow;
    private final Pace pace = Pace.ofBatches();

    Plan(Engine engine, int id, Recipe recipe, Codec codec, String label, Counters counters) {
        this.engine = engine;
        this.id = id;
        this.recipe = recipe;
        this.codec = codec;
        mode = recipe.mode();
        this.label = label;
        this.counters = counters;
        List<Invocation> all = recipe.invocations();
        List<Options> options = all.stream().map(each -> each.use().options()).toList();
        result = recipe.result();
        timeout = options.stream()
                .map(Options::timeout)
                .filter(Objects::nonNull)
                .min(Comparator.naturalOrder())
                .orElse(null);
        concurrency = all.stream()
                .mapToInt(each -> each.use().function().signature().concurrency())
                .max()
                .orElseThrow();
        vectorised = recipe.isVectorised();
        pure = all.stream().allMatch(each -> each.use().isPure());
        freeToCut = all.stream()
                .allMatch(each -> !each.isVectorised(recipe.shape())
                        || (each.use().isPure() && !each.use().takesWholeValues()));
        keepsBatches = !freeToCut && options.get(0).input() == Options.Input.BULK;
        batchRows = all.stream()
                .mapToInt(each -> batchRows(each.use(), keepsBatches))
                .min()
                .orElseThrow();
        overlaps = concurrency > 0 && all.size() == 1 && !all.get(0).hasRowRules();
        // Without a column, a vectorised function could not tell how many rows to return.
        rowByRow = mode == Mode.PICKLE_ROW
                || all.stream()
                        .anyMatch(each -> each.isVectorised(recipe.shape())
                                && each.arguments().isEmpty());
    }

    private static int batchRows(Use use, boolean keepsBatches) {
        if (use.options().batchRows() > 0) {
            return use.options().batchRows();
        }
        int accustomed = use.function().signature().batchRows();
        return keepsBatches ? Integer.MAX_VALUE : accustomed > 0 ? accustomed : DEFAULT_BATCH_ROWS;
    }

    Engine engine() {
        return engine;
    }

    public Recipe recipe() {
        return recipe;
    }

    public Shape shape() {
        return recipe.shape();
    }

    public String label() {
        return label;
    }

    Counters counters() {
        return counters;
    }

    List<Type> arguments() {
        return recipe.columns();
    }

    Type result() {
        return result;
    }

    Payload encode(List<Slice> columns, int rows) {
        // Checked before as well as after, since a pickle is written to the heap first.
        long bytes = 0;
        for (Slice column : columns) {
            bytes += column.bytes();
        }
        checkSize(rows, bytes);
        Payload payload = codec.encode(columns, rows);
        checkSize(rows, payload.size());
        return payload;
    }

    private void checkSize(int rows, long bytes) {
        if (bytes > MAX_BODY_BYTES) {
            throw rows > 1
                    ? batchTooLarge()
                    : new ConversionException(
                            label + " was given a row of " + bytes + " bytes, but the limit is 1 GiB.");
        }
    }

    /** For a plan that {@link #keepsBatches}: one of them is more than a frame can hold. */
    public ConversionException batchTooLarge() {
        return new ConversionException(label + " was given more than 1 GiB in one batch, which is the limit. It is not"
                + " pure, so its lists are cut only where @Bulk(batchRows = ...) says. Ask for smaller batches"
                + " there, or mark it with @Pure if no row's result depends on another row.");
    }

    Codec codec() {
        return codec;
    }

    @Nullable
    Duration timeout() {
        return timeout;
    }

    public int batchRows() {
        return batchRows;
    }

    Pace pace() {
        return pace;
    }

    /** The rows that Python gets through in a short slice of time. */
    public int pacedRows() {
        return pace.rows();
    }

    boolean isolate() {
        return recipe.isolate();
    }

    boolean isPure() {
        return pure;
    }

    public boolean isVectorised() {
        return vectorised;
    }

    /** Whether no function can tell how its rows are put together, so that timing may decide it. */
    public boolean isFreeToCut() {
        return freeToCut;
    }

    /** Whether the caller alone says where a batch ends, so that its size in bytes never cuts it. */
    public boolean keepsBatches() {
        return keepsBatches;
    }

    /** How many rows of an async function a worker runs at once, or 0. */
    int concurrency() {
        return concurrency;
    }

    /** Whether a worker runs its jobs side by side. */
    boolean overlaps() {
        return overlaps;
    }

    Job.Description describe(int calls, boolean poll) {
        return new Job.Description(label, id, calls, poll, timeout != null);
    }

    Client.Lane lane(Object owner, int depth) {
        return overlaps ? new Client.Lane(ASYNC, depth) : new Client.Lane(owner, mode == Mode.PICKLE_ROW ? 1 : depth);
    }

    /** One worker's part of so many rows. Callers who wait side by side keep the workers busy without being cut up. */
    int share(int rows) {
        return (rows - 1) / Math.max(1, engine.workers.size() / Math.max(1, engine.polling.callers.get())) + 1;
    }

    /** How many of the wanted rows one job may take. This depends on the data alone, never on timing. */
    public int fit(List<Column> columns, int from, int wanted) {
        int rows = rowByRow ? 1 : Math.min(wanted, batchRows);
        while (!keepsBatches && rows > 1 && bytes(columns, from, rows) > MAX_JOB_BYTES) {
            rows = (rows + 1) / 2;
        }
        return rows;
    }

    private static long bytes(List<Column> columns, int from, int rows) {
        long bytes = 0;
        for (Column column : columns) {
            bytes += new Slice(column, from, rows).bytes();
        }
        return bytes;
    }
}
