package dev.pyferry.cli.tax;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.pyferry.cli.Processes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class CpuProbeTest {
    @Test
    void noticesOtherProcesses() throws IOException {
        int cores = Runtime.getRuntime().availableProcessors();
        assumeTrue(cores <= 8, "It takes too many processes to keep this machine busy.");
        String spin = "import time\nprint(flush=True)\nend = time.time() + 30\nwhile time.time() < end: pass";
        List<Process> rivals = new ArrayList<>();
        try {
            while (rivals.size() < 2 * cores) {
                rivals.add(new ProcessBuilder(Processes.PYTHON, "-S", "-c", spin).start());
            }
            for (Process rival : rivals) {
                assertThat(rival.getInputStream().read()).isPositive();
            }
            CpuProbe probe = new CpuProbe();
            for (int sample = 0; sample < 3; sample++) {
                probe.sample();
            }
            assertThat(probe.share()).isStrictlyBetween(0.0, 0.8);
        } finally {
            rivals.forEach(Process::destroyForcibly);
        }
    }
}
