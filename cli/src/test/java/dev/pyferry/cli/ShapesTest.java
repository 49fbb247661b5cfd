package dev.pyferry.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.cli.Processes.Outcome;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every shape and kind of argument, from file to file. In the tables, a semicolon ends a line of the output. */
class ShapesTest extends CommandTest {
    @BeforeEach
    void writeSamples() throws IOException {
        write("in.csv", "shop,day,price\na,10,1.50\nb,1,4.00\na,9,2.50\n");
        write("mixed.csv", "day,price\n03/04/2024,1.10\n01/05/2024,1.1\n");
        write("times.csv", "at,price\n2024-03-03T00:00:00,4\n2024-03-01T00:00:00,1\n2024-03-02T12:00:00,2\n");
        write("stock.csv", "shop,units\nb,7\nc,8\n");
        write("odd.csv", "max(a),2024,x=1,it's,\"p,q\",Cost (USD)\n1,2,3,4,5,6\n");
        write("f.py", """
                from __future__ import annotations
                from collections.abc import Iterator
                from dataclasses import dataclass
                import pyferry

                @pyferry.udf("double")
                def running(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
                    total = 0
                    for batch in batches:
                        yield batch.cumsum() + total
                        total += batch.sum()

                @pyferry.udf("shop string, price double")
                def dear(tables: Iterator[pa.RecordBatch], least=2) -> Iterator[pa.RecordBatch]:
                    for table in tables:
                        yield table.filter([p > least for p in table["price"].to_pylist()]).select(["shop", "price"])

                @pyferry.udf("day long, price double")
                def centre(rows: pd.DataFrame) -> pd.DataFrame:
                    return rows.assign(price=rows.price - rows.price.mean())[["day", "price"]]

                @pyferry.udf("shop string, n long")
                def size(key: tuple, rows: pl.DataFrame) -> pl.DataFrame:
                    return type(rows)({"shop": [key[0]], "n": [len(rows)]})

                @pyferry.udf("shop string, sales long, units long")
                def both(key, left, right):
                    return type(left)({"shop": [key[0]], "sales": [len(left)], "units": [right.units.sum()]})

                @pyferry.udf("n long")
                def count(price: float):
                    for n in range(int(price) // 2):
                        yield (n,)

                @pyferry.udf("day long")
                class Last:
                    def eval(self, day: int):
                        self.day = day
                        yield (-day,)
                    def terminate(self):
                        yield (self.day,)

                @pyferry.udf("n long")
                def lengths(price: pa.Array) -> Iterator[pa.Table]:
                    import pyarrow
                    yield pyarrow.table({"n": [len(price)]})

                def total(price: np.ndarray) -> float:
                    return price.sum()

                def spelled(price: list[str]) -> str:
                    return "+".join(price)

                def most(price):
                    return price.max()

                def kind(price):
                    return [type(price).__name__] * len(price)

                @pyferry.udf("double")
                def product(rows: pd.DataFrame) -> pd.Series:
                    return rows.day * rows.price

                def scale(price: float, by: float = 2) -> float:
                    return price * by

                def show(*values, **named) -> str:
                    return " ".join(map(repr, [*values, *named.items()])).replace(",", "")

                @dataclass
                class Sale:
                    day: str
                    cost: float

                def label(sale: Sale) -> str:
                    return f"{sale.day!r} {sale.cost!r}"

                def inverse(day: int) -> float:
                    pyferry.counter("calls").add()
                    return 9 / (day - 1)
                """);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            running in.csv --args price --batch-rows 2                | shop,day,price,result;a,10,1.50,1.5;b,1,4.00,5.5;a,9,2.50,8.0
            dear in.csv                                               | shop,price;b,4.0;a,2.5
            dear in.csv --args least=3                                | shop,price;b,4.0
            dear in.csv --group-by shop                               | shop,price;a,2.5;b,4.0
            centre in.csv --batch-rows 2                              | day,price;10,-1.25;1,1.25;9,0.0
            centre in.csv --group-by SHOP --order-by day              | day,price;9,0.5;10,-0.5;1,0.0
            centre in.csv --group-by shop --args day,price            | day,price;10,-0.5;9,0.5;1,0.0
            dear stock.csv --args shop,price=units                    | shop,price;b,7.0;c,8.0
            size in.csv --group-by shop                               | shop,n;a,2;b,1
            size stock.csv --group-by shop --sorted                   | shop,n;b,1;c,1
            both in.csv --group-by shop --cogroup stock.csv           | shop,sales,units;a,2,0;b,1,7;c,0,8
            count in.csv                                              | shop,day,price,n;b,1,4.00,0;b,1,4.00,1;a,9,2.50,0
            lengths in.csv                                            | n;3
            total in.csv                                              | result;8.0
            total in.csv --group-by shop --also days=total(day)       | shop,result,days;a,4.0,19.0;b,4.0,1.0
            spelled in.csv --group-by shop --as all                   | shop,all;a,1.50+2.50;b,4.00
            most in.csv --group-by shop --returns double              | shop,result;a,2.5;b,4.0
            total in.csv --group-by shop --window :                   | shop,day,price,result;a,10,1.50,4.0;a,9,2.50,4.0;b,1,4.00,4.0
            total in.csv --order-by day --window -1:0                 | shop,day,price,result;b,1,4.00,4.0;a,9,2.50,6.5;a,10,1.50,4.0
            total in.csv --order-by day --range -1:0                  | shop,day,price,result;b,1,4.00,4.0;a,9,2.50,2.5;a,10,1.50,4.0
            total in.csv --order-by price:desc --range -1.5:0         | shop,day,price,result;b,1,4.00,4.0;a,9,2.50,6.5;a,10,1.50,4.0
            total times.csv --order-by at --range -36h:0              | at,price,result;2024-03-01T00:00:00,1,1.0;2024-03-02T12:00:00,2,3.0;2024-03-03T00:00:00,4,6.0
            total in.csv --group-by shop --args scale(price,by=10)    | shop,result;a,40.0;b,40.0
            running stock.csv --args running(units) --also s=scale(units) | shop,units,result,s;b,7,7.0,14.0;c,8,22.0,16.0
            Last in.csv --group-by shop --order-by day:desc           | day;-10;-9;9;-1;1
            kind stock.csv --args units --view numpy --returns string | shop,units,result;b,7,ndarray;c,8,ndarray
            product in.csv                                            | shop,day,price,result;a,10,1.50,15.0;b,1,4.00,4.0;a,9,2.50,22.5
            product in.csv --args *                                   | shop,day,price,result;a,10,1.50,15.0;b,1,4.00,4.0;a,9,2.50,22.5
            label in.csv --args struct(day,cost=price)                | shop,day,price,result;a,10,1.50,'10' 1.5;b,1,4.00,'1' 4.0;a,9,2.50,'9' 2.5
            scale stock.csv --args scale(units,by=0.5),by=units --also shop=show(units) | shop,units,result;7,7,24.5;8,8,32.0
            show stock.csv --args 1,-.5,'a)''b',true,null,k='v'       | shop,units,result;b,7,"1 -0.5 ""a)'b"" True None ('k' 'v')";c,8,"1 -0.5 ""a)'b"" True None ('k' 'v')"
            show odd.csv --args max(a),2024,x=1,it's,p,q,cost(usd),"p,q",+2024,show(max(a)) | max(a),2024,x=1,it's,"p,q",Cost (USD),result;1,2,3,4,5,6,1 2 3 4 5 6 5 2024 '1'
            """)
    void writes(String line, String rows) {
        succeed("f.py:" + line + " -o out.csv");
        assertThat(directory.resolve("out.csv")).hasContent(rows.replace(';', '\n'));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            Last --returns day:long                       | {"price":1.5,"day":-2};{"price":null,"day":2}
            total --group-by day                          | {"day":2,"result":1.5}
            centre --shape map                            | {"day":2,"price":0.0}
            total --order-by day --window :0              | {"day": 2, "price": 1.50,"result":1.5}
            scale --as day --also price=scale(by=4)       | {"day":3.0,"price":6.0}
            """)
    void writesJsonLines(String line, String rows) throws IOException {
        write("in.jsonl", "{\"day\": 2, \"price\": 1.50}\n");
        assertThat(run("f.py:" + line + " in.jsonl -o out.jsonl").status()).isZero();
        assertThat(directory.resolve("out.jsonl")).hasContent(rows.replace(';', '\n'));
    }

    @Test
    void aTableClassMayAnalyzeItsArguments() throws IOException {
        write("spark.py", """
                from pyspark.sql.functions import AnalyzeResult, OrderingColumn, PartitioningColumn, udtf

                @udtf
                class Cheapest:
                    @staticmethod
                    def analyze(rows, by):
                        return AnalyzeResult(
                            rows.dataType, partitionBy=[PartitioningColumn(by.value)], orderBy=[OrderingColumn("price")]
                        )
                    seen = False
                    def eval(self, rows, by):
                        if not self.seen:
                            self.seen = True
                            yield rows
                """);
        succeed("spark.py:Cheapest in.csv --args table(*),by='shop' -o out.csv");
        assertThat(directory.resolve("out.csv")).hasContent("shop,day,price\na,10,1.5\nb,1,4.0");
    }

    @Test
    void skipsNullsKeepsErrorsAndPrintsCounters() throws IOException {
        write("in.jsonl", "{\"day\":4}\n{}\n{\"day\":1}\n");
        assertThat(run("f.py:inverse in.jsonl --skip-nulls --on-error null -o out.csv"))
                .isEqualTo(new Outcome(0, "", "calls: 2\n"));
        assertThat(directory.resolve("out.csv")).hasContent("day,result\n4,3.0\n,\n1,");
        assertThat(run("f.py:inverse in.jsonl --on-error value").out()).contains("3.0", "ZeroDivisionError");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            2 | Last in.csv                                       | 'day', and the input already has
            1 | total mixed.csv --group-by price                  | the keys 1.1 and 1.10
            1 | total mixed.csv --order-by day                    | '03/04/2024'
            2 | total in.csv --sorted                             | --sorted needs
            2 | scale in.csv --shape iterator                     | does not fit
            1 | total in.csv --group-by shop --sorted             | leave out --sorted
            2 | size in.csv                                       | --group-by
            2 | most in.csv --shape map --args 1                  | not a column
            2 | total in.csv --group-by town                      | no column 'town'
            2 | total in.csv --group-by shop --as shop            | two columns 'shop'
            2 | total in.csv --window 1:0                         | -6:0
            2 | total in.csv --range -1:0                         | --range needs --order-by
            2 | total in.csv --order-by day --range -1w:0         | d, h, m or s
            2 | total in.csv --order-by day --range -1d:0         | an order column of type long in durations
            2 | total in.csv --skip-nulls                         | --skip-nulls
            2 | scale in.csv --shape scalar --group-by shop       | --group-by does not go with
            2 | dear in.csv --as x                                | --as does not go with
            2 | both in.csv --group-by day --cogroup stock.csv    | stock.csv has no column 'day'
            2 | scale in.csv --args scale(price                   | expected a comma or )
            2 | scale in.csv --args price,by=two                  | single quotes
            """)
    void explains(int status, String line, String cause) {
        Outcome outcome = run("f.py:" + line);
        assertThat(outcome.err()).contains(cause).doesNotContain("\tat ");
        assertThat(outcome.status()).isEqualTo(status);
    }
}
