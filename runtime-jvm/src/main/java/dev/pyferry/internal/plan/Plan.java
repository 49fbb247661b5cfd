package dev.pyferry.internal.plan;

import dev.pyferry.ConversionException;
import dev.pyferry.Mode;
import dev.pyferry.OnError;
import dev.pyferry.PyFerryException;
import dev.pyferry.Shape;
import dev.pyferry.internal.codec.Codec;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.Slice;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.memory.Payload;
import dev.pyferry.internal.metrics.Counters;
import dev.pyferry.internal.pool.Pool;
import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.scheduler.JobSource;
import dev.pyferry.internal.scheduler.Traits;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A plan request that the workers know by its id, with the rules for sizing its jobs. Where several functions share a trip,
 * the strictest setting of any of them holds.
 */
public final class Plan {
    public static final long MAX_JOB_BYTES = 4 << 20;

    /** The most that a frame can hold beside its own fields. */
    public static final long MAX_BODY_BYTES = Frame.MAX_PAYLOAD_BYTES - 64;

    private static final int DEFAULT_BATCH_ROWS = 131_072;

    /** Python takes some microseconds for each field of a job, so this many take a good part of a job's usual time. */
    private static final int WIDE_FIELDS = 500;

    private final Pool pool;
    private final Library.Hold hold;

    /** The created object whose method this is. */
    private final Library.@Nullable Hold object;

    private final PlanRequest request;
    private final Codec codec;
    private final String label;
    private final Counters counters;
    private final Type result;
    private final int batchRows;
    private final boolean keepsBatches;
    private final boolean oneRowEach;
    private final Traits traits;

    Plan(Pool pool, Library.Hold hold, PlanRequest request, Codec codec, String label, Counters counters) {
        this(pool, hold, request, codec, label, counters, null);
    }

    private Plan(
            Pool pool,
            Library.Hold hold,
            PlanRequest request,
            Codec codec,
            String label,
            Counters counters,
            Library.@Nullable Hold object) {
        this.object = object;
        this.pool = pool;
        this.hold = hold;
        this.request = request;
        this.codec = codec;
        this.label = label;
        this.counters = counters;
        List<PlanFunction> all = request.functions();
        List<Options> options = all.stream().map(each -> each.spec().options()).toList();
        result = request.result();
        long timeout = options.stream()
                .map(Options::timeout)
                .filter(Objects::nonNull)
                .mapToLong(Duration::toNanos)
                .min()
                .orElse(0);
        int concurrency = all.stream()
                .mapToInt(each -> each.spec().function().signature().concurrency())
                .max()
                .orElseThrow();
        boolean vectorised = request.isVectorised();
        boolean pure = all.stream().allMatch(each -> each.spec().isPure());
        boolean freeToCut = all.stream()
                .allMatch(each -> !each.isVectorised(request.shape())
                        || (each.spec().isPure() && !each.spec().takesWholeValues()));
        keepsBatches = !freeToCut && options.get(0).input() == Options.Input.BULK;
        batchRows = all.stream()
                .mapToInt(each -> batchRows(each.spec(), keepsBatches))
                .min()
                .orElseThrow();
        // Without a column, a vectorised function could not tell how many rows to return.
        oneRowEach = request.mode() == Mode.PICKLE_ROW
                || all.stream()
                        .anyMatch(each -> each.isVectorised(request.shape())
                                && each.arguments().isEmpty());
        boolean rowByRow = !vectorised
                && concurrency == 0
                && all.size() == 1
                && all.get(0).spec().onError() == OnError.FAIL;
        traits = new Traits(
                label,
                pure,
                freeToCut,
                vectorised,
                fields(request.columns()) + fields(List.of(result)) >= WIDE_FIELDS,
                rowByRow,
                concurrency,
                request.awaits(),
                request.mode() != Mode.PICKLE_ROW,
                !request.details().callbacks().isEmpty(),
                timeout);
    }

    private static int fields(List<Type> types) {
        return types.stream().mapToInt(type -> 1 + fields(type.children())).sum();
    }

    private static int batchRows(UdfSpec spec, boolean keepsBatches) {
        if (spec.options().batchRows() > 0) {
            return spec.options().batchRows();
        }
        int accustomed = spec.function().signature().batchRows();
        return keepsBatches ? Integer.MAX_VALUE : accustomed > 0 ? accustomed : DEFAULT_BATCH_ROWS;
    }

    /** The same plan, as a method of a created object. */
    public Plan on(Library.Hold object) {
        return new Plan(pool, hold, request, codec, label, counters, object);
    }

    /** Whether single calls may queue together. An object's keep their order, and callbacks belong to one call. */
    public boolean sharesChunks() {
        return object == null && !traits.callsBack();
    }

    public Pool pool() {
        return pool;
    }

    public Library.Hold hold() {
        return hold;
    }

    public Traits traits() {
        return traits;
    }

    public JobSource newSource(JobSource.Kind kind) {
        return new JobSource(kind, hold.request, traits, object == null ? null : object.request);
    }

    /** Throws if the pool, or the proxy that this plan is a method of, has been closed. */
    public void checkOpen() {
        pool.checkOpen();
        if (hold.closed) {
            throw new PyFerryException("Cannot call " + label + ": its binding has been closed.");
        } else if (object != null && object.closed) {
            throw new PyFerryException("Cannot call " + label + ": its object has been closed.");
        }
    }

    public PlanRequest request() {
        return request;
    }

    public Shape shape() {
        return request.shape();
    }

    public String label() {
        return label;
    }

    public Counters counters() {
        return counters;
    }

    public List<Type> arguments() {
        return request.columns();
    }

    public Type result() {
        return result;
    }

    public Payload encode(List<Slice> columns, int rows) {
        // The size is checked before encoding as well as after it, because a pickle is written to the heap first.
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

    /** The error for a plan that {@link #keepsBatches}, when one batch is more than a frame can hold. */
    public ConversionException batchTooLarge() {
        return new ConversionException(label + " was given more than 1 GiB in one batch, which is the limit. It is not"
                + " pure, so its lists are cut only where @Bulk(batchRows = ...) says. Ask for smaller batches"
                + " there, or mark it with @Pure if no row's result depends on another row.");
    }

    public Codec codec() {
        return codec;
    }

    public int batchRows() {
        return batchRows;
    }

    /** The rows that Python gets through in a short slice of time. */
    public int pacedRows() {
        return hold.request.paceOfBatches().rows();
    }

    public boolean isolate() {
        return request.isolate();
    }

    public boolean isVectorised() {
        return traits.vectorised();
    }

    /** Whether no function can tell how its rows are put together, so that timing may decide it. */
    public boolean isFreeToCut() {
        return traits.cuttable();
    }

    /** Whether the caller alone says where a batch ends, so that its size in bytes never cuts it. */
    public boolean keepsBatches() {
        return keepsBatches;
    }

    /** How many of the wanted rows one job may take. This depends on the data alone, never on timing. */
    public int fit(List<Column> columns, int from, int wanted) {
        int rows = oneRowEach ? 1 : Math.min(wanted, batchRows);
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
