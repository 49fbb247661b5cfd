package dev.pyferry.it;

import static dev.pyferry.Expression.column;
import static dev.pyferry.Expression.constant;
import static dev.pyferry.Expression.constantOf;
import static dev.pyferry.Expression.table;
import static dev.pyferry.it.Tables.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.Analysis;
import dev.pyferry.Groups;
import dev.pyferry.Mode;
import dev.pyferry.Order;
import dev.pyferry.Source;
import dev.pyferry.Udf;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Table functions over partitions, and those that have an {@code analyze} method. */
class TableArgumentTest extends ShapeTest {
    private static final String ROWS = "k=['a', 'b', 'a', 'a', None], n=[1, 2, 3, None, 5]";
    private static final Source MODULE = Source.text("""
            from dataclasses import dataclass
            import pyarrow as pa
            from pyspark.sql.functions import *
            from pyspark.sql.types import *

            @udtf(returnType="k string, seen string")
            class Path:
                def __init__(self):
                    self.seen = []
                def eval(self, row):
                    if row.n == 5:
                        raise ValueError("five")
                    self.k = row.k
                    self.seen.append(str(row.n))
                def terminate(self):
                    yield self.k, ">".join(self.seen)

            @arrow_udtf(returnType="rows long")
            class Count:
                rows = 0
                def eval(self, batch):
                    self.rows += batch.num_rows
                def terminate(self):
                    yield pa.table({"rows": [self.rows]})

            @dataclass
            class Limited(AnalyzeResult):
                most: int = 0

            @udtf
            class Top:
                @staticmethod
                def analyze(rows, most):
                    schema = StructType().add("best", rows.dataType["n"].dataType)
                    return Limited(schema, partitionBy=[PartitioningColumn("k")], most=most.value,
                                   orderBy=[OrderingColumn("n", False)], select=[SelectedColumn("n", "best")])
                def __init__(self, analysis):
                    self.analysis = analysis
                def eval(self, row, most):
                    self.analysis.most -= 1
                    if self.analysis.most < 0:
                        raise SkipRestOfInputTableException("enough")
                    yield row

            @udtf
            class Evaluate:
                @staticmethod
                def analyze(text, *rest):
                    return eval(text.value, {**globals(), "A": StructType().add("a", "int")})
                def eval(self, *arguments):
                    yield 1,
            """);

    @ParameterizedTest
    @EnumSource
    void eachPartitionHasAnObjectOfItsOwn(Mode mode) throws IOException {
        String rows = ROWS.replace('5', '6');
        Groups groups = Groups.by("k").orderBy(Order.descending("n"));
        for (int batchRows : List.of(1, 2, 100)) {
            Udf path = POOL.udf(MODULE, "Path").mode(mode).batchRows(batchRows);
            assertThat(lines(path.flatMap(tables.of(rows), groups, table())))
                    .containsExactly("k seen", "a 3>1>None", "b 2", "null 6");
        }
    }

    @Test
    void anArrowFunctionGetsEachPartitionAsBatches() throws IOException {
        for (int batchRows : List.of(2, 100)) {
            Udf count = POOL.udf(MODULE, "Count").batchRows(batchRows);
            assertThat(lines(count.flatMap(tables.of(ROWS), Groups.by("k"), table("n"))))
                    .containsExactly("rows", "3", "1", "1");
        }
    }

    @Test
    void anExceptionNamesItsPartition() {
        assertThatThrownBy(() -> lines(POOL.udf(MODULE, "Path").flatMap(tables.of(ROWS), Groups.by("n"), table())))
                .hasMessageContaining("raised ValueError for the group 5: five");
    }

    @Test
    void analyzeSettlesTheTypeThePartitionsAndTheConstructorsArgument() throws IOException {
        assertThat(lines(POOL.udf(MODULE, "Top")
                        .flatMap(tables.of(ROWS), table(), constant(2).keyword("most"))))
                .containsExactly("best", "3", "1", "2", "5");
    }

    @Test
    void anEngineCanAnalyzeFirstAndPartitionByItself() throws IOException {
        Udf top = POOL.udf(MODULE, "Top");
        assertThat(top.signature().analyzes()).isTrue();
        Analysis analysis;
        try (ArrowReader sample = tables.of(ROWS)) {
            sample.loadNextBatch();
            VectorSchemaRoot root = sample.getVectorSchemaRoot();
            analysis = top.analyze(root, List.of(table(), constantOf(root.getVector("n"))));
        }
        assertThat(analysis.partitionBy()).containsExactly("k");
        assertThat(analysis.orderBy()).containsExactly(Order.descending("n"));
        assertThat(lines(top.analyzed(analysis).flatMap(tables.of(ROWS), Groups.by("k"), table("n"), column("n"))))
                .containsExactly("best", "1", "2", "5");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            1 / 0                                                     | raised ZeroDivisionError
            A                                                         | it must return an AnalyzeResult
            AnalyzeResult('a int')                                    | it must be a StructType
            AnalyzeResult(A, partitionBy=['k'])                       | a list of PartitioningColumn
            AnalyzeResult(A, orderBy=[OrderingColumn('k')])           | needs partitionBy or withSinglePartition
            AnalyzeResult(A, partitionBy=[PartitioningColumn('z')])   | columns of its table are [k, n]
            AnalyzeResult(A, partitionBy=[PartitioningColumn('n/2')]) | Only Spark can evaluate an expression
            """)
    void aBadAnalysisSaysWhatIsWrong(String result, String message) throws IOException {
        try (ArrowReader rows = tables.of(ROWS)) {
            assertThatThrownBy(() -> POOL.udf(MODULE, "Evaluate").flatMap(rows, constant(result), table()))
                    .hasMessageContaining(message);
        }
    }
}
