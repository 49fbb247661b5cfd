package dev.pyferry;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.ZoneId;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ZoneNamesTest {
    @ParameterizedTest
    @CsvSource({
        "utc, UTC",
        "Z, UTC",
        "Etc/UTC, UTC",
        "+0200, +02:00",
        "GMT+01:00, +01:00",
        "EST, -05:00",
        "europe/paris, Europe/Paris",
        "ROC, Asia/Taipei"
    })
    void everySpellingOfAZoneEndsInOneName(String spelling, String name) {
        ZoneId zone = Types.zone(spelling).orElseThrow();
        assertThat(Types.zoneName(zone)).isEqualTo(name);
    }
}
