package dev.pyferry.cli.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CsvLayoutTest extends FileTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "\uFEFFa,b,c\r\n1,x,2\r\n3,y,4\r\n",
                "\uFEFF\"a\",\"b\",\"c\"\n\"1\",\"x\",\"2\"\n\"3\",\"y\",\"4\"",
                "a,b,c\r1,x,2\r3,y,4\r",
                "a,b,c\r\n1,x,2\n3,y,4\r\n",
                "a,b,c\n1,x,2\r3,y,4\r\n",
                " \na,b,c\n1,x,2\n   \n3,y,4\n ",
                "a;b;c\n1;x;2\n3;y;4\n",
                "a\tb\tc\n1\tx\t2\n3\ty\t4\n",
                "a|b|c\n1|x|2\n3|y|4\n",
                "\uFEFFsep=;\r\na;b;c\r\n1;x;2\r\n3;y;4\r\n",
                "sep=,\na,b,c\n1,x,2\n3,y,4\n",
                "Report,,\na,b,c\n1,x,2\n3,y,4\n",
                "\"Two\nlines\",,\n,,\na,b,c\n1,x,2\n3,y,4\n",
                "Report\n\na,b,c\n1,x,2\n3,y,4\n",
                "Report, March;;\na;b;c\n1;x;2\n3;y;4\n",
                "\n\na,b,c\n\n1,x,2\n,,\n3,y,4\n,,\n\n",
                "\r\n\r\na,b,c\r\n\r\n1,x,2\r\n,,\r\n3,y,4\r\n",
                "a,b,c,,\n1,x,2,,\n,,,,\n3,y,4,,\n",
                "a, b, c\n1, x, 2\n3, y, 4\n",
                " a , b,c \n1,x,2\n3,y,4\n"
            })
    void readsWhatSpreadsheetsSaveAsTheCleanFile(String content) throws IOException {
        assertThat(text(write("in.csv", content), "out.csv")).isEqualTo("a,b,c\n1,x,2\n3,y,4\n");
    }

    @Test
    void takesEmptyQuotesForAnEmptyCellWhereEveryFieldIsQuoted() throws IOException {
        assertThat(argument(write("in.csv", "\"a\",\"b\"\n\"1\",\"\"\n"), "b")).containsExactly((Object) null);
        assertThat(argument(write("in.csv", "a,b\n1,\"\"\n"), "b")).containsExactly("");
    }

    @Test
    void splitsAHeaderWhereItsRowsAreSplit() throws IOException {
        assertThat(argument(write("in.csv", "name;price, EUR\ntea;3\n"), "price, EUR"))
                .containsExactly(3L);
    }

    @Test
    void asksWhenTwoDelimitersFit() throws IOException {
        Path file = write("in.csv", "name;price, EUR\ntea;2,50\n");
        assertThatThrownBy(() -> argument(file, "name")).hasMessageContainingAll("','", "';'", "--delimiter");
        options.delimiter = ';';
        assertThat(argument(file, "name")).containsExactly("tea");
    }

    @Test
    void namesTheLineWithAnExtraField() throws IOException {
        Path file = write("in.csv", "a,b\n1,2\n3,4\n5,6,7\n");
        assertThatThrownBy(() -> convert(file, "out.csv"))
                .isInstanceOf(FileException.class)
                .hasMessageContainingAll("in.csv", "Line: 4", "5,6,7")
                .hasMessageNotContaining("strict_mode");
    }

    @Test
    void offersToSkipATitleThatCouldBeTheHeader() throws IOException {
        Path file = write("in.csv", "Printed,Monday\na,b,c\n1,2,3\n");
        assertThatThrownBy(() -> convert(file, "out.csv")).hasMessageContaining("--skip");
        options.skip = 1;
        assertThat(argument(file, "c")).containsExactly(3L);
    }

    @Test
    void keepsARowThatStartsWithAHash() throws IOException {
        assertThat(argument(write("in.csv", "a,b\nx,1\n#y,2\nz,3\n"), "a")).containsExactly("x", "#y", "z");
    }

    @Test
    void keepsEveryRowOfASingleColumn() throws IOException {
        assertThat(argument(write("in.csv", "tags\na|b\nc;d\n\ne\n"), "tags")).containsExactly("a|b", "c;d", null, "e");
    }

    @Test
    void findsAColumnWhateverItsCaseAndSpaces() throws IOException {
        assertThat(argument(write("in.tsv", "Site\tWind MPH \na,b\t5\n"), "wind_mph"))
                .containsExactly(5L);
        Path twins = write("twins.csv", "ab,AB\n1,2\n");
        assertThat(argument(twins, "AB")).containsExactly(2L);
        assertThatThrownBy(() -> argument(twins, "Ab")).hasMessageContaining("[ab, AB]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"windows-1252", "utf-16"})
    void readsAnotherEncodingOnlyWhenTold(String encoding) throws IOException {
        Path file = Files.writeString(directory.resolve("in.csv"), "a,b\n5 €,é\n", Charset.forName(encoding));
        assertThatThrownBy(() -> argument(file, "a")).hasMessageContaining("--encoding");
        options.encoding = Charset.forName(encoding);
        assertThat(argument(file, "a")).containsExactly("5 €");
    }

    @Test
    void refusesAMissingOrRepeatedHeader() {
        assertThatThrownBy(() -> argument(write("in.csv", ""), "a")).hasMessageContaining("no header");
        assertThatThrownBy(() -> argument(write("in.csv", "a,a\n1,2\n"), "a")).hasMessageContaining("'a' twice");
    }

    @Test
    void keepsQuotedLinesAndIndentsAmongMixedLineEnds() throws IOException {
        Path file = write("in.csv", "a,b\n  5\" nail,1\r\n\"x\"\"\r\n \ny\",2\n");
        assertThat(argument(file, "a")).containsExactly("  5\" nail", "x\"\r\n \ny");
    }

    @Test
    void asksWhetherALoneFirstCellIsATitle() throws IOException {
        Path file = write("in.csv", "Report\na,b\n1,2\n");
        assertThatThrownBy(() -> convert(file, "out.csv")).hasMessageContainingAll("title", "--skip 1");
    }
}
