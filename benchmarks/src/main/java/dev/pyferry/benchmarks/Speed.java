package dev.pyferry.benchmarks;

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

    Speed withoutPeer(@Nullable String reason) {
        return new Speed(workload, ours, floor, null, "skipped: " + reason);
    }

    /** How many times faster than the peer pyferry is. */
    @Nullable
    Double ratio() {
        return peer == null ? null : ours / peer;
    }

    /** The ratio that pyferry must reach. */
    @Nullable
    Double target() {
        Double asked = workload.target();
        if (asked == null || peer == null) {
            return asked;
        }
        return Math.min(asked, FLOOR_SHARE * floor / peer);
    }

    /** Whether the target is met, or null without a target or a peer. */
    @Nullable
    Boolean met() {
        Double ratio = ratio();
        Double target = target();
        if (ratio == null || target == null) {
            return null;
        }
        return ratio >= target;
    }
}
