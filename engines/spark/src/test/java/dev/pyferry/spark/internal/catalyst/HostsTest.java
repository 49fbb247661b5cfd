package dev.pyferry.spark.internal.catalyst;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HostsTest {
    @Test
    void anExecutorHasTheCoresThatItWasGivenAndNotItsMachines() {
        String yarn =
                "org.apache.spark.executor.YarnCoarseGrainedExecutorBackend --executor-id 7 --cores %d --app-id a_1";

        assertThat(Hosts.executorCores(yarn.formatted(1))).isEqualTo(1);
        assertThat(Hosts.executorCores(yarn.formatted(96))).isEqualTo(96);
        assertThat(Hosts.executorCores("some.other.Backend")).isEqualTo(1);
    }
}
