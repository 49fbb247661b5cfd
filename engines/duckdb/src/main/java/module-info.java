/** Python functions in SQL, on DuckDB. Start with {@link dev.pyferry.duckdb.PythonSql}. */
module dev.pyferry.duckdb {
    requires transitive dev.pyferry;
    requires duckdb.jdbc;
    requires org.apache.arrow.c;

    exports dev.pyferry.duckdb;
}
