package dev.pyferry.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.BindingException;
import dev.pyferry.Groups;
import dev.pyferry.PythonException;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StreamTest extends SqlTest {
    @Test
    void aTableFunctionReadsOneQueryAndFeedsAnother() throws Exception {
        register("add");
        ArrowReader lines = sql.query("SELECT 7 AS id, add(?, ' c') AS line", "it's b");
        try (ArrowView view = sql.view("my \"words\"", udfs.get("words").lateral(lines, "line"))) {
            assertThat(rows("SELECT id, position, add(word) FROM \"my \"\"words\"\"\" WHERE position <> 1"))
                    .containsExactly("7|0|it's!", "7|2|c!");
        }
        assertThat(rows("SHOW TABLES")).isEmpty();
    }

    @Test
    void sortedGroupsNeedNotFitInMemory(@TempDir Path directory) throws Exception {
        sql.execute("SET threads = 1; SET memory_limit = '48MB'; SET temp_directory = " + Sql.literal(directory));
        allocator.setLimit(24 << 20);
        ArrowReader sorted =
                sql.query("SELECT range % 500 AS k, range AS x FROM range(4000000) ORDER BY k NULLS FIRST");
        try (ArrowView view = sql.view(
                "medians", udfs.get("median").aggregate(sorted, Groups.by("k").sorted(), "x"))) {
            assertThat(rows("SELECT count(*) FROM medians WHERE result = k + 1999750"))
                    .containsExactly("500");
        }
    }

    @Test
    void typesThatScalarFunctionsLackPassThrough() throws Exception {
        String values =
                "SELECT {a: [1, NULL], b: MAP {'k': 'x'::BLOB}, c: TIME '10:00:01'} AS x, 'b'::ENUM('a', 'b') AS e";
        var same = udfs.get("same").returns("a array<int>, b map<string, binary>, c time");
        try (ArrowView view = sql.view("copy", same.append(sql.query(values), "y", "x"))) {
            assertThat(rows("SELECT x IS NOT DISTINCT FROM y, e FROM copy")).containsExactly("true|b");
        }
    }

    @Test
    void aSecondScanFails() throws Exception {
        try (ArrowView view = sql.view("once", sql.query("FROM range(3)"))) {
            assertThat(rows("FROM once")).hasSize(3);
            assertThatThrownBy(() -> rows("FROM once")).hasMessageContaining("This stream has been released");
        }
        try (ArrowView view = sql.view("once", sql.query("FROM range(3)"))) {
            assertThatThrownBy(() -> rows("FROM once a, once b")).hasMessageContaining("This stream has been released");
        }
    }

    @Test
    void aViewMayBeLeftUnreadOrHalfRead() throws Exception {
        sql.view("unread", sql.query("FROM range(3)")).close();
        ArrowReader endless = sql.query("FROM range(1000000000000000)");
        try (ArrowView view = sql.view("endless", udfs.get("double").apply(endless, "range"))) {
            assertThat(rows("FROM endless LIMIT 2")).containsExactly("0", "2");
        }
        assertThat(allocator.getAllocatedMemory()).isZero();
    }

    @Test
    void anErrorInMidStreamKeepsItsTracebackAndStoresNothing() throws Exception {
        String query = "SELECT range AS x, 90000 AS bad FROM range(100000)";
        try (ArrowView view = sql.view("checked", udfs.get("reject").apply(sql.query(query), "x", "bad"))) {
            assertThatThrownBy(() -> rows("SELECT count(*) FROM checked"))
                    .hasMessageContainingAll("ValueError: not 90000", "in reject");
        }
        try (ArrowView view = sql.view("checked", udfs.get("reject").apply(sql.query(query), "x", "bad"))) {
            assertThatThrownBy(() -> sql.execute("CREATE TABLE kept AS FROM checked"))
                    .isInstanceOfSatisfying(
                            PythonException.class, e -> assertThat(e.row()).hasValue(90000));
        }
        assertThat(rows("SHOW TABLES")).isEmpty();
    }

    @Test
    void aQueryThatFailsEarlyOrLateSaysWhy() throws Exception {
        register("reject");
        for (int row : List.of(0, 2_900_000)) {
            assertThatThrownBy(() -> drain("SELECT reject(range, " + row + ") FROM range(3000000)"))
                    .isInstanceOf(PythonException.class)
                    .hasMessageContaining("in reject");
            assertThatThrownBy(() -> drain("SELECT if(range = " + row + ", error('no'), range) FROM range(3000000)"))
                    .hasMessage("Invalid Input Error: no");
        }
        assertThatThrownBy(() -> drain("FROM absent")).hasMessageContaining("absent does not exist");
    }

    @Test
    void aFunctionThatIsNotPureIsNotRunAgainToFindTheReason() throws Exception {
        register("counted");
        long before = calls();
        assertThatThrownBy(() -> drain("SELECT counted(1000)::TINYINT")).hasMessageContaining("not run again");
        assertThat(calls() - before).isEqualTo(1);
    }

    @Test
    void aTransactionReadsItsOwnResult() throws Exception {
        connection.setAutoCommit(false);
        sql.execute("CREATE TEMP TABLE t AS SELECT 21 AS x");
        assertThatThrownBy(() -> sql.query("FROM t")).hasMessageContaining("cannot see this transaction");
        try (Statement statement = connection.createStatement();
                ArrowView view =
                        sql.view("v", udfs.get("double").apply(sql.read(statement.executeQuery("FROM t"), 10), "x"))) {
            assertThat(rows("FROM v")).containsExactly("42");
        }
    }

    @Test
    void typesAndNamesThatWouldChangeAreRefused() throws Exception {
        for (String value :
                List.of("'1'::BIT", "[1::BIGNUM]", "{a: '10:00:00+02'::TIMETZ}", "1::UHUGEINT", "1::VARIANT")) {
            assertThatThrownBy(() -> drain("SELECT " + value + " AS x"))
                    .as(value)
                    .hasMessageContaining("\"x\" holds");
        }
        ArrowReader wide = udfs.get("same").returns("decimal(50,2)").apply(sql.query("SELECT 1 AS x"), "x");
        assertThatThrownBy(() -> sql.view("v", wide))
                .isInstanceOf(BindingException.class)
                .hasMessageContaining("column 'result' holds Decimal(50, 2, 256)");
        ArrowReader twice = udfs.get("double").append(sql.query("SELECT 1 AS x"), "X", "x");
        assertThatThrownBy(() -> sql.view("v", twice)).hasMessageContaining("name 'X' is empty or repeats another");
    }

    @Test
    void theFirstColumnMayHaveTheTypeNull() throws Exception {
        try (ArrowView view =
                sql.view("v", udfs.get("plus_one").append(sql.query("SELECT NULL AS n, 1 AS x"), "y", "x"))) {
            assertThat(rows("FROM v")).containsExactly("null|1|2");
        }
    }

    @Test
    void infinityIsAnErrorAtAnyDepth() {
        for (String value : List.of(
                "'infinity'::TIMESTAMP",
                "'-infinity'::DATE",
                "['infinity'::TIMESTAMP_NS]",
                "{a: MAP {1: '-infinity'::TIMESTAMPTZ}}")) {
            assertThatThrownBy(() -> drain("SELECT " + value + " AS x"))
                    .as(value)
                    .hasMessageContaining("infinity as \"x\"");
        }
    }

    @Test
    void anIntervalReachesPythonAsATimedelta() throws Exception {
        String query = "SELECT TIMESTAMP '2020-01-02 01:00' - TIMESTAMP '1020-01-01' AS x";
        try (ArrowView view = sql.view("v", udfs.get("same").returns("duration").apply(sql.query(query), "x"))) {
            assertThat(rows("SELECT epoch(result)::BIGINT FROM v")).containsExactly("" + (365_244L * 86_400 + 3600));
        }
    }

    @Test
    void whateverOrderByGivesCountsAsSorted() throws Exception {
        for (String keys : List.of(
                "unnest(['low', 'mid', 'high'])::ENUM('low', 'mid', 'high')",
                "unnest([{a: 1}, {a: NULL}, NULL])",
                "unnest([[1, NULL], [1, 2], [NULL]])",
                "unnest(['a', 'B', 'c']) COLLATE NOCASE")) {
            ArrowReader sorted =
                    sql.query(2, "SELECT k, x FROM (SELECT " + keys + " AS k), range(3) t(x) ORDER BY k NULLS FIRST");
            try (ArrowView view = sql.view(
                    "v", udfs.get("median").aggregate(sorted, Groups.by("k").sorted(), "x"))) {
                assertThat(rows("SELECT result FROM v")).as(keys).containsExactly("1.0", "1.0", "1.0");
            }
        }
    }

    private void drain(String query) throws SQLException, IOException {
        try (ArrowReader rows = sql.query(query)) {
            while (rows.loadNextBatch()) {}
        }
    }
}
