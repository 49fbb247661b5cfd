package dev.pyferry.benchmarks;

import dev.pyferry.benchmarks.Workload.Style;
import org.jspecify.annotations.Nullable;

/**
 * What a comparison found, in operations per second.
 *
 * @param peerName the peer and its settings, or why there is no figure for it
 */
record Speed(
        Workload workload,
        double ours,
        double floor,
        @Nullable Double peer,
        String peerName) {
    /** No target asks for more than this share of the floor. */
    static final double FLOOR_SHARE = 0.7;

    /** A lone blocking call may take so many times as long as one over a bare socket. */
    static final double MOST_SOCKET_TIMES = 1.3;

    /** A bulk call may add so many seconds to the 99th percentile of the queries beside it. */
    static final double MOST_DELAY = 0.05;

    Speed withoutPeer(@Nullable String reason) {
        return new Speed(workload, ours, floor, null, "skipped: " + reason);
    }

    /** How many times faster than the peer pyferry is. */
    @Nullable
    Double ratio() {
        return peer == null ? null : ours / peer;
    }

    /** The ratio that pyferry must reach. The floor is no limit for a pure function, which skips repeated rows. */
    @Nullable
    Double target() {
        Double asked = workload.target();
        if (asked == null || peer == null || workload.job().isPure()) {
            return asked;
        }
        return Math.min(asked, FLOOR_SHARE * floor / peer);
    }

    /** Whether the target is met, or null without a target or a peer. */
    @Nullable
    Boolean met() {
        if (workload.style() == Style.MIXED && peer != null) {
            return 1 / ours - 1 / peer <= MOST_DELAY;
        }
        Double ratio = ratio();
        Double target = target();
        if (ratio == null || target == null) {
            return null;
        }
        return ratio >= target && (workload.style() != Style.BLOCKING_CALLS || floor / ours <= MOST_SOCKET_TIMES);
    }
}
