package dev.pyferry.duckdb;

import dev.pyferry.PythonPool;
import dev.pyferry.Source;
import dev.pyferry.Udf;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.StringJoiner;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/** A new database for each test, and the functions of functions.py. Closing the allocator is the leak check. */
abstract class SqlTest {
    static PythonPool pool;
    static SortedMap<String, Udf> udfs;

    BufferAllocator allocator;
    Connection connection;
    PythonSql sql;

    @BeforeAll
    static void startPool() {
        pool = PythonPool.builder()
                .python(Path.of(System.getProperty("test.python")))
                .workers(1)
                .build();
        udfs = pool.udfs(Source.resource(SqlTest.class, "/functions.py"));
    }

    @AfterAll
    static void closePool() {
        pool.close();
    }

    @BeforeEach
    void connect() throws SQLException {
        allocator = new RootAllocator();
        connection = DriverManager.getConnection("jdbc:duckdb:");
        sql = new PythonSql(connection, allocator);
        sql.execute("SET TimeZone = 'America/New_York'");
    }

    @AfterEach
    void disconnect() throws SQLException {
        connection.close();
        allocator.close();
    }

    void register(String... names) throws SQLException {
        for (String name : names) {
            sql.register(name, udfs.get(name));
        }
    }

    /** Each row as its values' text, joined by "|". */
    List<String> rows(String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                StringJoiner row = new StringJoiner("|");
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    row.add(result.getString(column));
                }
                rows.add(row.toString());
            }
            return rows;
        }
    }

    static long calls() {
        return pool.counters().getOrDefault("calls", 0L);
    }
}
