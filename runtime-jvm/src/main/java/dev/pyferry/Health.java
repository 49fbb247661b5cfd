package dev.pyferry;

import java.util.List;
import java.util.Optional;

/**
 * The state of a pool at one moment.
 *
 * @param size the number of workers that the pool wants
 * @param pids the process ids of the workers that take calls, and have loaded all that is bound
 * @param busy how many of them are at work
 * @param queued the calls that count against the queue limit
 * @param crashes how many workers have died or been killed since the pool was built
 * @param startFailure why the latest start of a worker failed, unless one has started since; or why a worker
 *     cannot load some code
 */
public record Health(
        int size, List<Long> pids, int busy, int queued, long crashes, Optional<PyFerryException> startFailure) {
    /**
     * Tells whether any worker can serve. Use this for a readiness probe, so that one crash does not take a service
     * out.
     */
    public boolean isReady() {
        return !pids.isEmpty();
    }

    /** Tells whether the pool is at its full size, and can serve everything that is bound. */
    public boolean isHealthy() {
        return pids.size() >= size;
    }
}
