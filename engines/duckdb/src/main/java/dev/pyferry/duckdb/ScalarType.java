package dev.pyferry.duckdb;

import java.sql.SQLException;
import java.util.Optional;
import org.apache.arrow.vector.types.Types;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBLogicalType;
import org.jspecify.annotations.Nullable;

/** A type for which DuckDB's Java vectors have accessors, and the Arrow type in which its values reach Python. */
record ScalarType(DuckDBColumnType sql, ArrowType arrow) {
    static Optional<ScalarType> of(ArrowType arrow) {
        return Optional.ofNullable(sqlType(arrow)).map(sql -> new ScalarType(sql, arrow));
    }

    private static @Nullable DuckDBColumnType sqlType(ArrowType arrow) {
        if (arrow instanceof ArrowType.Decimal decimal) {
            return decimal.getBitWidth() == 128 && decimal.getScale() >= 0 ? DuckDBColumnType.DECIMAL : null;
        }
        return switch (Types.getMinorTypeForArrowType(arrow)) {
            case BIT -> DuckDBColumnType.BOOLEAN;
            case TINYINT -> DuckDBColumnType.TINYINT;
            case SMALLINT -> DuckDBColumnType.SMALLINT;
            case INT -> DuckDBColumnType.INTEGER;
            case BIGINT -> DuckDBColumnType.BIGINT;
            case UINT1 -> DuckDBColumnType.UTINYINT;
            case UINT2 -> DuckDBColumnType.USMALLINT;
            case UINT4 -> DuckDBColumnType.UINTEGER;
            case UINT8 -> DuckDBColumnType.UBIGINT;
            case FLOAT4 -> DuckDBColumnType.FLOAT;
            case FLOAT8 -> DuckDBColumnType.DOUBLE;
            case VARCHAR -> DuckDBColumnType.VARCHAR;
            case DATEDAY -> DuckDBColumnType.DATE;
            case TIMESTAMPSEC -> DuckDBColumnType.TIMESTAMP_S;
            case TIMESTAMPMILLI -> DuckDBColumnType.TIMESTAMP_MS;
            case TIMESTAMPMICRO -> DuckDBColumnType.TIMESTAMP;
            case TIMESTAMPNANO -> DuckDBColumnType.TIMESTAMP_NS;
            case TIMESTAMPSECTZ, TIMESTAMPMILLITZ, TIMESTAMPMICROTZ -> DuckDBColumnType.TIMESTAMP_WITH_TIME_ZONE;
            default -> null;
        };
    }

    /** For an integer, the same taken from a HUGEINT, to which DuckDB casts any other without loss. */
    ScalarType widened() {
        return arrow instanceof ArrowType.Int ? new ScalarType(DuckDBColumnType.HUGEINT, arrow) : this;
    }

    /** The caller closes it. */
    DuckDBLogicalType logical() throws SQLException {
        return arrow instanceof ArrowType.Decimal decimal
                ? DuckDBLogicalType.decimal(decimal.getPrecision(), decimal.getScale())
                : DuckDBLogicalType.of(sql);
    }
}
