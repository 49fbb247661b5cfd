package dev.pyferry.internal.scheduler;

import java.util.List;

/**
 * Decides when the pool needs a worker beyond its size. Workers that streams keep do not count towards the size, or
 * two streams that feed each other could wait for ever. And one spare worker lets long work use the full size while
 * another stays free for quick calls, or clear of awaiting ones. {@link Fleet} retires both kinds once they are idle.
 */
final class Growth {
    /** What would let a waiting source run, besides its turn. */
    enum Need {
        NOTHING,
        WORKER,
        /** A worker, of which the pool already has as many as it may. */
        TOO_MANY
    }

    private final State state;
    private final Placement placement;
    private final Nesting nesting;

    /** The last time at which no long work was waiting. */
    private long contentAt;

    Growth(State state, Placement placement, Nesting nesting) {
        this.nesting = nesting;
        this.state = state;
        this.placement = placement;
        contentAt = state.now;
    }

    /** Whether streams and callbacks keep so many workers that fewer than the pool's size are left. */
    boolean isShort() {
        return state.serving().stream().filter(worker -> !worker.isKept()).count() < state.limits.size();
    }

    void observe(boolean longWorkWaits) {
        contentAt = longWorkWaits ? contentAt : state.now;
    }

    Need of(JobSource source, boolean isLong) {
        if (source.home != null || nesting.holdsBack(source, null)) {
            return Need.NOTHING;
        }
        List<Worker> serving = state.serving();
        int size = state.limits.size();
        boolean hasOwn = source.kind == JobSource.Kind.STREAMS && source.streams > 0;
        if (source.version != null && !source.version.equals(state.version)) {
            boolean served = state.workers.stream().anyMatch(w -> placement.canRun(w, source) && !w.isKept());
            return served || hasOwn ? Need.NOTHING : Need.WORKER;
        }
        boolean stuck = serving.stream()
                .allMatch(
                        worker -> worker.isKept() || (source.traits.awaits() && Placement.isSaturated(worker, source)));
        if (state.isFull() && (source.isNested() || serving.stream().anyMatch(Worker::isKeptByCallback))) {
            return stuck && source.isNested() ? Need.TOO_MANY : Need.NOTHING;
        } else if (stuck && source.isNested() && !hasOwn) {
            return Need.WORKER;
        }
        long kept = serving.stream().filter(Worker::isKept).count();
        if (isShort() && kept > 0 && !hasOwn) {
            return source.kind.isStream() && isLong ? ofStream(serving) : Need.WORKER;
        }
        boolean keptOut =
                (state.servesQuickCalls && size > 1) || serving.stream().anyMatch(Worker::hasAsyncCalls);
        long atLongWork = serving.stream()
                .filter(w -> !w.running.isEmpty() && w.running.get(0).isLong && w.syncGenerators.isEmpty())
                .count();
        boolean spare = isLong
                && keptOut
                && atLongWork < size
                && serving.size() - kept == size
                && serving.size() < size + Limits.MAX_EXTRA
                && state.now - contentAt > Limits.PATIENCE;
        return spare ? Need.WORKER : Need.NOTHING;
    }

    /**
     * Decides whether a waiting stream gets a new process. Streams that are running will end by themselves, so each
     * further process doubles the wait for the next. Streams that are waiting for their readers may never end, so then
     * there is no wait. Generators may never end either, so their processes do not lengthen it.
     */
    private Need ofStream(List<Worker> serving) {
        int extra = Math.max(0, serving.size() - state.limits.size());
        boolean allRest = serving.stream()
                .filter(Worker::isKept)
                .allMatch(worker -> worker.running.isEmpty() && state.now - worker.changedAt > Limits.SLICE);
        if (extra >= Limits.MAX_EXTRA) {
            return allRest ? Need.TOO_MANY : Need.NOTHING;
        }
        long waited = Math.min(state.now - placement.longPlacedAt, state.now - contentAt);
        long doublings = Math.max(
                0,
                extra
                        - serving.stream()
                                .filter(w -> !w.syncGenerators.isEmpty())
                                .count());
        return allRest || waited > Limits.PATIENCE << doublings ? Need.WORKER : Need.NOTHING;
    }
}
