package dev.pyferry.internal.binding;

import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.plan.Failures;
import dev.pyferry.internal.plan.Plan;
import dev.pyferry.internal.run.CallMerger;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Makes single calls, each of which sends one row of Java objects and gets one result. */
final class SingleCalls {
    private final String function;
    private final Mapping[] mappings;
    private final List<Callback> callbacks;
    private final CallMerger merger;

    SingleCalls(Plan plan, List<Mapping> arguments, CallMerger.Reader result) {
        this(plan, arguments, List.of(), result);
    }

    SingleCalls(Plan plan, List<Mapping> arguments, List<Callback> callbacks, CallMerger.Reader result) {
        this.callbacks = callbacks;
        function = plan.label();
        mappings = arguments.toArray(Mapping[]::new);
        String label = function;
        merger = new CallMerger(plan, (column, row) -> {
            try {
                return result.read(column, row);
            } catch (Unfit e) {
                throw e.in(label, "returned", Failures.NO_ROW);
            }
        });
    }

    @Nullable
    Object call(@Nullable Object[] arguments) {
        return merger.call(
                builders -> write(function, mappings, arguments, builders),
                Callback.dialogue(function, callbacks, arguments));
    }

    CompletableFuture<@Nullable Object> submit(@Nullable Object[] arguments) {
        return merger.submit(
                builders -> write(function, mappings, arguments, builders),
                Callback.dialogue(function, callbacks, arguments));
    }

    static void write(String function, Mapping[] mappings, @Nullable Object[] arguments, List<ColumnBuilder> builders) {
        try {
            for (int i = 0; i < mappings.length; i++) {
                mappings[i].write(builders.get(i), arguments[i]);
            }
        } catch (Unfit e) {
            throw e.in(function, "was given", Failures.NO_ROW);
        }
    }
}
