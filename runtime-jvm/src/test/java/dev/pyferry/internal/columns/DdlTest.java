package dev.pyferry.internal.columns;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.BindingException;
import dev.pyferry.internal.vectors.ArrowTypes;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DdlTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            " BIGINT "                      | long
            null                            | void
            byte NOT NULL                   | tinyint not null
            uint64                          | uint64
            real                            | float
            decimal                         | decimal(10,0)
            numeric(76, 76)                 | decimal(76,76)
            time(0)                         | time(0)
            timestamp_ltz                   | timestamp
            timestamp_ntz(9)                | timestamp_ntz(9)
            timestamp(3, 'Z')               | timestamp(3)
            timestamp(6, 'Asia/Tokyo')      | timestamp(6, 'Asia/Tokyo')
            timestamp(6, 'GMT+1')           | timestamp(6, '+01:00')
            interval day to second          | duration
            INTERVAL HOUR                   | duration
            string collate utf8_lcase       | string
            a int not null comment 'b, c'   | struct<a: int not null>
            /* a, */ comment int -- b       | struct<comment: int>
            array<float not null,3>         | array<float not null, 3>
            map<string,array<int>>          | map<string, array<int>>
            struct<>                        | struct<>
            tier string, Bonus: double      | struct<tier: string, Bonus: double>
            date date, interval int         | struct<date: date, interval: int>
            interval interval day to second | struct<interval: duration>
            größe int, `a ``b` int          | struct<`größe`: int, `a ``b`: int>
            """)
    void readsATypeAndWritesItBack(String text, String canonical) {
        Type type = Ddl.parse(text);
        assertThat(type).hasToString(canonical).isEqualTo(Ddl.parse(canonical));
        assertThat(ArrowTypes.toType(ArrowTypes.toField(type), ArrowTypes.NO_DICTIONARIES))
                .isEqualTo(type);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            ""                    | but found the end
            varchar               | but found the end
            long, double          | expected the end
            array<int             | expected ">"
            array<int, 0>         | a number from 1 to
            map<int>              | expected ","
            decimal(77)           | from 1 to 76
            decimal(4,5)          | from 0 to 4
            timestamp(4)          | 0, 3, 6 or 9
            timestamp(6, 'Mars')  | a zone such as
            timestamp_ntz(6, 'Z') | expected ")"
            a int,                | a field name
            `a int                | a field name
            a int, a long         | two fields named "a"
            interval year         | day, hour, minute or second
            a int comment b       | a comment in quotes
            int not               | expected "null"
            array<struct<a array<int, 4096>, b int>, 4096> | more than 16777216 items
            """)
    void saysWhatIsWrong(String text, String message) {
        assertThatThrownBy(() -> Ddl.parse(text))
                .isInstanceOf(BindingException.class)
                .hasMessageContaining(message);
    }

    @Test
    void showsThePlaceOfAFaultInALongTextButNotAllOfIt() {
        String text =
                IntStream.range(0, 10_000).mapToObj(i -> "c" + i + " int, ").collect(joining()) + "last lung";
        assertThatThrownBy(() -> Ddl.parse(text))
                .hasMessageContaining("after \"c9999 int , last\", but found \"lung\"")
                .message()
                .hasSizeLessThan(500);
    }

    /** To look for the end of every one of these would take hours. */
    @ParameterizedTest
    @ValueSource(strings = {"/* ", "\\'", "\\\""})
    void stopsAtTheFirstCommentOrQuoteWithNoEnd(String start) {
        assertThatThrownBy(() -> Ddl.parse(start.repeat(1_000_000))).isInstanceOf(BindingException.class);
    }

    @Test
    void limitsNestingBeforeTheStackDoes() {
        assertThatThrownBy(() -> Ddl.parse("array<".repeat(100_000))).hasMessageContaining("nested more than");
    }
}
