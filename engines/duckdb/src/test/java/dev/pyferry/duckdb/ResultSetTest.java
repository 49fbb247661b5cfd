package dev.pyferry.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.BindingException;
import dev.pyferry.ConversionException;
import dev.pyferry.Groups;
import dev.pyferry.Records;
import dev.pyferry.Source;
import dev.pyferry.Udf;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** The library's JDBC input, tested here because this module has a driver. */
class ResultSetTest extends SqlTest {
    record Row(
            Boolean flag,
            Byte tiny,
            Long unsigned,
            BigInteger huge,
            Float single,
            BigDecimal price,
            String someText,
            LocalDate day,
            LocalTime clock,
            LocalDateTime local,
            Instant instant,
            UUID id) {}

    private ResultSet query(String text) throws SQLException {
        return connection.createStatement().executeQuery(text);
    }

    @Test
    void valuesAndNullsArriveUnchanged() throws SQLException {
        ResultSet rows = query("""
                SELECT true AS flag, -1::TINYINT AS tiny, 4294967295::UINTEGER AS unsigned,
                    18446744073709551616::HUGEINT AS huge, 0.1::FLOAT AS single, 1.50::DECIMAL(5,2) AS price,
                    'é' AS SOME_TEXT, DATE '1500-01-01' AS day, TIME '01:02:03.000004' AS clock,
                    TIMESTAMP '2024-03-10 02:30:00' AS local, TIMESTAMPTZ '2024-01-01 12:00:00+00' AS instant,
                    '00000000-0000-0001-0000-000000000002'::UUID AS id
                UNION ALL BY NAME SELECT NULL AS flag""");
        List<Row> read = Records.list(Row.class, Records.of(rows));
        assertThat(read).hasSize(2);
        assertThat(read.get(0))
                .isEqualTo(new Row(
                        true,
                        (byte) -1,
                        4294967295L,
                        BigInteger.TWO.pow(64),
                        0.1f,
                        new BigDecimal("1.50"),
                        "é",
                        LocalDate.of(1500, 1, 1),
                        LocalTime.of(1, 2, 3, 4000),
                        LocalDateTime.of(2024, 3, 10, 2, 30),
                        Instant.parse("2024-01-01T12:00:00Z"),
                        new UUID(1, 2)));
        assertThat(read.get(1)).hasAllNullFieldsOrProperties();
        assertThat(rows.isClosed()).isTrue();
        assertThat(Records.list(byte[].class, Records.of(query("SELECT '\\x00\\xFF'::BLOB"))))
                .containsExactly(new byte[] {0, -1});
    }

    @Test
    void sortedRowsStreamThroughGroups() throws SQLException {
        record Count(int bucket, int result) {}
        Udf count = pool.udf(Source.text("def count(values: list[int]) -> int: return len(values)"), "count");
        ResultSet rows = query("SELECT range // 40000 AS bucket, range AS n FROM range(100000) ORDER BY n");
        assertThat(Records.list(
                        Count.class,
                        count.aggregate(Records.of(rows), Groups.by("bucket").sorted(), "n")))
                .containsExactly(new Count(0, 40_000), new Count(1, 40_000), new Count(2, 20_000));
    }

    @Test
    void whatCannotBeReadIsNamed() {
        assertThatThrownBy(() -> Records.of(query("SELECT [1] AS items")))
                .isInstanceOf(BindingException.class)
                .hasMessageContainingAll("\"items\"", "INTEGER[]");
        assertThatThrownBy(() -> Records.of(query("SELECT 1 AS a, 2 AS a"))).hasMessageContaining("two columns");
        assertThatThrownBy(
                        () -> Records.list(Long.class, Records.of(query("SELECT 18446744073709551615::UBIGINT AS n"))))
                .isInstanceOf(ConversionException.class)
                .hasMessageContaining("18446744073709551615");
    }
}
