package dev.pyferry.internal.binding;

import dev.pyferry.BindingException;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.vectors.ColumnReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/**
 * A JDBC result as the rows of an input. Drivers disagree on widths: an INTEGER may be unsigned or have 64 bits, and
 * getInt would cut it. So every integer is a long and every float a double, read as the driver's own object and checked.
 */
public final class ResultSetInput implements ColumnReader.RowSource {
    private interface Getter {
        @Nullable
        Object get(ResultSet rows, int column) throws SQLException;
    }

    private record SqlColumn(Mapping mapping, Getter getter) {}

    private static final int MAX_PRECISION = 38;

    private final ResultSet results;
    private final List<SqlColumn> columns;

    private ResultSetInput(ResultSet results, List<SqlColumn> columns) {
        this.results = results;
        this.columns = columns;
    }

    public static ArrowReader open(ResultSet results) throws SQLException {
        ResultSetMetaData about = results.getMetaData();
        List<SqlColumn> columns = new ArrayList<>();
        List<Type> types = new ArrayList<>();
        for (int i = 1; i <= about.getColumnCount(); i++) {
            SqlColumn column = column(about, i);
            String label = about.getColumnLabel(i);
            if (types.stream().anyMatch(type -> type.name().equals(label))) {
                throw new BindingException("The query has two columns named \"" + label + "\". Rename one with AS.");
            }
            columns.add(column);
            types.add(column.mapping.type().named(label));
        }
        return new ColumnReader(Type.struct(types), new ResultSetInput(results, columns));
    }

    private static SqlColumn column(ResultSetMetaData about, int i) throws SQLException {
        // These have no code in JDBC, or PostgreSQL gives them the code of the type without a zone.
        return switch (about.getColumnTypeName(i).toLowerCase(Locale.ROOT)) {
            case "timestamptz" -> instant();
            case "timetz" -> object(OffsetTime.class);
            case "uuid" -> object(UUID.class);
            case "hugeint", "ubigint" -> object(BigInteger.class);
            case "json", "jsonb" -> new SqlColumn(Values.mapping(String.class), ResultSet::getString);
            default -> standard(about, i);
        };
    }

    private static SqlColumn standard(ResultSetMetaData about, int i) throws SQLException {
        return switch (about.getColumnType(i)) {
            case Types.BOOLEAN, Types.BIT -> new SqlColumn(Values.mapping(Boolean.class), ResultSet::getObject);
            case Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT ->
                number(Type.of(Kind.INT64), (out, value) -> out.appendLong(whole(value)));
            case Types.REAL, Types.FLOAT, Types.DOUBLE ->
                number(Type.of(Kind.DOUBLE), (out, value) -> out.appendDouble(((Number) value).doubleValue()));
            case Types.DECIMAL, Types.NUMERIC -> decimal(about.getPrecision(i), about.getScale(i));
            case Types.CHAR,
                    Types.VARCHAR,
                    Types.LONGVARCHAR,
                    Types.CLOB,
                    Types.NCHAR,
                    Types.NVARCHAR,
                    Types.LONGNVARCHAR,
                    Types.NCLOB -> new SqlColumn(Values.mapping(String.class), ResultSet::getString);
            case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB ->
                new SqlColumn(Values.mapping(byte[].class), ResultSet::getBytes);
            case Types.DATE -> object(LocalDate.class);
            case Types.TIME -> object(LocalTime.class);
            case Types.TIME_WITH_TIMEZONE -> object(OffsetTime.class);
            case Types.TIMESTAMP -> object(LocalDateTime.class);
            case Types.TIMESTAMP_WITH_TIMEZONE -> instant();
            default ->
                throw new BindingException("The column \"" + about.getColumnLabel(i) + "\" has the SQL type "
                        + about.getColumnTypeName(i) + ", which cannot be read over JDBC. Cast it in the query.");
        };
    }

    private static SqlColumn object(Class<?> type) {
        return new SqlColumn(Values.mapping(type), (rows, column) -> rows.getObject(column, type));
    }

    private static SqlColumn instant() {
        return new SqlColumn(Values.mapping(Instant.class), (rows, column) -> {
            OffsetDateTime value = rows.getObject(column, OffsetDateTime.class);
            return value == null ? null : value.toInstant();
        });
    }

    /** A decimal whose precision is unknown or very large travels as a BigDecimal does, with a scale for each value. */
    private static SqlColumn decimal(int precision, int scale) {
        if (precision < 1 || precision > MAX_PRECISION || scale < 0 || scale > precision) {
            return new SqlColumn(Values.mapping(BigDecimal.class), ResultSet::getBigDecimal);
        }
        return number(Type.of(Kind.DECIMAL, precision, scale, ""), (out, value) -> {
            BigDecimal scaled = decimal(value).setScale(scale);
            if (scaled.precision() > precision) {
                throw new ArithmeticException();
            }
            out.appendUnscaled(scaled.unscaledValue());
        });
    }

    private static SqlColumn number(Type type, BiConsumer<ColumnBuilder, Object> writer) {
        return new SqlColumn(new Mapping(type, writer, UntypedCalls::read), ResultSet::getObject);
    }

    private static long whole(Object value) {
        return value instanceof Long || value instanceof Integer || value instanceof Short || value instanceof Byte
                ? ((Number) value).longValue()
                : decimal(value).longValueExact();
    }

    private static BigDecimal decimal(Object value) {
        if (!Double.isFinite(((Number) value).doubleValue())) {
            throw new ArithmeticException();
        }
        return value instanceof BigDecimal decimal ? decimal : new BigDecimal(value.toString());
    }

    @Override
    public boolean appendNext(ColumnBuilder rows, long number) throws IOException {
        try {
            if (!results.next()) {
                return false;
            }
            for (int i = 0; i < columns.size(); i++) {
                SqlColumn column = columns.get(i);
                try {
                    column.mapping.write(rows.child(i), column.getter.get(results, i + 1));
                } catch (Unfit e) {
                    throw e.in("The column \"" + results.getMetaData().getColumnLabel(i + 1) + "\"", "holds", number);
                }
            }
            rows.appendNested();
            return true;
        } catch (SQLException e) {
            throw new IOException("Cannot read row " + number + " of the query: " + e.getMessage(), e);
        }
    }

    @Override
    public void close() throws IOException {
        try {
            results.close();
        } catch (SQLException e) {
            throw new IOException(e);
        }
    }
}
