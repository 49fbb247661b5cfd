package dev.pyferry.cli.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonLinesTest extends FileTest {
    @Test
    void aHintMakesDatesAndDecimalsAndIsNeverGivenText() throws IOException {
        Path file = write("in.jsonl", """
                {"price":"1.50","rate":0.1,"day":"1970-01-03","flag":"false","huge":1.5,"none":null}
                {"price":"2","rate":3,"huge":12345678901234567890}
                """);
        hint = new ArrowType.Decimal(38, 18, 128);
        assertThat(argument(file, "price")).containsExactly(new BigDecimal("1.50"), new BigDecimal("2.00"));
        assertThat(argument(file, "rate")).containsExactly(new BigDecimal("0.1"), new BigDecimal("3.0"));
        assertThat(argument(file, "none")).containsExactly(null, null);
        assertThatThrownBy(() -> argument(file, "day")).hasMessageContainingAll("numbers", "'day'");
        hint = new ArrowType.Date(DateUnit.DAY);
        assertThat(argument(file, "day")).containsExactly(2, null);
        assertThatThrownBy(() -> argument(file, "price")).hasMessageContainingAll("dates", "'price'");
        hint = ArrowType.Bool.INSTANCE;
        assertThatThrownBy(() -> argument(file, "flag")).hasMessageContainingAll("true or false", "'flag'");
        hint = new ArrowType.Int(64, true);
        assertThatThrownBy(() -> argument(file, "price")).hasMessageContaining("text in quotes");
        assertThatThrownBy(() -> argument(file, "huge")).hasMessageContaining("no one type");
    }

    @Test
    void looksAtEveryRow() throws IOException {
        Path file = write("in.jsonl", "{\"a\":1,\"b\":1}\n".repeat(100_000) + "{\"a\":1.9,\"b\":\"007\",\"c\":true}\n");
        assertThat(argument(file, "a")).hasSize(100_001).startsWith(1.0).endsWith(1.9);
        assertThat(argument(file, "b")).startsWith("1").endsWith("007");
        assertThat(argument(file, "c")).endsWith(null, true);
    }

    @Test
    void passesLinesThroughAsTheyWereWritten() throws IOException {
        String content = """
                {"a": 1.10, "A": 0.12345678901234567890123, "b": {"c": [1, "x"]}}
                {}
                {"a": "007", "é": "\\u00e9\\n"}
                """;
        assertThat(text(write("in.jsonl", content), "out.jsonl")).isEqualTo(content);
    }

    @Test
    void keepsValuesOnTheWayToOtherFormats() throws IOException {
        Path file = write("in.jsonl", """
                {"at":"2021-11-07T01:30:00-04:00","id":"550E8400-E29B-41D4-A716-446655440000",\
                "big":123456789012345678901234567890,"it's \\"x\\"":{"a b":[9007199254740993,null],"c":null}}
                """);
        assertThat(text(convert(file, "out.parquet"), "back.jsonl")).isEqualTo("""
                        {"at":"2021-11-07T01:30:00-04:00","id":"550E8400-E29B-41D4-A716-446655440000",\
                        "big":"123456789012345678901234567890","it's \\"x\\"":{"a b":[9007199254740993,null],"c":null}}
                        """);
    }

    @Test
    void refusesByNameWhatAnotherFormatWouldChange() {
        assertThatThrownBy(() -> convert(write("in.jsonl", "{\"p\":[0.12345678901234567890123]}"), "out.csv"))
                .hasMessageContainingAll("'p'", "0.12345678901234567890123");
        assertThatThrownBy(() -> convert(write("in.jsonl", "{\"p\":1,\"P\":2}"), "out.csv"))
                .hasMessageContaining("'P'");
    }

    @Test
    void readsWhatWindowsSaves() throws IOException {
        Path file = write("in.jsonl", "\uFEFF{\"a\":1}\r\n\r\n {\"a\":2} \r\n");
        assertThat(argument(file, "a")).containsExactly(1L, 2L);
        assertThat(text(file, "out.jsonl")).isEqualTo("{\"a\":1}\n{\"a\":2}\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{\"a\":", "[{\"a\":2}]", "{\"a\":\n2}", "{\"a\":2}{\"a\":3}", "{\"a\":2,\"a\":3}"})
    void namesTheLineThatIsNotOneObject(String line) {
        assertThatThrownBy(() -> argument(write("in.jsonl", "{\"a\":1}\n" + line), "a"))
                .isInstanceOf(FileException.class)
                .hasMessageContainingAll("in.jsonl", "line 2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\uFEFF[{\"a\":1},\r\n {\r\n  \"a\":1.50\r\n }]\r\n", "{\"a\":1}{\n\"a\":1.50}"})
    void readsJsonInAnyLayout(String content) throws IOException {
        assertThat(argument(write("in.json", content), "a")).containsExactly(1.0, 1.5);
        assertThat(text(write("in.json", content), "out.jsonl")).isEqualTo("{\"a\":1}\n{\"a\":1.50}\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"2]", "{\"a\":2}][]", "{\"a\":2}"})
    void namesTheLineThatSpoilsAnArray(String line) {
        assertThatThrownBy(() -> argument(write("in.json", "[{\"a\":1},\n" + line), "a"))
                .hasMessageContainingAll("in.json", "line 2");
    }
}
