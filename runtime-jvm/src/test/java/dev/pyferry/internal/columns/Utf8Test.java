package dev.pyferry.internal.columns;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.ConversionException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;

class Utf8Test {
    /** The first and last byte of each range that the encoding treats alike. */
    private static final byte[] EDGES = HexFormat.of().parseHex("007f808f909fa0bfc0c1c2dfe0e1ecedeeeff0f1f3f4f5ff");

    private static boolean accepts(byte[]... strings) {
        ColumnBuilder column = new ColumnBuilder(Type.of(Kind.STRING), strings.length);
        Arrays.stream(strings).forEach(column::appendBytes);
        try {
            Utf8.check(column.build().all(), "x");
            return true;
        } catch (ConversionException e) {
            return false;
        }
    }

    @Test
    void agreesWithJavasDecoderAtEveryPlaceOfAWord() {
        Random random = new Random(11);
        for (int round = 0; round < 50_000; round++) {
            byte[] text = "a".repeat(4 + random.nextInt(70)).getBytes(UTF_8);
            int start = random.nextInt(text.length - 3);
            byte[] character = Character.toString(random.nextInt(1 << (8 + random.nextInt(13))))
                    .getBytes(UTF_8);
            System.arraycopy(character, 0, text, start, character.length);
            for (int damage = random.nextInt(4); damage > 0; damage--) {
                text[start + random.nextInt(4)] = EDGES[random.nextInt(EDGES.length)];
            }
            boolean survivesDecoding = Arrays.equals(new String(text, UTF_8).getBytes(UTF_8), text);
            assertThat(accepts(text)).as(() -> HexFormat.of().formatHex(text)).isEqualTo(survivesDecoding);
        }
    }

    @Test
    void aCharacterMayNotSpanTwoStrings() {
        byte[] accent = "é".getBytes(UTF_8);
        assertThat(accepts(accent, new byte[0], accent)).isTrue();
        assertThat(accepts(new byte[] {accent[0]}, new byte[] {accent[1]})).isFalse();
    }
}
