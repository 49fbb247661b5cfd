package dev.pyferry.it.faults;

import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** A very short soak, which keeps the long one in working order. */
@EnabledOnOs(OS.LINUX)
class SoakTest extends Soak {
    @Override
    long defaultCalls() {
        return 40_000;
    }

    @Override
    int defaultKills() {
        return 4;
    }
}
