package dev.pyferry.internal.scheduler;

import dev.pyferry.PyFerryException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where a created object lives, and whose turn it is to use it. The object runs one job at a time, and its inputs take
 * their turns in the order in which they were submitted, whichever method they are for.
 */
final class Home {
    /** Null until a worker has built the object. */
    @Nullable
    Worker worker;

    /** Why the object is gone. Every call fails with it. */
    @Nullable
    Supplier<PyFerryException> loss;

    /** Those of its sources that have rows waiting or running. */
    final List<JobSource> sources = new ArrayList<>(1);

    /** Numbers the inputs of all its sources. */
    long inputs;

    /**
     * The job that is using the object, if any. An async generator does not count, since it may be waiting for a later
     * call of the same object.
     */
    @Nullable
    Job job() {
        for (JobSource source : sources) {
            if (!source.jobs.isEmpty() && !(source.kind == JobSource.Kind.GENERATOR && source.traits.awaits())) {
                return source.jobs.get(0);
            }
        }
        return null;
    }

    boolean isTurnOf(Span span) {
        for (JobSource source : sources) {
            Span head = source.head();
            if (head != null && head.order() < span.order()) {
                return false;
            }
        }
        return job() == null;
    }

    /**
     * Whether a new object should live on this worker, which it should if no other has fewer objects. Workers that are
     * tied up or are answering a request, which may be a slow constructor, are not considered.
     */
    static boolean isBest(Worker worker, Definition object, State state) {
        List<Worker> serving = state.serving();
        // A worker beyond the pool's size was started for long work, and can only retire if it stays clear of objects.
        boolean spread =
                serving.stream().filter(each -> !each.objects.isEmpty()).count() < state.limits.size();
        long rank = rank(worker, spread);
        return worker.state == Worker.State.SERVING
                && serving.stream()
                        .noneMatch(other -> rank(other, spread) < rank
                                && other.asked == null
                                && !other.isTiedUp(state.now)
                                && other.told.containsAll(object.needs));
    }

    private static long rank(Worker worker, boolean spread) {
        return worker.objects.isEmpty() && !spread ? Long.MAX_VALUE : worker.objects.size();
    }
}
