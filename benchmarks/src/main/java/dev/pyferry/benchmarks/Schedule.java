package dev.pyferry.benchmarks;

/**
 * How many times each side is measured, and for how long at the least.
 *
 * @param firstWarmUpSeconds the least that a new process gets. See {@link Side#warmUp}
 * @param warmUpSeconds for pyferry's side, when it has run other jobs. A peer's trial of its settings does the same
 * @param thorough whether a peer tries all of its settings
 */
record Schedule(int rounds, double firstWarmUpSeconds, double warmUpSeconds, double roundSeconds, boolean thorough) {
    static final Schedule FULL = new Schedule(5, 5, 0, 0.5, true);
    static final Schedule QUICK = new Schedule(3, 1, 0, 0.25, true);
    static final Schedule WIDE = new Schedule(3, 5, 0.4, 0.15, false);

    Schedule scaled(double scale) {
        return new Schedule(rounds, firstWarmUpSeconds * scale, warmUpSeconds * scale, roundSeconds * scale, thorough);
    }

    boolean isBrief() {
        return rounds == 1;
    }

    /** For an input that takes next to no time. */
    Schedule brief() {
        return new Schedule(1, firstWarmUpSeconds, warmUpSeconds / 4, roundSeconds / 2, thorough);
    }
}
