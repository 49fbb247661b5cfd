package dev.pyferry.internal.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.internal.codec.Codec;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.Ddl;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.protocol.ProtocolException;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Bodies that no right worker sends, and that the readers once took. */
class BodyFindingsTest {
    private static Column decode(Codec codec, Bytes body, String type, int rows) {
        return Target.frugally((int) body.size(), () -> codec.decode(body, Ddl.parse(type), rows));
    }

    private static Bytes hex(String digits) {
        return Bytes.of(HexFormat.of().parseHex(digits));
    }

    /** A batch of one row, from the pickle of it. */
    private static Bytes arrow(String type, String pickle) {
        Column column = decode(Codec.PICKLE, hex(pickle), type, 1);
        return Codec.ARROW.encode(List.of(column.all()), 1).onHeap();
    }

    @Test
    void aNullIsRefusedInAnyPartThatAllowsNone() {
        Bytes nullItem = arrow("array<long>", "2828284b016c284e6c6c6c2e");
        assertThatThrownBy(() -> decode(Codec.ARROW, nullItem, "array<long not null>", 1))
                .isInstanceOf(ProtocolException.class)
                .hasMessageContaining("long not null");
    }

    @Test
    void unlessItLiesUnderANull() {
        Bytes nullStruct = arrow("a long", "2828284e6c286c6c6c2e");
        Column column = decode(Codec.ARROW, nullStruct, "a long not null", 1);
        assertThat(column.isNull(0) && column.children().get(0).isNull(0)).isTrue();
    }

    /** Such a column is a view of the body, and a plain pickle's body is released as soon as it has been read. */
    @Test
    void aPlainPickleMayHaveNoPackedColumn() {
        Bytes packed = hex("284301076c2e");
        assertThat(decode(Codec.PACKED, packed, "tinyint", 1).getLong(0)).isEqualTo(7);
        assertThatThrownBy(() -> decode(Codec.PICKLE, packed, "tinyint", 1)).isInstanceOf(ProtocolException.class);
    }

    @Test
    void manyListsCannotEachClaimRoomForAWholeColumn() {
        Bytes lists = hex("5d4e614e61".repeat(20_000) + "2e");
        assertThatThrownBy(() -> decode(Codec.PICKLE, lists, "long", 40_000)).isInstanceOf(ProtocolException.class);
    }

    @Test
    void theMemoCannotRepeatAStringPastTheLimitOfAFrame() {
        Bytes repeats = hex("28285800000100" + "61".repeat(65_536) + "94" + "6800".repeat(19_999) + "6c6c2e");
        assertThatThrownBy(() -> decode(Codec.PICKLE, repeats, "string", 20_000))
                .isInstanceOf(ProtocolException.class)
                .hasMessageContaining("1 GiB");
    }
}
