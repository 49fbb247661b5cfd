package dev.pyferry.cli.tax;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.benchmarks.Input;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.junit.jupiter.api.Test;

class TrialTest {
    @Test
    void onePauseDoesNotLeaveARungWithShortPasses() throws IOException {
        List<Integer> lengths = new ArrayList<>();
        // All of this rung's cost is for the batch, and the machine pauses during its first pass of four rows.
        Rung rung = new Rung() {
            @Override
            public Label label() {
                return new Label(Technique.JAVA, "fixed cost");
            }

            @Override
            public ArrowReader apply(Input input, int rows) {
                LockSupport.parkNanos(rows == 4 && !lengths.contains(rows) ? 100_000_000 : 20_000_000);
                lengths.add(rows);
                return new ArrowStreamReader(new ByteArrayInputStream(new byte[0]), null) {
                    @Override
                    public boolean loadNextBatch() {
                        return false;
                    }
                };
            }
        };
        Trial unused = new Trial(rung, null, 1, 0.001);
        assertThat(lengths).contains(8, 16);
    }
}
