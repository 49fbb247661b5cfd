package dev.pyferry.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.cli.Processes.Outcome;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Scalar functions, files and failures. */
class RunCommandTest extends CommandTest {
    private static final String PRICES = "item,price\n007,1.10\n008,\n";

    @BeforeEach
    void writeSamples() throws IOException {
        write("in.csv", PRICES);
        write("f.py", """
                import os, time

                def twice(price: float | None) -> float | None:
                    return None if price is None else 2 * price

                def pair(a, b):
                    return f"{a!r} {b!r}"

                def picky(price: float) -> float:
                    if price < 0:
                        raise ValueError("negative price")
                    return price

                def crash(price: float) -> float:
                    os._exit(3)

                def chatty(item: str) -> str:
                    print("seen", item)
                    return "\\x1b[2J" + item

                def slow(item: str) -> str:
                    time.sleep(0.4)
                    return item
                """);
    }

    @Test
    void printsATable() {
        assertThat(run("f.py:twice in.csv")).isEqualTo(new Outcome(0, """
                item  price  result
                ----  -----  ------
                007   1.10   2.2
                008   null   null
                2 rows
                """, ""));
    }

    @Test
    void tracesWithValuesOnlyWhenAsked() {
        assertThat(run("f.py:twice in.csv --trace").err()).contains("<- RESULT").doesNotContain("[2.2");
        assertThat(run("f.py:twice in.csv --trace-values").err()).contains("[2.2");
    }

    @Test
    void printsOnlyTheFirstRowsOfMany() throws IOException {
        write("in.csv", "price\n" + "1\n".repeat(1500));
        assertThat(run("f.py:twice in.csv").out()).hasLineCount(23).contains("1,500 rows", "Use -o");
    }

    @ParameterizedTest
    @CsvSource({"auto, parquet", "arrow, jsonl", "pickle-batch, arrow", "pickle-row, tsv"})
    void writesAndReadsEachFormat(String mode, String format) throws IOException {
        write("in.csv", "item,price\n007,1.25\n008,\n");
        succeed("f.py:twice in.csv --mode " + mode + " -o mid." + format);
        succeed("f.py:twice mid." + format + " --args result --as again --mode " + mode + " -o out.csv");
        assertThat(directory.resolve("out.csv")).hasContent("item,price,result,again\n007,1.25,2.5,5.0\n008,,,");
    }

    @Test
    void takesArgumentsAndATypeForAFunctionWithoutHints() {
        succeed("f.py:pair in.csv --args price,item --text item --returns string --as both -o out.csv");
        assertThat(directory.resolve("out.csv")).hasContent("item,price,both\n007,1.10,1.1 '007'\n008,,None '008'");
    }

    @Test
    void takesTheTypeOfModelsEnumsAndTuplesFromTheirHints() throws IOException {
        write("m.py", """
                import enum, uuid, pydantic
                from typing import Any

                class Size(enum.Enum):
                    BIG = "b"

                class Level(enum.IntEnum):
                    HIGH = 2

                class Ticket(pydantic.BaseModel):
                    size: Size
                    level: Level
                    id: uuid.UUID
                    pair: tuple[int, str]
                    tags: set[str]
                    extra: dict[str, Any]

                def ticket(item: str) -> Ticket:
                    return Ticket(size="b", level=2, id=uuid.UUID(int=1), pair=(1, item), tags={"y", "x"}, extra={"n": [1]})
                """);
        succeed("m.py:ticket in.csv --text item -o out.jsonl");
        assertThat(directory.resolve("out.jsonl"))
                .content()
                .containsIgnoringWhitespaces(
                        "\"size\": \"b\", \"level\": 2, \"id\": \"00000000-0000-0000-0000-000000000001\"",
                        "\"pair\": {\"_1\": 1, \"_2\": \"007\"}, \"tags\": [\"x\", \"y\"]",
                        "[1]");
    }

    @Test
    void givesDigitsAsTextToAFunctionThatAsksForText() throws IOException {
        write("in.csv", "item\n12\n");
        assertThat(run("f.py:chatty in.csv").out()).contains("[2J12");
    }

    @Test
    void givesAVectorisedFunctionBatchesOfTheChosenSizeInOrder() throws Exception {
        write("size.py", """
                import pyarrow as pa
                def size(n: pa.Array) -> pa.Array:
                    return pa.repeat(len(n), len(n))
                """);
        Processes.python(directory, "pq.write_table(pa.table({'n': range(250_000)}), 'in.parquet')");
        succeed("size.py:size in.parquet --returns long --batch-rows 100000 --workers 2 -o out.parquet");
        Processes.python(directory, """
                wanted = {"n": list(range(250_000)), "result": [100_000] * 200_000 + [50_000] * 50_000}
                assert pq.read_table("out.parquet").to_pydict() == wanted
                """);
    }

    @Test
    void replacesAColumnOnlyWhenTold() throws IOException {
        write("in.csv", "result,price\nold,1.10\n");
        Outcome refused = run("f.py:twice in.csv");
        assertThat(refused.status()).isEqualTo(2);
        assertThat(refused.err()).contains("'result'", "--as");
        succeed("f.py:twice in.csv --as price -o in.csv");
        assertThat(directory.resolve("in.csv")).hasContent("result,price\nold,2.2");
    }

    @Test
    void extendsJsonLinesAsTheyWereWritten() throws IOException {
        write("in.jsonl", "{\"price\": 1.10, \"tag\": null}\n{}\n");
        succeed("f.py:twice in.jsonl -o out.jsonl");
        assertThat(directory.resolve("out.jsonl"))
                .hasContent("{\"price\": 1.10, \"tag\": null,\"result\":2.2}\n{\"result\":null}");
        succeed("f.py:twice in.jsonl --as price -o out.jsonl");
        assertThat(directory.resolve("out.jsonl")).hasContent("{\"tag\":null,\"price\":2.2}\n{\"price\":null}");
    }

    @Test
    void writesTheHeaderOfNoRows() throws IOException {
        write("in.csv", "item,price\n");
        succeed("f.py:twice in.csv -o out.csv");
        assertThat(directory.resolve("out.csv")).hasContent("item,price,result");
    }

    @ParameterizedTest
    @ValueSource(strings = {"out.csv", "out.arrow"})
    void aLateExceptionLeavesTheOutputAsItWas(String name) throws IOException {
        write("in.csv", "price\n" + "1\n".repeat(200_000) + "-1\n");
        write(name, "before");
        Outcome outcome = run("f.py:picky in.csv -o " + name);
        assertThat(outcome.status()).isEqualTo(1);
        assertThat(outcome.err())
                .contains("ValueError", "negative price", "200,000")
                .doesNotContain("\tat ");
        assertThat(directory.resolve(name)).hasContent("before");
        assertThat(directory).isDirectoryNotContaining("glob:**/.pyferry-*");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1 | f.py:crash in.csv -o out.parquet          | WorkerCrashedException
            1 | f.py:twice in.csv --returns long          | 2.2
            1 | f.py:twice ragged.csv -o out.parquet      | Line: 3
            1 | f.py:twice comma.csv                      | --decimal-comma
            1 | broken.py:f in.csv                        | no_such_package
            2 | f.py:twice                                | INPUT
            2 | f.py in.csv                               | f.py
            2 | absent.py:twice in.csv                    | absent.py
            2 | f.py:thrice in.csv                        | thrice
            2 | f.py:twice absent.csv                     | absent.csv does not exist
            2 | f.py:twice in.csv -o out.xlsx             | .parquet
            2 | f.py:twice in.csv -o absent/out.csv       | not a writable directory
            2 | f.py:twice in.csv --args cost             | [item, price]
            2 | f.py:twice in.csv --args price,item       | argument
            2 | f.py:twice in.csv --returns dubble        | dubble
            2 | f.py:pair in.csv --args item,price        | --returns
            2 | absent:twice in.csv                       | PYTHONPATH
            1 | f.py:twice quoted.json                    | expects numbers in column 'price'
            2 | f.py:twice in.json --null x               | --null is for CSV
            2 | f.py:twice in.csv --keep-formulas         | --keep-formulas is for
            2 | f.py:twice in.csv -o out.json             | only read
            2 | f.py:twice in.csv --zone Mars             | --zone
            2 | f.py:twice in.csv --mode fast             | pickle-batch
            2 | f.py:twice in.csv --batch-rows 0          | --batch-rows
            2 | f.py:twice in.csv --retruns long          | --returns
            """)
    void failsWithAStatusAndTheCause(int status, String line, String cause) throws IOException {
        write("ragged.csv", "item,price\na,1\nb,2,3\n");
        write("comma.csv", "item;price\na;2,50\n");
        write("in.json", "[{\"price\":1}]");
        write("quoted.json", "[{\"price\":\"1.5\"}]");
        write("broken.py", "import no_such_package\n");
        Outcome outcome = run(line);
        assertThat(outcome.err()).contains(cause).doesNotContain("\tat ");
        assertThat(outcome.status()).isEqualTo(status);
        assertThat(outcome.out()).isEmpty();
        assertThat(directory.resolve("out.parquet")).doesNotExist();
    }

    @Test
    void keepsPrintsOutOfTheTableAndEscapesOffTheScreen() {
        Outcome outcome = run("f.py:chatty in.csv");
        assertThat(outcome.err()).contains("seen 007", "seen 008");
        assertThat(outcome.out()).contains("\\u001b[2J007").doesNotContain("seen", "\033");
    }

    @Test
    void showsProgressOnATerminalBeforeTheFirstBatchIsDone() {
        interactive = true;
        assertThat(run("f.py:slow in.csv -o out.csv").err())
                .containsSubsequence("\r\033[K0 rows in ", "\r\033[K2 rows in ", "written to ", "out.csv\n");
    }

    @Test
    void workersHaveHashSeedZeroAndTheGivenZone() throws IOException {
        write("alike.py", """
                import sys
                from datetime import datetime
                from pyspark.sql.functions import udf
                def local(epoch: int) -> str:
                    return f"{sys.flags.hash_randomization} {datetime.fromtimestamp(epoch):%H:%M}"
                @udf("timestamp")
                def instant(epoch):
                    return datetime.fromtimestamp(epoch)
                """);
        write("in.csv", "epoch\n1720000000\n");
        succeed("alike.py:local in.csv --also at=instant(epoch) --zone Asia/Tokyo -o out.csv");
        assertThat(directory.resolve("out.csv"))
                .hasContent("epoch,result,at\n1720000000,0 18:46,2024-07-03 09:46:40+00");
    }
}
