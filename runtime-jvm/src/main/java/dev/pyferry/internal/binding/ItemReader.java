package dev.pyferry.internal.binding;

import dev.pyferry.PythonException;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.plan.Failures;
import dev.pyferry.internal.plan.Plan;
import dev.pyferry.internal.run.GeneratorCall;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads one generator's items as Java objects, and never blocks. The generator stops when this is closed or no longer
 * reachable. Any thread may close it, and one at a time may read.
 */
final class ItemReader implements AutoCloseable {
    final GeneratorCall call;
    final String label;

    private final Mapping mapping;
    private final Function<PythonException, Throwable> translation;
    private final BooleanSupplier unwatch;
    private @Nullable Column items;
    private int row;
    private volatile boolean closed;

    ItemReader(Plan plan, GeneratorCall call, Mapping mapping, Function<PythonException, Throwable> translation) {
        this.call = call;
        this.mapping = mapping;
        this.translation = translation;
        label = plan.label();
        unwatch = plan.pool().reaper.watch(this, call::cancel);
    }

    /** Whether an item can be read now. */
    boolean hasItem() {
        if (items == null || row == items.length()) {
            items = call.poll();
            row = 0;
        } else if (closed) {
            throw Failures.cancelled();
        }
        return items != null;
    }

    /** Returns the next item. If it does not fit the Java type, the call ends with an exception. */
    @Nullable
    Object next() {
        try {
            return mapping.read(Objects.requireNonNull(items), row++);
        } catch (RuntimeException e) {
            close();
            throw e instanceof Unfit unfit ? unfit.in(label, "yielded", Failures.NO_ROW) : e;
        }
    }

    /** Returns the exception that the interface's {@code @Raises} annotations put in place of this one. */
    Throwable translate(RuntimeException failure) {
        return failure instanceof PythonException raised ? translation.apply(raised) : failure;
    }

    @Override
    public void close() {
        closed = true;
        var unused = unwatch.getAsBoolean();
        call.cancel();
    }
}
