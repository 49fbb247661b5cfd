package dev.pyferry.duckdb;

import dev.pyferry.BindingException;
import dev.pyferry.PyFerryException;
import dev.pyferry.PythonPool;
import dev.pyferry.Remedy;
import dev.pyferry.Shape;
import dev.pyferry.Udf;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/**
 * Python functions on a DuckDB connection. Queries call scalar functions by name. A function of any other shape or type
 * takes a query's result as its input, and its own result can be queried.
 *
 * <pre>{@code
 * PythonSql sql = new PythonSql(connection, allocator);
 * sql.registerAll(pool.udfs(Source.module("weather")));
 * statement.executeQuery("SELECT city, celsius(fahrenheit) FROM readings");
 *
 * ArrowReader sorted = sql.query("FROM sales ORDER BY shop NULLS FIRST");
 * try (ArrowView ranked = sql.view("ranked", rank.mapGroups(sorted, Groups.by("shop").sorted()))) {
 *     sql.execute("CREATE TABLE best AS FROM ranked WHERE rank <= 3");
 * }
 * }</pre>
 *
 * It is thread-safe, and owns nothing that needs closing. {@link #query}, {@link #read} and {@link #view} need {@code
 * --add-opens=java.base/java.nio=ALL-UNNAMED}, as Arrow's C interface does.
 */
public final class PythonSql {
    private static final int BATCH_ROWS = 65_536;

    private final DuckDBConnection connection;
    private final BufferAllocator allocator;
    private final Macros macros;
    private final Session session;
    private final Callbacks callbacks = new Callbacks();

    /**
     * Wraps a connection. Every batch comes from the allocator, so the caller closes the connection first, and the
     * allocator after it.
     */
    public PythonSql(Connection connection, BufferAllocator allocator) throws SQLException {
        this.connection = connection.unwrap(DuckDBConnection.class);
        this.allocator = allocator;
        macros = new Macros(this.connection);
        session = new Session(this.connection, macros);
    }

    /**
     * Lets this connection's queries call a scalar function. It is given nulls, and is volatile unless it is pure. The name
     * replaces an earlier one in any letter case, and hides a built-in function, which remains as {@code system.main.name}.
     *
     * @param parameterTypes in place of the hints, each in DDL such as {@code decimal(10,2)}. A function of a table needs
     *     them, with the names of its columns: {@code "price double", "quantity long"}
     * @throws BindingException if it is not scalar, has no return type, or takes or returns a nested value, bytes, a time
     *     of day or a duration. Give such a function the result of {@link #query}
     */
    public void register(String name, Udf udf, String... parameterTypes) throws SQLException {
        List<Overload> overloads;
        try {
            Overloads signatures = new Overloads(udf);
            overloads = parameterTypes.length == 0 ? signatures.hinted() : signatures.declared(List.of(parameterTypes));
        } catch (BindingException e) {
            throw e.advise(Remedies::advice);
        }
        Registration function = new Registration(udf, overloads, allocator, callbacks);
        function.install(connection);
        macros.forward(name, function);
    }

    /**
     * Registers functions by name, such as those of {@link PythonPool#udfs}. A query that calls one which {@link #register}
     * refuses fails with the reason. So does one that calls either of two names which differ only in letter case.
     *
     * @return the reason for each that is refused
     */
    public SortedMap<String, String> registerAll(Map<String, Udf> udfs) throws SQLException {
        return registerAll(udfs, Remedies::advice);
    }

    /**
     * Registers functions as {@link #registerAll(Map)} does, for a tool whose users do not call this class themselves.
     *
     * @param udfs the functions, by their names in SQL
     * @param wording gives the advice that ends the reason for a refusal
     * @return the reason for each that is refused
     * @throws SQLException if DuckDB fails
     */
    public SortedMap<String, String> registerAll(Map<String, Udf> udfs, Function<Remedy, String> wording)
            throws SQLException {
        SortedMap<String, String> refused = new TreeMap<>();
        for (Map.Entry<String, Udf> entry : udfs.entrySet()) {
            String name = entry.getKey();
            try {
                List<String> alike =
                        udfs.keySet().stream().filter(name::equalsIgnoreCase).toList();
                if (alike.size() > 1) {
                    throw new BindingException(alike + " are one name to SQL, which ignores letter case. Rename one.");
                }
                register(name, entry.getValue());
            } catch (BindingException refusal) {
                String reason = String.valueOf(refusal.advise(wording).getMessage());
                refused.put(name, reason);
                macros.refuse(name, reason, entry.getValue().signature().shape() == Shape.TABLE);
            }
        }
        return refused;
    }

    /** Streams a query's result in batches of 65,536 rows. See {@link #query(int, String, Object...)}. */
    public ArrowReader query(String sql, @Nullable Object... parameters) throws SQLException {
        return query(BATCH_ROWS, sql, parameters);
    }

    /**
     * Streams a query's result, for a function of any shape to read. The caller closes it.
     *
     * <p>A connection that streams can do nothing else, so the query gets one of its own, to the same database. That one
     * has this session's functions, search path and settings. A query that needs its temporary objects or variables runs
     * on this connection instead, and DuckDB then holds all of the result.
     *
     * @param parameters the values of the query's {@code ?}
     * @throws SQLException also in a transaction, since the query would miss the transaction's changes; use {@link
     *     #read} there
     * @throws PyFerryException if a function that the query calls fails, here or in the reader
     */
    public ArrowReader query(int batchRows, String sql, @Nullable Object... parameters) throws SQLException {
        if (callbacks.isInside()) {
            throw new SQLException("query() cannot be called from a view's reader, since the connection is busy with"
                    + " the statement that reads the view. Open the query first.");
        }
        if (Session.isInTransaction(connection)) {
            throw new SQLException("query() runs on another connection, which cannot see this transaction. Run the"
                    + " query on this one, and pass its result to read().");
        }
        return new StreamingQuery(sql, parameters, callbacks.mark()).open(connection, session, allocator, batchRows);
    }

    /**
     * Reads the result of the caller's own statement as Arrow batches. Closing the reader closes the result. Unless the
     * connection has {@code jdbc_stream_results}, DuckDB holds all of the result in memory.
     */
    public ArrowReader read(ResultSet result, int batchRows) throws SQLException {
        return new ResultReader(result, result, allocator, batchRows, callbacks.mark());
    }

    /**
     * Lets this connection's queries read a function's result as a table, without storing it. A stream can be scanned only
     * once, and a second scan fails with "This stream has been released". Keep rows that are needed again with {@code CREATE
     * TABLE ... AS FROM name}. The view owns the reader from now on, also if this call fails.
     *
     * @throws BindingException if DuckDB would {@linkplain ArrowView#refusal(List) change a column}
     */
    public ArrowView view(String name, ArrowReader rows) throws SQLException, IOException {
        try {
            return new ArrowView(connection, name, rows, allocator, callbacks);
        } catch (SQLException | IOException | RuntimeException e) {
            try (rows) {
                throw e;
            }
        }
    }

    /**
     * Runs a statement on this connection. Where a function or a view's reader fails, plain JDBC throws an SQLException
     * with the text of that failure. This method throws the failure itself, such as a {@link dev.pyferry.PythonException}.
     */
    public void execute(String sql) throws SQLException {
        Callbacks.Mark start = callbacks.mark();
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            start.rethrowCauseOf(e.getMessage());
            throw e;
        }
    }

    /**
     * Cancels a statement of this connection, and stops every Python call that DuckDB is waiting for here. {@link
     * Statement#cancel} alone takes effect only when Python has finished the current chunk.
     */
    public void cancel(Statement statement) throws SQLException {
        statement.cancel();
        callbacks.interrupt();
    }
}
