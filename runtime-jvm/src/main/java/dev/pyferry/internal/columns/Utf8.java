package dev.pyferry.internal.columns;

import dev.pyferry.ConversionException;
import dev.pyferry.internal.memory.Bytes;
import java.util.HexFormat;

/**
 * Checks that a caller's strings are UTF-8. Arrow's vectors hold any bytes, and Python's libraries each treat bad ones
 * in their own way: pickle accepts an encoded surrogate, pyarrow looks at nothing, and polars may crash.
 *
 * <p>A column's text is checked as one run of bytes, eight at a time while they are ASCII. Other bytes go through a state
 * machine that has no branches. A state is a bit position, and the six bits at that position of a byte's entry in {@link
 * #NEXT} are the state that follows. State 0 is the error, which no byte leaves.
 */
public final class Utf8 {
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final int MOST_BYTES_SHOWN = 40;

    private static final int WHOLE = 6;
    private static final int NEEDS_1 = 12;
    private static final int NEEDS_2 = 18;
    private static final int NEEDS_3 = 24;
    // These four restrict the second byte, to rule out overlong forms, surrogates and code points past U+10FFFF.
    private static final int AFTER_E0 = 30;
    private static final int AFTER_ED = 36;
    private static final int AFTER_F0 = 42;
    private static final int AFTER_F4 = 48;

    private static final long[] NEXT = new long[256];

    static {
        allow(WHOLE, 0x00, 0x7f, WHOLE);
        allow(WHOLE, 0xc2, 0xdf, NEEDS_1);
        allow(WHOLE, 0xe0, 0xe0, AFTER_E0);
        allow(WHOLE, 0xe1, 0xec, NEEDS_2);
        allow(WHOLE, 0xed, 0xed, AFTER_ED);
        allow(WHOLE, 0xee, 0xef, NEEDS_2);
        allow(WHOLE, 0xf0, 0xf0, AFTER_F0);
        allow(WHOLE, 0xf1, 0xf3, NEEDS_3);
        allow(WHOLE, 0xf4, 0xf4, AFTER_F4);
        allow(NEEDS_1, 0x80, 0xbf, WHOLE);
        allow(NEEDS_2, 0x80, 0xbf, NEEDS_1);
        allow(NEEDS_3, 0x80, 0xbf, NEEDS_2);
        allow(AFTER_E0, 0xa0, 0xbf, NEEDS_1);
        allow(AFTER_ED, 0x80, 0x9f, NEEDS_1);
        allow(AFTER_F0, 0x90, 0xbf, NEEDS_2);
        allow(AFTER_F4, 0x80, 0x8f, NEEDS_2);
    }

    private Utf8() {}

    private static void allow(int state, int firstByte, int lastByte, int next) {
        for (int value = firstByte; value <= lastByte; value++) {
            NEXT[value] |= (long) next << state;
        }
    }

    /** Throws if a string at any depth is not UTF-8. The bytes under a null are no value, and may be anything. */
    public static void check(Slice slice, String name) {
        if (isValid(slice)) {
            return;
        }
        Column column = slice.column();
        for (int row = slice.from(); row < slice.to(); row++) {
            Slice value = new Slice(column, row, 1);
            if (column.isNull(row) || isValid(value)) {
                continue;
            }
            if (column.type().kind() == Kind.STRING) {
                throw invalid(column.getBytes(row), name);
            }
            for (int i = 0; i < column.children().size(); i++) {
                check(value.child(i), name);
            }
        }
    }

    private static ConversionException invalid(Bytes text, String name) {
        Bytes shown = text.slice(0, Math.min(text.size(), MOST_BYTES_SHOWN));
        return new ConversionException("\"" + name + "\" holds a string that is not valid UTF-8. Its bytes begin "
                + HexFormat.ofDelimiter(" ").formatHex(shown.toArray()) + ". Repair it, or pass the column as binary.");
    }

    /** Checks all of a slice's text at once. That includes the bytes under nulls, which saves a test for each row. */
    private static boolean isValid(Slice slice) {
        Column column = slice.column();
        if (column.type().kind() == Kind.STRING) {
            Bytes text = column.data().slice(column.start(slice.from()), slice.contentLength());
            long ascii = asciiPrefix(text);
            return ascii == text.size() || (isValid(text, ascii) && cutsNoCharacter(slice));
        }
        for (int i = 0; i < column.children().size(); i++) {
            if (!isValid(slice.child(i))) {
                return false;
            }
        }
        return true;
    }

    /** Returns a place before which the text is all ASCII. That is its size if it has no other bytes. */
    private static long asciiPrefix(Bytes text) {
        long size = text.size();
        long at = 0;
        for (; at + 32 <= size; at += 32) {
            long bits = text.getLong(at) | text.getLong(at + 8) | text.getLong(at + 16) | text.getLong(at + 24);
            if ((bits & HIGH_BITS) != 0) {
                return at;
            }
        }
        while (at < size && text.getByte(at) >= 0) {
            at++;
        }
        return at;
    }

    private static boolean isValid(Bytes text, long from) {
        long state = WHOLE;
        for (long at = from; at < text.size(); at += 8) {
            long word = text.getWord(at, text.size() - at);
            if ((word & HIGH_BITS) != 0 || state != WHOLE) {
                for (int shift = 0; shift < Long.SIZE; shift += 8) {
                    // Java shifts a long by the low six bits of the count, so the state needs no mask here.
                    state = NEXT[(int) (word >>> shift) & 0xff] >>> state;
                }
                state &= 63;
            }
        }
        return state == WHOLE;
    }

    /** Two strings can be valid when joined although one ends, and the next begins, inside a character. */
    private static boolean cutsNoCharacter(Slice strings) {
        Column column = strings.column();
        int end = column.start(strings.to());
        for (int row = strings.from(); row < strings.to(); row++) {
            int start = column.start(row);
            if (start < end && (column.data().getByte(start) & 0xc0) == 0x80) {
                return false;
            }
        }
        return true;
    }
}
