package dev.pyferry.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.BindingException;
import dev.pyferry.ConversionException;
import dev.pyferry.OnError;
import dev.pyferry.PythonException;
import dev.pyferry.Udf;
import dev.pyferry.View;
import dev.pyferry.WorkerCrashedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.duckdb.DuckDBConnection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScalarTest extends SqlTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            boolean          | BOOLEAN        | true, false
            tinyint          | TINYINT        | -128, 127
            smallint         | SMALLINT       | -32768, 32767
            int              | INTEGER        | -2147483648, 2147483647
            long             | BIGINT         | -9223372036854775808, 9223372036854775807
            uint8            | UTINYINT       | 0, 255
            uint16           | USMALLINT      | 0, 65535
            uint32           | UINTEGER       | 0, 4294967295
            uint64           | UBIGINT        | 0, 18446744073709551615
            float            | FLOAT          | '0.1', 'nan', '-inf', '-0.0'
            double           | DOUBLE         | '5e-324', 'nan', 'inf', '-0.0'
            decimal(4,2)     | DECIMAL(4,2)   | '-99.99', '1.10'
            decimal(18,3)    | DECIMAL(18,3)  | '-999999999999999.999', '0'
            decimal(38,1)    | DECIMAL(38,1)  | '-9999999999999999999999999999999999999.9', '0.1'
            string           | VARCHAR        | '', concat('a', chr(0), 'b'), 'é😀', repeat('long', 99)
            date             | DATE           | '0001-01-01', '1969-12-31', '9999-12-31'
            timestamp_ntz    | TIMESTAMP      | '0001-01-01', '1969-12-31 23:59:59.999999', '9999-12-31 23:59:59.999999'
            timestamp_ntz(0) | TIMESTAMP_S    | '1969-12-31 23:59:59', '2024-03-10 02:30:00'
            timestamp_ntz(3) | TIMESTAMP_MS   | '1969-12-31 23:59:59.999', '2024-03-10 02:30:00'
            timestamp        | TIMESTAMP WITH TIME ZONE | '2021-11-07 05:30Z', '2021-11-07 06:30Z', '1900-01-01 00:00:00.000001Z'
            """)
    void valuesComeBackUnchanged(String ddl, String type, String values) throws SQLException {
        sql.execute("CREATE TABLE t AS SELECT unnest([" + values + ", NULL])::" + type + " AS x FROM range(1500)");
        for (View view : List.of(View.VALUES, View.PYARROW)) {
            sql.register("same", udfs.get("same").view(view).returns(ddl), ddl);
            assertThat(rows("SELECT DISTINCT typeof(y), y::VARCHAR IS NOT DISTINCT FROM x::VARCHAR"
                            + " FROM (SELECT x, same(x) AS y FROM t)"))
                    .containsExactly(type + "|true");
        }
    }

    @Test
    void aFunctionSeesNullsUnlessItSkipsThem() throws SQLException {
        register("plus_one");
        sql.register("skipping", udfs.get("plus_one").skipNulls());
        assertThat(rows("SELECT plus_one(x), skipping(x), plus_one(NULL) FROM (VALUES (1), (NULL)) t(x)"))
                .containsExactly("2|2|-1", "-1|null|-1");
    }

    @Test
    void eachChunkIsOneBatch() throws SQLException {
        register("batch_rows");
        assertThat(rows("SELECT DISTINCT batch_rows(range) FROM range(5000)")).containsExactlyInAnyOrder("2048", "904");
    }

    @Test
    void threadsShareAFunction() throws SQLException {
        register("plus_one", "double");
        sql.execute("SET threads = 4; CREATE TABLE t AS SELECT range AS x FROM range(500000)");
        assertThat(rows("SELECT count(*) FROM t WHERE double(plus_one(x)) = 2 * x + 2"))
                .containsExactly("500000");
    }

    @Test
    void anIntegerParameterTakesEveryIntegerThatFitsAndNothingElse() throws SQLException {
        register("plus_one");
        sql.register("small", udfs.get("plus_one"), "uint8");
        assertThat(rows("SELECT plus_one(sum(range)), plus_one(7::UBIGINT), small(255::BIGINT) FROM range(4)"))
                .containsExactly("7|8|256");
        assertThatThrownBy(() -> sql.execute("SELECT plus_one(9223372036854775808)"))
                .isInstanceOf(ConversionException.class)
                .hasMessageContaining("functions:plus_one is given 9223372036854775808 as \"x\"");
        assertThatThrownBy(() -> sql.execute("SELECT small(-1)")).isInstanceOf(ConversionException.class);
        for (String value : List.of("1.9", "1.9::DOUBLE", "'1.9'", "true")) {
            assertThatThrownBy(() -> rows("SELECT plus_one(" + value + ")")).hasMessageContaining("Binder Error");
        }
    }

    @Test
    void aDecimalIsNeverRoundedToItsParameter() throws SQLException {
        register("exact");
        sql.register("cents", udfs.get("exact"), "decimal(10,2)");
        assertThatThrownBy(() -> rows("SELECT exact(0.1234567890123456789012::DECIMAL(38,22))"))
                .hasMessageContaining("argument 1 with 18 decimal places");
        assertThatThrownBy(() -> rows("SELECT cents(1.005)")).hasMessageContaining("with 2 decimal places");
        assertThat(rows("SELECT cents(1.5) = 1.5, cents(sum(range)) = 3 FROM range(3)"))
                .containsExactly("true|true");
    }

    @Test
    void aWideIntegerNeverBecomesADouble() throws SQLException {
        register("kinds");
        assertThatThrownBy(() -> rows("SELECT kinds(1, 123456789012345678901::UHUGEINT)"))
                .hasMessageContainingAll("argument 2", "UHUGEINT");
    }

    @Test
    void aSettingThatDoesNotApplyIsRefused() {
        Udf function = udfs.get("plus_one");
        assertThatThrownBy(() -> sql.register("f", function.parallel(2)))
                .hasMessageContaining("parallel does not apply");
        assertThatThrownBy(() -> sql.register("f", function.masked())).hasMessageContaining("masked does not apply");
    }

    @Test
    void floatAndDecimalHintsTakeOtherNumbers() throws SQLException {
        register("halve", "exact");
        assertThat(rows("SELECT halve(3), halve(1.5), exact(12345678901234567.89) = 12345678901234567.89"))
                .containsExactly("1.5|0.75|true");
        assertThatThrownBy(() -> rows("SELECT exact(0.1::DOUBLE)")).hasMessageContaining("Binder Error");
    }

    @Test
    void aDatetimeHintKeepsTheZoneOrItsAbsence() throws SQLException {
        register("moment");
        assertThat(rows("SELECT moment(TIMESTAMP '2024-03-10 02:30')::VARCHAR,"
                        + " moment(TIMESTAMPTZ '2021-11-07 06:30Z')::VARCHAR, moment(NULL)"))
                .containsExactly("2024-03-10 02:30:00|2021-11-07 01:30:00-05|null");
    }

    @Test
    void nanosecondsAreKeptOrRefused() throws SQLException {
        register("moment");
        sql.register("same", udfs.get("same").view(View.PYARROW).returns("timestamp_ntz(9)"));
        String value = "TIMESTAMP_NS '1969-12-31 23:59:59.123456789'";
        assertThat(rows("SELECT same(" + value + ")::VARCHAR")).containsExactly("1969-12-31 23:59:59.123456789");
        assertThatThrownBy(() -> sql.execute("SELECT moment(" + value + ")")).isInstanceOf(ConversionException.class);
    }

    @Test
    void infinityIsRefused() throws SQLException {
        sql.register("size", udfs.get("batch_rows"));
        for (String type : List.of("DATE", "TIMESTAMP", "TIMESTAMP_NS", "TIMESTAMPTZ")) {
            for (String value : List.of("infinity", "-infinity")) {
                assertThatThrownBy(() -> sql.execute("SELECT size('" + value + "'::" + type + ")"))
                        .as(type)
                        .isInstanceOf(ConversionException.class)
                        .hasMessageContaining("has " + value + " as \"x\"");
            }
        }
    }

    @Test
    void twoParametersWithoutTypesTakeWhatTheyAreGiven() throws SQLException {
        register("kinds");
        assertThat(rows("SELECT kinds(1, 'a'), kinds(1.5, 1.5::FLOAT), kinds(true, now()), kinds(today(), sum(1))"))
                .containsExactly(
                        "int64, string|decimal128(38, 18), double|bool, timestamp[us, tz=UTC]|date32[day], int64");
    }

    @Test
    void typesCanBeGiven() throws SQLException {
        assertThatThrownBy(() -> register("three")).hasMessageContaining("functions:three needs a signature");
        sql.register("three", udfs.get("three"), "double", "long", "int");
        sql.register("total", udfs.get("total"), "price double", "quantity long");
        assertThat(rows("SELECT three(0.5, 1, 2), total(1.5, 3)")).containsExactly("3.5|4.5");
        assertThatThrownBy(() -> sql.register("f", udfs.get("three"), "long"))
                .hasMessageContaining("takes 3 arguments");
        assertThatThrownBy(() -> sql.register("f", udfs.get("halve"), "doubel")).hasMessageContaining("doubel");
        assertThatThrownBy(() -> sql.register("f", udfs.get("total"), "double")).isInstanceOf(BindingException.class);
    }

    @Test
    void aFunctionHidesTheBuiltInOfItsNameOnThisConnectionAlone() throws SQLException {
        register("add");
        assertThat(rows("SELECT add('a'), ADD('a', 'b'), add('a', 'b', 2), system.main.add(1, 2), 1 + 2"))
                .containsExactly("a!|ab|abb|3|3");
        assertThatThrownBy(() -> rows("SELECT add(1, 2)")).hasMessageContaining("functions:add");
        try (Connection other = ((DuckDBConnection) connection).duplicate();
                Statement statement = other.createStatement()) {
            assertThat(statement.execute("SELECT add(1, 2)")).isTrue();
        }
    }

    @Test
    void anyTextIsAName() throws SQLException {
        String name = "a\"(); DROP TABLE t; --";
        sql.register(name, udfs.get("plus_one"));
        assertThat(rows("SELECT " + Sql.identifier(name) + "(1)")).containsExactly("2");
    }

    @Test
    void onlyAPureFunctionIsFoldedOrShared() throws SQLException {
        register("ticket", "counted");
        sql.register("pure", udfs.get("counted").pure());
        assertThat(rows("SELECT count(DISTINCT ticket()) FROM range(3000)")).containsExactly("3000");
        long before = calls();
        rows("SELECT counted(1), counted(1) FROM range(100)");
        assertThat(calls() - before).isEqualTo(200);
        rows("SELECT pure(1), pure(1) FROM range(100)");
        assertThat(calls() - before).isBetween(201L, 210L);
    }

    @Test
    void aModuleRegistersWhatItCanAndExplainsTheRest() throws SQLException {
        var refused = sql.registerAll(udfs);
        assertThat(refused)
                .containsOnlyKeys("same", "total", "three", "digest", "split", "words", "median", "twin", "Twin");
        assertThat(rows("SELECT year(DATE '2024-01-01')")).containsExactly("2024");
        assertThatThrownBy(() -> rows("SELECT same(1)")).hasMessageContaining("what type it returns");
        assertThatThrownBy(() -> rows("SELECT digest('a'::BLOB)")).hasMessageContaining("takes \"data\" as Binary");
        assertThatThrownBy(() -> rows("SELECT split('a')"))
                .hasMessageContainingAll("functions:split returns List", "query(...)");
        assertThatThrownBy(() -> rows("FROM words('a')")).hasMessageContaining("has the shape table");
        assertThatThrownBy(() -> rows("SELECT median(range) FROM range(4) GROUP BY range % 2"))
                .hasMessageContaining("has the shape aggregate");
        assertThatThrownBy(() -> rows("SELECT twin(1)")).hasMessageContaining("[Twin, twin] are one name");
    }

    @Test
    void pythonsErrorReachesTheCaller() throws SQLException {
        register("reject", "wrong", "crash");
        String query = "SELECT sum(reject(range, 5000)) FROM range(9000)";
        assertThatThrownBy(() -> rows(query))
                .isInstanceOf(SQLException.class)
                .hasMessageContainingAll("ValueError: not 5000", "Traceback", "in reject", "were (5000, 5000)")
                .hasMessageNotContaining(".java:");
        assertThatThrownBy(() -> sql.execute(query)).isInstanceOf(PythonException.class);
        assertThatThrownBy(() -> sql.execute("SELECT wrong(1)"))
                .isInstanceOf(ConversionException.class)
                .hasMessageContaining("1.5");
        assertThatThrownBy(() -> sql.execute("SELECT crash(1)")).isInstanceOf(WorkerCrashedException.class);
        sql.register("lenient", udfs.get("reject").onError(OnError.NULL));
        assertThat(rows("SELECT lenient(range, 1) FROM range(3)")).containsExactly("0", "null", "2");
    }

    @Test
    void cancellingStopsPython(@TempDir Path directory) throws Exception {
        register("hang", "plus_one");
        Path started = directory.resolve("started");
        try (Statement statement = connection.createStatement()) {
            FutureTask<Boolean> interrupted = new FutureTask<>(() -> {
                assertThatThrownBy(() -> statement.execute("SELECT hang(" + Sql.literal(started) + ")"))
                        .isInstanceOf(SQLException.class);
                return Thread.interrupted();
            });
            new Thread(interrupted).start();
            while (!Files.exists(started) && !interrupted.isDone()) {
                Thread.sleep(10);
            }
            sql.cancel(statement);
            assertThat(interrupted.get(1, TimeUnit.MINUTES)).isFalse();
        }
        assertThat(rows("SELECT plus_one(1)")).containsExactly("2");
    }
}
