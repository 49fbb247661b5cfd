package dev.pyferry.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.Udf;
import java.io.IOException;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.duckdb.DuckDBConnection;
import org.junit.jupiter.api.Test;

/** A query means what it would on the caller's connection, and a connection's functions last just as long as it does. */
class SessionTest extends SqlTest {
    private static List<String> values(ArrowReader reader) throws IOException {
        try (reader) {
            List<String> values = new ArrayList<>();
            while (reader.loadNextBatch()) {
                for (FieldVector column : reader.getVectorSchemaRoot().getFieldVectors()) {
                    values.add(String.valueOf(column.getObject(0)));
                }
            }
            return values;
        }
    }

    private Connection anotherConnection() throws SQLException {
        return connection.unwrap(DuckDBConnection.class).duplicate();
    }

    @Test
    void aQueryFollowsUseAndTheSessionsSettings() throws Exception {
        sql.execute("CREATE TABLE sales AS SELECT 'main' AS x");
        sql.execute("CREATE SCHEMA prod; USE prod; CREATE TABLE sales AS SELECT 'prod' AS x");
        assertThat(values(sql.query("FROM sales"))).containsExactly("prod");
        sql.execute("ATTACH ':memory:' AS \"other db\"; USE \"other db\"; CREATE TABLE sales AS SELECT 'other' AS x");
        assertThat(values(sql.query("FROM sales"))).containsExactly("other");

        sql.execute("SET SESSION TimeZone = 'Asia/Tokyo'; SET SESSION integer_division = true");
        assertThat(values(sql.query("SELECT hour(to_timestamp(0)), 7 / 2"))).containsExactly("9", "3");
    }

    @Test
    void aQuerySeesTemporaryObjectsAndVariables() throws Exception {
        sql.execute("CREATE TABLE hidden AS SELECT 'lasting' AS x; CREATE TEMP TABLE Hidden AS SELECT 'hides' AS x");
        sql.execute("CREATE TEMP VIEW alone AS SELECT 'alone' AS x; CREATE TEMP MACRO abs(x) AS 'mine'");
        sql.execute("SET VARIABLE rate = 3");

        assertThat(values(sql.query("FROM HIDDEN"))).containsExactly("hides");
        assertThat(values(sql.query("FROM query_table(?)", "hidden"))).containsExactly("hides");
        assertThat(values(sql.query("FROM alone"))).containsExactly("alone");
        assertThat(values(sql.query("SELECT abs(-1)"))).containsExactly("mine");
        assertThat(values(sql.query("SELECT getvariable('rate')"))).containsExactly("3");
        try (ArrowView view = sql.view("doubled", udfs.get("plus_one").apply(sql.query("SELECT 1 AS x"), "x"))) {
            assertThat(values(sql.query("FROM doubled"))).containsExactly("2");
        }
        try (ArrowReader stillStreams = sql.query("SELECT range AS alone FROM range(1000000000000000)")) {
            assertThat(stillStreams.loadNextBatch()).isTrue();
        }
    }

    @Test
    void aTransactionThatBeginHasOpenedIsNoticed() throws Exception {
        sql.execute("CREATE TABLE t AS SELECT 1 AS x; BEGIN; UPDATE t SET x = 2");
        register("plus_one");
        assertThatThrownBy(() -> sql.query("FROM t")).hasMessageContaining("cannot see this transaction");
        sql.execute("COMMIT");
        assertThat(values(sql.query("SELECT plus_one(x) FROM t"))).containsExactly("3");
    }

    @Test
    void connectionsShareWhatDuckDbKeepsButNotTheirFunctions() throws Exception {
        String kept = "SELECT count(*) FROM duckdb_functions() WHERE function_name LIKE '%:add#%'";
        sql.register("f", udfs.get("add").with("b", "?"), "string");
        List<String> before = rows(kept);
        try (Connection other = anotherConnection()) {
            PythonSql second = new PythonSql(other, allocator);
            second.register("f", udfs.get("add").with("b", "."), "string");
            assertThat(values(second.query("SELECT f('a')"))).containsExactly("a.");
        }
        assertThat(rows("SELECT f('a')")).containsExactly("a?");
        assertThat(rows(kept)).isEqualTo(before).doesNotContain("0");
    }

    @Test
    void aFunctionIsKeptUntilItsConnectionIsClosedOrUnreachable() throws Exception {
        Reference<Udf> ofOpen = registerAndForget(connection);
        Reference<Udf> ofUnreachable = registerAndForget(anotherConnection());
        Connection closed = anotherConnection();
        Reference<Udf> ofClosed = registerAndForget(closed);
        closed.close();

        for (int round = 0; round < 50 && !(ofClosed.refersTo(null) && ofUnreachable.refersTo(null)); round++) {
            System.gc();
        }
        assertThat(ofClosed.get()).isNull();
        assertThat(ofUnreachable.get()).isNull();
        assertThat(ofOpen.get()).isNotNull();
        assertThat(rows("SELECT f(1)")).containsExactly("2");
        assertThat(closed.isClosed()).isTrue();
    }

    private Reference<Udf> registerAndForget(Connection owner) throws SQLException {
        Udf udf = udfs.get("plus_one").skipNulls();
        new PythonSql(owner, allocator).register("f", udf);
        return new WeakReference<>(udf);
    }
}
