package dev.pyferry.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pyferry.BindingException;
import dev.pyferry.Udf;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBLogicalType;
import org.duckdb.DuckDBScalarFunctionBuilder;
import org.duckdb.DuckDBWritableVector;

/**
 * One function, as one connection has registered it.
 *
 * <p>DuckDB keeps a Java function, and all that it refers to, until the database closes. So the one that DuckDB gets is
 * only a dispatcher, which refers to nothing and is shared by all registrations with the same label and signatures. Its
 * last argument is the id of the registration to call, which lives only as long as {@link Macros} holds it.
 */
final class Registration {
    private static final AtomicLong IDS = new AtomicLong();
    private static final Map<Long, Reference<Registration>> BY_ID = new ConcurrentHashMap<>();

    private final long id = IDS.incrementAndGet();
    private final List<Overload> overloads;
    private final BufferAllocator allocator;
    private final Callbacks callbacks;
    private final String label;
    private final boolean pure;
    private String dispatcher;

    Registration(Udf udf, List<Overload> overloads, BufferAllocator allocator, Callbacks callbacks) {
        this.overloads = overloads;
        this.allocator = allocator;
        this.callbacks = callbacks;
        label = udf.toString();
        pure = udf.signature().pure();
        // DuckDB ignores letter case in the name, so the digest has the label too.
        String signatures = overloads.stream()
                .map(each -> each.parameters() + " " + each.result())
                .collect(Collectors.joining(" ", label + " " + pure + " ", ""));
        UUID digest = UUID.nameUUIDFromBytes(signatures.getBytes(UTF_8));
        dispatcher = label + "#" + Long.toHexString(digest.getLeastSignificantBits());
    }

    /** The numbers of arguments that the function can be called with. */
    List<Integer> counts() {
        return overloads.stream()
                .map(each -> each.parameters().size())
                .distinct()
                .toList();
    }

    /** The SQL that calls the function with these arguments. */
    String call(List<String> arguments) {
        String refusals = IntStream.range(0, arguments.size())
                .mapToObj(index -> refusalToRound(arguments, index))
                .collect(Collectors.joining());
        String target = refusals.isEmpty() ? Long.toString(id) : "CASE" + refusals + " ELSE " + id + " END";
        return Sql.identifier(dispatcher)
                + arguments.stream().map(each -> each + ", ").collect(Collectors.joining("", "(", target + ")"));
    }

    /**
     * DuckDB would round a decimal to its parameter's scale without a word. For a parameter without a type, it would also
     * make a double of an integer that no HUGEINT holds. The tests are of the argument's type, so they cost the rows nothing.
     */
    private String refusalToRound(List<String> arguments, int index) {
        List<ArrowType> choices = overloads.stream()
                .filter(each -> each.parameters().size() == arguments.size())
                .map(each -> each.parameters().get(index).arrow())
                .distinct()
                .toList();
        String type = "system.main.typeof(" + arguments.get(index) + ")";
        String takes = label + " takes argument " + (index + 1);
        for (ArrowType choice : choices) {
            if (choice instanceof ArrowType.Decimal decimal) {
                String scale =
                        "TRY_CAST(system.main.regexp_extract(" + type + ", '^DECIMAL.*,(\\d+).$', 1) AS INTEGER)";
                String finer = refusal(
                        scale + " > " + decimal.getScale(),
                        takes + " with " + decimal.getScale() + " decimal places, and is given more.");
                String wider = refusal(
                        type + " IN ('UHUGEINT', 'BIGNUM')",
                        takes + " in its own type, which cannot be UHUGEINT or BIGNUM.");
                return choices.size() > 1 ? finer + wider : finer;
            }
        }
        return "";
    }

    private static String refusal(String condition, String reason) {
        return " WHEN " + condition + " THEN system.main.error("
                + Sql.literal(reason + " Cast it, or give the function a signature with its type.") + ")";
    }

    /** Makes {@link #call} work on the connection. */
    void install(DuckDBConnection connection) throws SQLException {
        BY_ID.values().removeIf(each -> each.refersTo(null));
        BY_ID.put(id, new WeakReference<>(this));
        // On a connection of its own, the dispatcher neither aborts the caller's transaction nor is rolled back with
        // it.
        try (Connection other = connection.duplicate()) {
            synchronized (BY_ID) {
                if (!hasDispatcher(other)) {
                    addDispatcher(other);
                }
            }
        }
        // A transaction that is older than the shared dispatcher cannot see it, and needs one of its own.
        if (Session.isInTransaction(connection) && !Session.hasFunction(connection, dispatcher)) {
            dispatcher += "#" + id;
            addDispatcher(connection);
        }
    }

    /**
     * A call without the id cannot be bound, and DuckDB blames its catalog only if it lacks the name. That is many times
     * faster than a search of {@code duckdb_functions()}, but would abort a transaction.
     */
    private boolean hasDispatcher(Connection connection) {
        try {
            connection
                    .prepareStatement("SELECT " + Sql.identifier(dispatcher) + "()")
                    .close();
            return true;
        } catch (SQLException e) {
            return String.valueOf(e.getMessage()).startsWith("Binder Error");
        }
    }

    private void addDispatcher(Connection connection) throws SQLException {
        for (int index = 0; index < overloads.size(); index++) {
            addOverload(connection, index);
        }
    }

    private void addOverload(Connection connection, int index) throws SQLException {
        try (DuckDBScalarFunctionBuilder function = DuckDBFunctions.scalarFunction();
                DuckDBLogicalType returned = overloads.get(index).result().logical()) {
            for (ScalarType parameter : overloads.get(index).parameters()) {
                try (DuckDBLogicalType type = parameter.logical()) {
                    function.withParameter(type);
                }
            }
            if (!pure) {
                function.withVolatile();
            }
            function.withParameter(DuckDBColumnType.BIGINT)
                    .withName(dispatcher)
                    .withReturnType(returned)
                    .withVectorizedFunction((chunk, output) -> dispatch(index, chunk, output))
                    .register(connection);
        }
    }

    private static void dispatch(int overload, DuckDBDataChunkReader chunk, DuckDBWritableVector output) {
        Reference<Registration> known =
                BY_ID.get(chunk.vector(chunk.columnCount() - 1).getLong(0));
        Registration target = known == null ? null : known.get();
        if (target == null) {
            throw new BindingException("This Python function has been replaced, or its connection has been closed.");
        }
        target.callbacks.run(target.pure, () -> {
            target.overloads.get(overload).call(chunk, output, target.allocator);
            return true;
        });
    }
}
