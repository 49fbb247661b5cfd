package dev.pyferry.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.cli.Processes.Outcome;
import dev.pyferry.duckdb.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlCommandTest extends CommandTest {
    @BeforeEach
    void writeFiles() throws IOException {
        write("mes fonctions é.py", """
                from collections.abc import Iterator
                import pyferry
                def twice(x: float | None) -> float | None:
                    pyferry.counter("calls").add()
                    return x and 2 * x
                def trim(text: str) -> str:
                    return f"<{text}>"
                def bare(a, b):
                    return f"{a!r} {b!r}"
                def fail(x: float) -> int:
                    raise ValueError("not say sorted()")
                def letters(text: str) -> Iterator[str]:
                    yield from text
                """);
        write("l'été 2024.csv", "Report,,\ncode,price,note\n007,1.9,=A1\n#8,2,x\n");
    }

    @Test
    void aTableIsReadAsRunReadsItAndCanBeScannedTwice() throws IOException {
        Outcome outcome = sql(
                "SELECT a.code, trim(a.code) AS t, twice(b.price) AS p, b.note FROM \"my t\" a JOIN \"my t\" b USING (code) ORDER BY p;",
                "--table",
                "my t=" + path("l'été 2024.csv"),
                "-o",
                path("ça va.csv"));
        assertThat(outcome.err()).contains("Row 2 is taken as the header", "calls: 2");
        assertThat(Files.readString(directory.resolve("ça va.csv")).replace("\"", ""))
                .isEqualTo("code,t,p,note\n007,<007>,3.8,'=A1\n#8,<#8>,4.0,x\n");
    }

    @Test
    void aFileNamedInTheQueryIsReadTheSameWay() throws IOException {
        write("late.jsonl", "{\"x\":1}\n".repeat(100_000) + "{\"x\":1.9}\n");
        Outcome outcome = sql("SELECT min(code), (SELECT max(x) FROM " + Sql.literal(path("late.jsonl")) + ") FROM "
                + Sql.literal(path("l'été 2024.csv")) + " WHERE price < 2");
        assertThat(outcome.out()).containsPattern("007 +1.9\n");
        assertThat(outcome.err()).doesNotContain("misread");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SELECT max(x), min(y) FROM $                                       | part*.csv
            SELECT max(x), min(y) FROM read_csv($)                             | part*.csv
            SELECT max(x), min(y) FROM $                                       | late.json
            SELECT max(x), min(y) FROM (PIVOT $ ON k USING count(*) GROUP BY x, y) | part*.csv
            """)
    void everyWayOfNamingAFileReadsAllItsRows(String query, String file) throws IOException {
        write("part1.csv", "k,x,y\n" + "a,1,1\n".repeat(30_000));
        write("part2.csv", "k,x,y\na,1.5,007\n");
        write("late.json", "[" + "{\"x\":1,\"y\":1},".repeat(30_000) + "{\"x\":1.5,\"y\":\"007\"}]");
        Outcome outcome = sql(query.replace("$", Sql.literal(path(file))));
        assertThat(outcome.out()).as(outcome.err()).containsPattern("1.5 +007\n");
    }

    @Test
    void typedFilesKeepTheirTypesOrAreRefused() throws Exception {
        Processes.python(directory, """
                pq.write_table(pa.table({"x": [2**53 + 1]}), "plain.parquet")
                pq.write_table(pa.table({"d": [datetime.timedelta(seconds=90)]}), "span.parquet")
                pq.write_table(pa.table({"w": pa.array([1], pa.decimal256(50, 2))}), "wide.parquet")
                pq.write_table(pa.table({"a": [1], "A": [2]}), "twins.parquet")
                """);
        Outcome outcome = sql(
                "SELECT x, d::VARCHAR FROM p, s",
                "--table",
                "p=" + path("plain.parquet"),
                "--table",
                "s=" + path("span.parquet"));
        assertThat(outcome.out()).containsPattern("9007199254740993 +00:01:30");
        assertThat(sql("FROM " + Sql.literal(path("wide.parquet"))).err()).contains("a decimal of 50 digits");
        assertThat(sql("FROM " + Sql.literal(path("twins.parquet"))).err()).contains("twins.parquet as a table", "'A'");
    }

    @Test
    void aMissingColumnPointsToTheHeader() throws IOException {
        write("export.csv", "Printed,Monday\na,b\n1,2\n");
        assertThat(sql("SELECT a FROM " + Sql.literal(path("export.csv"))).err())
                .contains("--skip N");
    }

    @Test
    void aWrongTypeIsReportedWithTheUsersOwnArguments() {
        assertThat(sql("SELECT twice(DATE '2024-01-01')").err())
                .contains(":twice(DATE)'", ":twice\"(col0 DOUBLE) -> DOUBLE");
    }

    @Test
    void aSignatureStandsInForHints() {
        assertThat(sql("SELECT bare(1.1, 2)", "--signature", "bare(decimal(4,2), double) -> string")
                        .out())
                .contains("Decimal('1.10') 2.0");
        assertThat(sql("SELECT bare('a', 2)", "--signature", "bare -> string").out())
                .contains("'a' 2");
    }

    @Test
    void textMayNameAColumnOfOneTableOnly() throws IOException {
        write("a.csv", "id\n1\n");
        write("b.csv", "n\n2\n");
        String query =
                "SELECT trim(id), twice(n) FROM " + Sql.literal(path("a.csv")) + ", " + Sql.literal(path("b.csv"));
        assertThat(sql(query, "--text", "id").out()).containsPattern("<1> +4.0");
        assertThat(sql(query, "--text", "absent").err()).contains("no column 'absent'");
    }

    @ParameterizedTest
    @CsvSource({"csv", "jsonl", "parquet", "arrow"})
    void aColumnWithNoValuesFitsAnyTypeAndAnyOutput(String extension) throws IOException {
        write("gaps.csv", "a,b\n1,\n");
        write("none.csv", "a,b\n");
        String query = "SELECT a, b, twice(b) AS c, length(b) AS d FROM t";
        assertThat(sql(query, "--table", "t=" + path("none.csv")).out()).endsWith("0 rows\n");
        assertThat(sql(query, "--table", "t=" + path("gaps.csv"), "-o", path("out." + extension))
                        .err())
                .isEqualTo("calls: 1\n");
        assertThat(sql("FROM t", "--table", "t=" + path("out." + extension)).out())
                .containsPattern("1 +null +null +null");
    }

    @Test
    void aLongResultKeepsItsOrder() throws IOException {
        assertThat(sql("SELECT range FROM range(400000) ORDER BY range DESC", "-o", path("out.csv"))
                        .status())
                .isZero();
        assertThat(Files.readAllLines(directory.resolve("out.csv")).stream()
                        .skip(1)
                        .map(line -> -Long.parseLong(line))
                        .toList())
                .hasSize(400_000)
                .isSorted();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SELECT fail(1)                 | --workers=1          | 1 | raise ValueError("not say sorted()")
            SELECT twice(1000)::TINYINT    | --workers=1          | 1 | out of range
            SELECT absent(1)               | --workers=1          | 2 | LINE 1: SELECT absent(1)
            SELECT 1; SELECT 2             | --workers=1          | 2 | one query
            SELECT bare(1, 2)              | --workers=1          | 2 | --signature 'bare(
            FROM letters('a')              | --workers=1          | 2 | pyferry run
            SELECT 'a'::ENUM('a') AS e     | --workers=1          | 2 | Cast it
            FROM 'absent.csv'              | --workers=1          | 2 | absent.csv
            FROM read_csv('a.csv', skip=1) | --workers=1          | 2 | system.main.read_csv
            SELECT 1                       | --skip=1             | 2 | --skip is for CSV
            SELECT 1                       | --table=absent.csv   | 2 | --table needs a name
            SELECT 1                       | --signature=no(long) | 2 | the functions are [bare, fail,
            SELECT 1                       | --signature=bare(x,y)->long | 2 | "x"
            """)
    void failuresAreExplained(String query, String option, int status, String message) {
        Outcome outcome = sql(query, option, "-o", path("out.csv"));
        assertThat(outcome.err()).contains(message).doesNotContain(".java:");
        assertThat(outcome.status()).isEqualTo(status);
        assertThat(directory.resolve("out.csv")).doesNotExist();
    }

    @Test
    void aSignatureIsAdvisedOnceToAFunctionWithNoResultType() throws IOException {
        write("half.py", "def half(x: int):\n    return x / 2\n");
        assertThat(sql("SELECT half(1)", "--udfs", path("half.py")).err())
                .contains("-> float")
                .containsOnlyOnce("--signature");
        assertThat(sql("SELECT 1", "--signature", "bare(long, long)").err()).containsOnlyOnce("--signature");
    }

    private String path(String name) {
        return directory.resolve(name).toString();
    }

    private Outcome sql(String query, String... options) {
        List<String> arguments = new ArrayList<>(
                List.of("sql", "--python", Processes.PYTHON, "--udfs", path("mes fonctions é.py"), query));
        arguments.addAll(List.of(options));
        return execute(arguments.toArray(String[]::new));
    }
}
