package dev.pyferry.it;

import static dev.pyferry.it.Tables.lines;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.Tally;
import dev.pyferry.Udf;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TallyTest extends ShapeTest {
    @Test
    void aTallyHasItsOwnCallsAloneAndACountIsDrainedOnce() throws IOException {
        Udf lookUp = udf("look_up").with("table", Map.of(1L, "one"));
        Tally first = new Tally();
        Tally second = new Tally();
        POOL.drainCounters();

        lines(lookUp.tally(first).apply(counting(30, 10), "x"));
        lines(lookUp.tally(second).apply(counting(7, 10), "x"));

        assertThat(first.statistics().rows()).isEqualTo(30);
        assertThat(second.statistics().rows()).isEqualTo(7);
        assertThat(POOL.statistics().get(lookUp.toString()).rows()).isGreaterThanOrEqualTo(37);
        assertThat(POOL.drainCounters()).isEqualTo(Map.of("look-ups", 37L));
        assertThat(POOL.counters()).isEmpty();
    }
}
