package dev.pyferry.internal.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A fuzzer that starts from inputs which are refused would find little, and nothing would say so. */
class TargetsTest {
    @ParameterizedTest
    @ValueSource(strings = {"frames", "ddl", "pickle", "packed", "arrow"})
    void everySeedIsValid(String name) throws IOException {
        Target target = Target.named(name);
        assertThat(target.seeds()).isNotEmpty().allMatch(target::check);
    }
}
