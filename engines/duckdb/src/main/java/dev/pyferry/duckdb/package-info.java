/** Python functions in SQL, on DuckDB. {@link dev.pyferry.duckdb.PythonSql} is the way in. */
@NullMarked
package dev.pyferry.duckdb;

import org.jspecify.annotations.NullMarked;
