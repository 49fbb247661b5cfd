package dev.pyferry.internal.binding;

import dev.pyferry.ConversionException;
import dev.pyferry.Outcome;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.plan.Failures;
import dev.pyferry.internal.plan.Plan;
import dev.pyferry.internal.pool.Aside;
import dev.pyferry.internal.run.Answer;
import dev.pyferry.internal.run.Batch;
import dev.pyferry.internal.run.OneShot;
import dev.pyferry.internal.run.ScalarRun;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Handles a {@code @Bulk} method, which has a list or an array for each argument, and spreads the rows over the
 * workers. A blocking call converts its arguments a batch at a time, while Python works on the earlier batches. An
 * asynchronous call converts them all at once, since its caller may change them afterwards.
 *
 * <p>For text and collections, converting takes longer than the work in Python. So while the caller converts the next
 * arguments, another thread turns the results that have arrived into objects, unless that would run the user's code.
 */
record BulkCalls(Declaration declaration, Plan plan) implements Handler {
    /** A function that is pure, or takes single values, cannot tell how its rows are cut, so Python may start early. */
    private static final int EARLY_BATCH = 32_768;

    private static final int MAX_STRIDE = 1024;

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The proxy returns it.
    public Object invoke(Object proxy, @Nullable Object[] arguments) {
        if (!declaration.async) {
            return stream(new Call(arguments));
        }
        try {
            Call call = new Call(arguments);
            boolean oneBatch = plan.keepsBatches() && call.rows <= plan.batchRows();
            List<Column> columns = oneBatch ? call.nextBatch() : call.convert(call.rows, Long.MAX_VALUE);
            return OneShot.start(plan, columns, call.rows, call::read, () -> {}, result -> {});
        } catch (ConversionException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private Object stream(Call call) {
        try (ScalarRun run = ScalarRun.withOneTimeout(plan)) {
            Deque<Batch> pending = new ArrayDeque<>();
            List<Column> next = call.nextBatch();
            while (next != null || !pending.isEmpty()) {
                boolean hasRoom = next != null && pending.size() < run.window();
                if (next != null && (pending.isEmpty() || (hasRoom && run.isHungry()))) {
                    pending.add(run.submit(next, next.get(0).length()));
                    next = call.converted < call.rows ? convertWhileReading(call, run, pending) : null;
                } else if (run.await(pending.element(), hasRoom)) {
                    call.read(pending.remove());
                    run.release();
                }
            }
            return call.results;
        }
    }

    /** Returns the next arguments. The batches whose results were read meanwhile are no longer pending. */
    @SuppressWarnings("try") // Closing it waits for the reading.
    private List<Column> convertWhileReading(Call call, ScalarRun run, Deque<Batch> pending) {
        List<Batch> done = pending.stream().takeWhile(Batch::hasValues).toList();
        if (done.isEmpty() || !declaration.makesResultsAnywhere()) {
            return call.nextBatch();
        }
        List<Column> next;
        try (Aside reading = Aside.start(true, () -> done.forEach(call::read))) {
            next = call.nextBatch();
        }
        for (int i = 0; i < done.size(); i++) {
            pending.remove();
            run.release();
        }
        return next;
    }

    /** The arguments and results of one call, and how far each has got. */
    private final class Call {
        final List<Object> arrays = new ArrayList<>();
        final int rows;
        final Sequence sequence =
                new Sequence(declaration.outcomes ? List.class : declaration.resultContainer, declaration.result);
        final Object results;
        int converted;
        int answered;

        Call(@Nullable Object[] arguments) {
            for (Object argument : arguments) {
                if (argument == null) {
                    throw new ConversionException(plan.label() + " was given null in place of a list of rows.");
                }
                arrays.add(Sequence.indexed(argument));
            }
            List<Integer> sizes = arrays.stream().map(Sequence::size).toList();
            if (sizes.stream().distinct().count() > 1) {
                throw new ConversionException(plan.label() + " was given lists of different sizes: " + sizes + ".");
            }
            rows = sizes.get(0);
            results = sequence.create(rows);
        }

        List<Column> nextBatch() {
            if (!plan.keepsBatches()) {
                boolean early =
                        !plan.isVectorised() || (declaration.makesResultsAnywhere() && !declaration.setsBatchRows());
                return convert(early ? EARLY_BATCH : plan.batchRows(), Plan.MAX_JOB_BYTES);
            }
            // Converting stops just past the limit, so that a list which is far too large does not fill the heap first.
            int first = converted;
            List<Column> columns = convert(plan.batchRows(), Plan.MAX_BODY_BYTES + 1);
            if (converted - first < Math.min(plan.batchRows(), rows - first)) {
                throw plan.batchTooLarge();
            }
            return columns;
        }

        /**
         * Converts the next rows, and stops after {@code most} rows or about {@code bytes} bytes. Where it stops
         * depends on the values alone, so a batch is never cut by timing.
         */
        List<Column> convert(int most, long bytes) {
            int first = converted;
            int end = first + Math.min(most, rows - first);
            List<ColumnBuilder> columns = new ArrayList<>();
            declaration.arguments.forEach(
                    mapping -> columns.add(new ColumnBuilder(mapping.type(), Math.min(end - first, MAX_STRIDE))));
            int stride = 1;
            long size = 0;
            while (converted < end && size < bytes) {
                int to = converted + Math.min(stride, end - converted);
                for (int i = 0; i < columns.size(); i++) {
                    try {
                        Sequence.write(declaration.arguments.get(i), columns.get(i), arrays.get(i), converted, to);
                    } catch (Unfit e) {
                        throw e.in(
                                plan.label(),
                                "was given",
                                (long) first + columns.get(i).build().length());
                    }
                }
                converted = to;
                // The size is looked at only between strides, so a stride of large rows has to be short.
                long grown = ColumnBuilder.bytes(columns) - size;
                stride = grown > Plan.MAX_JOB_BYTES ? stride : Math.min(2 * stride, MAX_STRIDE);
                size += grown;
            }
            return columns.stream().map(ColumnBuilder::build).toList();
        }

        @SuppressWarnings("unchecked")
        Object read(Batch batch) {
            for (Answer answer : batch.answers()) {
                if (declaration.outcomes) {
                    ((List<Outcome<?>>) results).addAll(outcomes(answer));
                } else {
                    try {
                        sequence.read(((Answer.Values) answer).column(), 0, answer.rows(), results, answered);
                    } catch (Unfit e) {
                        // Reading a whole column does not tell which row failed, so read the rows one by one to name
                        // it.
                        outcomes(answer).forEach(Outcome::get);
                        throw e.in(plan.label(), "returned", Failures.NO_ROW);
                    }
                }
                answered += answer.rows();
            }
            return results;
        }

        @SuppressWarnings("NullAway") // It does not read the nullable bound of Outcome's type.
        private List<Outcome<?>> outcomes(Answer answer) {
            if (answer instanceof Answer.Failed failed) {
                return Collections.nCopies(
                        failed.rows(), new Outcome.Failure<>(failed.error().apply(answered)));
            }
            List<Outcome<?>> outcomes = new ArrayList<>(answer.rows());
            for (int row = 0; row < answer.rows(); row++) {
                try {
                    outcomes.add(
                            new Outcome.Success<>(declaration.result.read(((Answer.Values) answer).column(), row)));
                } catch (Unfit e) {
                    outcomes.add(new Outcome.Failure<>(e.in(plan.label(), "returned", (long) answered + row)));
                }
            }
            return outcomes;
        }
    }
}
