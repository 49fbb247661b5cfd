package dev.pyferry.it;

import static dev.pyferry.it.Tables.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.BindingException;
import dev.pyferry.ConversionException;
import dev.pyferry.Groups;
import dev.pyferry.Mode;
import dev.pyferry.PythonPool;
import dev.pyferry.Shape;
import dev.pyferry.Source;
import dev.pyferry.Udf;
import dev.pyferry.View;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** PySpark modules where no PySpark is installed. DifferentialTest compares the answers with Spark's own. */
class PySparkTest extends ShapeTest {
    private static final Source MODULE = Source.text("""
            from datetime import datetime, timedelta
            import pyferry
            from pyspark.ml.linalg import Vectors
            from pyspark.sql import DataFrame, SparkSession
            from pyspark.sql.functions import *
            from pyspark.sql.types import *

            def driver(spark: SparkSession) -> DataFrame | None: ...

            @udf
            def describe(p):
                return p.n > 1 if p.n else repr(p)

            def square(n):
                return n * n

            as_long, as_text = udf(square, LongType()), udf(square)
            plain = pyferry.udf("string")(lambda n: n)
            clock = udf(str)
            later = udf(lambda t, hours: t + timedelta(hours=hours), TimestampType())
            from_epoch = udf(datetime.fromtimestamp, TimestampType())
            from_epochs = pandas_udf(lambda n: n.map(datetime.fromtimestamp), TimestampType())
            column = udf(lambda n: lit(n))
            nested = udf(lambda n: as_long(n))

            @pandas_udf(ArrayType(DoubleType()))
            def ends(v: "pd.Series") -> list:
                return [v.min(), v.max()]

            def dtypes(frames):
                return (frame[["n", "v"]].dtypes.map(str).to_frame("seen") for frame in frames)

            def key(key, frame):
                return frame.assign(seen=f"{key[0].dtype} {key[0]}")[["seen"]]

            def zones(frame):
                return frame.assign(t=str(frame.t.dtype))
            """);

    interface Functions {
        long asLong(long n);

        String asText(long n);
    }

    private static Udf spark(String name) {
        return POOL.udf(MODULE, name);
    }

    @ParameterizedTest
    @EnumSource
    void aStructIsSparksRowAndOtherValuesBecomeText(Mode mode) throws IOException {
        assertThat(lines(spark("describe").mode(mode).apply(tables.of("p=[{'n': 0}, {'n': 1}, {'n': 2}]"), "p")))
                .containsExactly("result", "Row(n=0)", "false", "true");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            udf(lambda n: Path("a", str(n)))                                  | a/1
            udf(lambda n: [n, None, 1e20], useArrow=False)                    | [1, null, 1.0E20]
            udf(lambda n: {n}, "array<int>")                                  | [1]
            udf(lambda n: str(n), "int")                                      | 1
            udf(lambda n: Decimal("1.005"), "decimal(4,2)")                   | 1.00
            udf(lambda n: SimpleNamespace(a=n, z=2), "a int")                 | {"a":1}
            udf(lambda n: Row(z=n), "a int")                                  | {"a":1}
            udf(lambda n: udf(len, "a array<int>").returnType["a"].dataType)  | ArrayType(IntegerType(), True)
            pandas_udf(lambda n: n > 0, "int")                                | 1
            pandas_udf(lambda n: n.to_frame("a").assign(z=2), "a int")        | {"a":1}
            arrow_udf(lambda n: n.cast("double"), "string")                   | 1
            """)
    void aResultThatSparkAcceptsGivesSparksAnswer(String definition, String answer) throws IOException {
        Udf f = POOL.udf(Source.text("""
                        from decimal import Decimal
                        from pathlib import Path
                        from types import SimpleNamespace
                        from pyspark.sql import Row
                        from pyspark.sql.functions import *
                        f =\s""" + definition), "f");
        assertThat(lines(f.apply(tables.of("n=[1]"), "n"))).containsExactly("result", answer);
    }

    @Test
    void anObjectIsPrintedBeforeTheNextRowCanChangeIt() throws IOException {
        Udf f = POOL.udf(Source.text("""
                        from pyspark.sql.functions import udf
                        box = [0]

                        @udf
                        def f(n):
                            box[0] = n
                            return box
                        """), "f");
        assertThat(lines(f.apply(tables.of("n=[1, 2]"), "n"))).containsExactly("result", "[1]", "[2]");
    }

    @Test
    void oneFunctionServesUnderSeveralTypes() {
        Functions functions = POOL.bind(Functions.class, MODULE);
        assertThat(functions.asLong(3)).isEqualTo(9);
        assertThat(functions.asText(3)).isEqualTo("9");
    }

    @Test
    void aVectorisedFunctionThatReturnsNoBatchAggregates() throws IOException {
        assertThat(spark("ends").signature().shape()).isEqualTo(Shape.AGGREGATE);
        assertThat(lines(spark("ends").aggregate(tables.of("v=[2, 1, 3]"), Groups.by(), "v")))
                .containsExactly("result", "[1.0,3.0]");
    }

    @Test
    void theOtherFunctionsOfTheModuleKeepPyferrysRules() {
        for (Udf other : List.of(spark("plain"), spark("square").returns("string"))) {
            assertThatThrownBy(() -> other.call(3)).isInstanceOf(ConversionException.class);
        }
    }

    @Test
    void aFunctionOfTablesIsSparksIfItsModuleImportsPySpark() throws IOException {
        String times = "t=pa.array([0], pa.timestamp('us', 'UTC'))";
        Udf other = POOL.udf(Source.text("def f(frame): return frame.assign(t=str(frame.t.dtype))"), "f");
        assertThat(lines(spark("zones").returns("t string").mapGroups(tables.of(times), Groups.by())))
                .containsExactly("t", "datetime64[ns]");
        assertThat(lines(other.returns("t string").mapGroups(tables.of(times), Groups.by())))
                .containsExactly("t", "datetime64[us, UTC]");
    }

    @Test
    void pandasGetsSparksDtypesAndKeys() throws IOException {
        String rows = "k=['a', 'a'], n=[1, None], v=[nan, None]";
        assertThat(lines(spark("dtypes").returns("seen string").map(tables.of(rows))))
                .containsExactly("seen", "Int64", "float64");
        assertThat(lines(spark("key").returns("seen string").mapGroups(tables.of(rows), Groups.by("n"))))
                .containsExactlyInAnyOrder("seen", "int64 1", "float64 nan");
    }

    @Test
    void anArrowFunctionOfGroupsNeedsNoImportOfPySpark() throws IOException {
        Udf first = POOL.udf(Source.text("""
                        def f(key, table):
                            return table.to_batches()[0].slice(0, 1).set_column(0, "k", [key[0].as_py() * 10])
                        """), "f");
        assertThat(lines(first.returns("k long, v long")
                        .view(View.PYARROW)
                        .mapGroups(tables.of("k=[1, 2, 1], v=[3, 4, 5]"), Groups.by("k"))))
                .containsExactly("k v", "10 3", "20 4");
    }

    @Test
    void timesAreNaiveInThePoolsZoneAndNothingIsLoadedBeforeItIsImported() {
        try (PythonPool pool =
                Support.pool(1).zone(ZoneId.of("America/New_York")).build()) {
            Udf loaded = pool.udf(Source.text("""
                            import sys
                            def f() -> bool: return "pyferry.spark" in sys.modules
                            """), "f");
            assertThat(loaded.call()).isEqualTo(false);
            Instant midnight = Instant.parse("2021-11-07T04:00:00Z");
            assertThat(pool.udf(MODULE, "clock").call(midnight)).isEqualTo("2021-11-07 00:00:00");
            assertThat(loaded.call()).isEqualTo(true);
            for (String name : List.of("from_epoch", "from_epochs")) {
                assertThat(pool.udf(MODULE, name).call(midnight.getEpochSecond()))
                        .isEqualTo(midnight);
            }
            Udf later = pool.udf(MODULE, "later");
            assertThat(later.call(midnight, 2)).isEqualTo(midnight.plusSeconds(3 * 3600));
            assertThat(later.call(midnight, 1)).isEqualTo(midnight.plusSeconds(3600));
            assertThatThrownBy(() -> later.call(Instant.parse("2021-03-14T05:00:00Z"), 2))
                    .isInstanceOf(ConversionException.class)
                    .hasMessageContaining("Clocks in America/New_York skip that time");
        }
    }

    @Test
    void whatNeedsSparkSaysSoWhenItIsCalled() {
        assertThatThrownBy(() -> spark("column").call(1))
                .hasMessageContaining("pyspark.sql.functions.lit builds an expression for Spark");
        assertThatThrownBy(() -> spark("nested").call(1)).hasMessageContaining("use square.func(...)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            pyspark.sql.SparkSession.builder.appName("a").getOrCreate() | starts or uses a SparkSession
            pyspark.SparkContext("local")                               | starts or uses a SparkContext
            pyspark.ml.linalg.MatrixUDT()                               | not among the parts of PySpark
            pyspark.sql.functions.udf(len, pyspark.sql.types.LongType)  | such as LongType()
            pyspark.sql.functions.pandas_udf(len)                       | needs its return type
            pyspark.sql.functions.udtf(len, returnType="a int")         | a class with an eval method
            pyspark.sql.functions.udf(len, "geometry")                  | Cannot read the type "geometry"
            """)
    void aModuleThatCannotRunSaysWhy(String definition, String message) {
        assertThatThrownBy(() -> POOL.udf(Source.text("import pyspark\nf = " + definition), "f"))
                .isInstanceOf(BindingException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aWholeScriptIsToldWhichLinesToMove() {
        String script = """
                from pyspark.sql import SparkSession
                from pyspark.sql.functions import udf

                spark = (SparkSession.builder
                         .getOrCreate())
                rates = spark.sparkContext.broadcast({"a": 1})

                @udf("long")
                def rate(k):
                    return rates.value[k]

                frame = spark.read.csv("in.csv")
                frame.select(rate("k")).show()
                """;
        assertThatThrownBy(() -> POOL.udf(Source.text(script), "rate"))
                .isInstanceOf(BindingException.class)
                .hasMessageContainingAll(
                        ", line 5, is driver code: `.getOrCreate())`",
                        "Move lines 4-6, 12-13 to the end, under `if __name__ == \"__main__\":`",
                        "The functions use rates too");
        assertThatThrownBy(() -> POOL.udf(Source.text("x = 1\nrows = spark.table('t')"), "f"))
                .hasMessageContainingAll("line 2, is driver code", "only a notebook", "Move line 2 to the end");
        assertThatThrownBy(() -> POOL.udf(Source.text("def main():\n    def f(x): return x"), "f"))
                .hasMessageEndingWith("Line 2 defines it inside main(). Move it to the top level.");
    }
}
