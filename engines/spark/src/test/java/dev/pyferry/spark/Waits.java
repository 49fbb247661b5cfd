package dev.pyferry.spark;

import java.util.function.BooleanSupplier;

final class Waits {
    private Waits() {}

    /** The test's timeout ends a wait that would not. */
    static void await(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) {
            Thread.sleep(10);
        }
    }
}
