package dev.pyferry.cli.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.junit.jupiter.api.Test;

class CsvValuesTest extends FileTest {
    private static final String AWKWARD = """
            zip,price,version,big,long,flag,at,hex,phone,Mixed Case,count,ratio,day,note
            007,1.10,1.10,123456789012345678901234567890,9007199254740993,TRUE,2021-11-07T01:30:00-04:00,0x1F,+4930123,t,-5,0.5,2024-03-04,""
            010,2.25,1.2,1,1,FALSE,2021-11-07T01:30:00-05:00,1_000,+15550100,f,,1e-05,0001-01-01,
            """;

    @Test
    void passesEverySpellingThroughToCsv() throws IOException {
        assertThat(text(write("in.csv", AWKWARD), "out.csv")).isEqualTo(AWKWARD);
    }

    @Test
    void typesOnlyWhatKeepsItsSpelling() throws IOException {
        Path file = write("in.csv", AWKWARD);
        assertThat(text(file, "out.jsonl").lines().findFirst())
                .contains("{\"zip\":\"007\",\"price\":1.10,\"version\":\"1.10\","
                        + "\"big\":\"123456789012345678901234567890\",\"long\":9007199254740993,\"flag\":\"TRUE\","
                        + "\"at\":\"2021-11-07T01:30:00-04:00\",\"hex\":\"0x1F\",\"phone\":\"+4930123\","
                        + "\"Mixed Case\":\"t\",\"count\":-5,\"ratio\":0.5,\"day\":\"2024-03-04\",\"note\":\"\"}");
        assertThat(text(convert(file, "out.parquet"), "back.csv")).isEqualTo(AWKWARD);
        assertThat(text(convert(file, "out.arrow"), "back.csv")).isEqualTo(AWKWARD);
    }

    @Test
    void givesFunctionsValuesWhateverTheirSpelling() throws IOException {
        Path file = write("in.csv", AWKWARD);
        assertThat(argument(file, "price")).containsExactly(1.1, 2.25);
        assertThat(argument(file, "flag")).containsExactly(true, false);
        assertThat(argument(file, "at")).containsExactly(1636263000000000L, 1636266600000000L);
        assertThat(argument(file, "long")).containsExactly(9007199254740993L, 1L);
        assertThat(argument(file, "note")).containsExactly("", null);
        options.text = List.of("version");
        assertThat(argument(file, "version")).containsExactly("1.10", "1.2");
        assertThat(notes).isEmpty();
    }

    @Test
    void looksAtEveryRow() throws IOException {
        Path file = write("in.csv", "a,b\n" + "1,1\n".repeat(100_000) + "1.9,007\n");
        assertThat(argument(file, "a")).hasSize(100_001).startsWith(1.0).endsWith(1.9);
        assertThat(argument(file, "b")).startsWith("1").endsWith("007");
        assertThat(notes).singleElement().asString().contains("'b'", "'007'");
    }

    @Test
    void doesNotRoundALongIntegerBesideAFraction() throws IOException {
        assertThat(argument(write("in.csv", "a\n9007199254740993\n0.5\n"), "a"))
                .containsExactly("9007199254740993", "0.5");
    }

    @Test
    void leavesContinentalNumbersAsTextUnlessTold() throws IOException {
        Path file = write("in.csv", "a;b\n1.200;2,50\n");
        assertThat(argument(file, "a")).containsExactly("1.200");
        assertThat(argument(file, "b")).containsExactly("2,50");
        assertThat(notes.get(1)).contains("'2,50'", "--decimal-comma");
        options.decimalComma = true;
        assertThat(argument(file, "a")).containsExactly("1.200");
        assertThat(argument(file, "b")).containsExactly(2.5);
    }

    @Test
    void leavesDatesAsTextUnlessGivenAFormat() throws IOException {
        Path file = write("in.csv", "a,b\n03/04/2024,25/06/24\n");
        assertThat(argument(file, "a")).containsExactly("03/04/2024");
        assertThat(argument(file, "b")).containsExactly("25/06/24");
        options.dateFormat = "%d/%m/%Y";
        assertThat(argument(file, "a"))
                .containsExactly((int) LocalDate.of(2024, 4, 3).toEpochDay());
        assertThat(argument(file, "b")).containsExactly("25/06/24");
    }

    @Test
    void takesAWordForMissingOnlyWhenTold() throws IOException {
        Path file = write("in.csv", "a,b\n 1 ,x\nN/A,y\n");
        assertThat(argument(file, "a")).containsExactly(" 1 ", "N/A");
        options.nulls = List.of("N/A");
        assertThat(argument(file, "a")).containsExactly(1L, null);
    }

    @Test
    void readsAnArgumentToSuitItsHint() throws IOException {
        Path file = write("in.csv", "a,b,c,d\n12,1.5,03/04/2024,\n13,2.25,n/a,\n");
        hint = ArrowType.Utf8.INSTANCE;
        assertThat(argument(file, "a")).containsExactly("12", "13");
        hint = new ArrowType.Decimal(38, 18, 128);
        assertThat(argument(file, "b")).containsExactly(new BigDecimal("1.50"), new BigDecimal("2.25"));
        assertThat(argument(file, "d")).containsExactly(null, null);
        assertThatThrownBy(() -> argument(file, "c")).hasMessageContainingAll("numbers", "'c'", "'03/04/2024'");
        hint = new ArrowType.Date(DateUnit.DAY);
        assertThatThrownBy(() -> argument(file, "c")).hasMessageContainingAll("'c'", "--date-format");
    }

    @Test
    void readsAnyPlainSpellingForAFunctionThatExpectsNumbers() throws IOException {
        Path file = write("in.csv", "a;b;c\n007;-.5;+1.200\n+5;\u22120.25;3.400\n");
        hint = new ArrowType.Int(64, true);
        assertThat(argument(file, "a")).containsExactly(7L, 5L);
        assertThat(argument(file, "b")).containsExactly(-0.5, -0.25);
        assertThatThrownBy(() -> argument(file, "c")).hasMessageContainingAll("'+1.200'", "--decimal-point");
        options.decimalPoint = true;
        assertThat(argument(file, "c")).containsExactly(1.2, 3.4);
        options.decimalComma = true;
        assertThatThrownBy(() -> argument(file, "c")).isInstanceOf(UsageException.class);
        options.decimalPoint = false;
        assertThat(argument(file, "c")).containsExactly(1200L, 3400L);
    }

    @Test
    void aTypographicMinusNeedsNoHint() throws IOException {
        Path file = write("in.csv", "a,b\n\u22125,\u2212\n7,\u2212x\n");
        assertThat(argument(file, "a")).containsExactly(-5L, 7L);
        assertThat(argument(file, "b")).containsExactly("\u2212", "\u2212x");
    }

    @Test
    void aFunctionThatExpectsBooleansGetsNoText() throws IOException {
        Path file = write("in.csv", "a,b\nTRUE,true\nfalse,no\n");
        hint = ArrowType.Bool.INSTANCE;
        assertThat(argument(file, "a")).containsExactly(true, false);
        assertThatThrownBy(() -> argument(file, "b")).hasMessageContainingAll("true or false", "'b'", "'no'");
    }

    @Test
    void defusesFormulasAndLeavesNumbersAlone() throws IOException {
        String content = "=a,b\n=1+1,-5\n@SUM(A1),-1e-3\n+A1,+49 (30) 12-34\n-B2,-\n =1,a=b\n";
        Path file = write("in.csv", content);
        assertThat(text(file, "out.csv"))
                .isEqualTo("'=a,b\n'=1+1,-5\n'@SUM(A1),-1e-3\n'+A1,+49 (30) 12-34\n'-B2,-\n' =1,a=b\n");
        assertThat(notes).singleElement().asString().contains("6 in all", "--keep-formulas");
        keepFormulas = true;
        assertThat(text(file, "out.csv")).isEqualTo(content);
    }

    @Test
    void readsDatesThatHaveOneReadingAndNamesTheOthers() throws IOException {
        Path file = write("in.csv", "a,b\n2024/03/04,03/04/2024\n4 Mar 2024,\n\"March 4, 2024\",\n2024-03-04,\n");
        assertThat(argument(file, "a")).hasSize(4).containsOnly((int)
                LocalDate.of(2024, 3, 4).toEpochDay());
        assertThat(argument(file, "b")).startsWith("03/04/2024");
        assertThat(notes).singleElement().asString().contains("'03/04/2024'", "--date-format");
    }
}
