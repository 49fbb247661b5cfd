package dev.pyferry.it;

import static dev.pyferry.it.Support.pool;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.pyferry.PythonPool;
import dev.pyferry.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The workers of one pool have one hash seed and one local time zone. */
class AlikeTest {
    private static final Source CODE = Source.text("""
            import os
            from datetime import datetime
            from pyspark.sql.functions import udf
            def hashed() -> int: return hash("pyferry")
            def variable(name: str) -> str: return os.environ[name]
            def clock(epoch: int) -> str: return datetime.fromtimestamp(epoch).isoformat()
            @udf("timestamp")
            def moment(epoch): return datetime.fromtimestamp(epoch)
            """);

    @Test
    void aNewWorkerHashesAsTheOldOneDidAndAnotherPoolDoesNot() {
        try (PythonPool pool = pool(1).env("PYTHONHASHSEED", "random").build();
                PythonPool other = pool(1).env("PYTHONHASHSEED", "0").build()) {
            Object hash = pool.udf(CODE, "hashed").call();
            pool.reload();
            assertThat(pool.udf(CODE, "hashed").call())
                    .isEqualTo(hash)
                    .isNotEqualTo(other.udf(CODE, "hashed").call());
            assertThat(other.udf(CODE, "variable").call("PYTHONHASHSEED")).isEqualTo("0");
        }
    }

    @ParameterizedTest
    @CsvSource({"Asia/Tokyo,/usr/share/zoneinfo", "-03:30,/nowhere", "GMT+2,/nowhere", "Europe/Paris,/nowhere"})
    void localTimeIsInThePoolsZone(ZoneId zone, String database) {
        assumeFalse(OS.WINDOWS.isCurrentOs()
                && !zone.getRules().getTransitionRules().isEmpty());
        Instant instant = Instant.ofEpochSecond(1_720_000_000);
        try (PythonPool pool = pool(1).zone(zone).env("TZDIR", database).build()) {
            assertThat(pool.udf(CODE, "clock").call(instant.getEpochSecond()))
                    .isEqualTo(LocalDateTime.ofInstant(instant, zone).toString());
            assertThat(pool.udf(CODE, "moment").call(instant.getEpochSecond())).isEqualTo(instant);
        }
    }

    /** Windows can give a process no daylight saving time but the system's. Elsewhere, this takes the rules away. */
    @Test
    void aZoneThatTheSystemCannotGiveFailsTheBuild(@TempDir Path directory) throws IOException {
        Files.writeString(directory.resolve("tzdata.py"), "");
        assertThatThrownBy(() -> pool(1).zone(ZoneId.of("Pacific/Chatham"))
                        .env("TZDIR", "/nowhere")
                        .env("PYTHONTZPATH", "")
                        .env("PYTHONPATH", directory.toString())
                        .build())
                .hasMessageContaining("time zone, Pacific/Chatham");
    }

    @Test
    void aZoneThatJavaAndCReadDifferentlyIsRefused() {
        assertThatThrownBy(() -> pool(1).env("TZ", "GMT+2")).hasMessageContaining("zone(...)");
    }
}
