package dev.pyferry.internal.codec;

import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.protocol.ProtocolException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs pickle's stack machine over plain data. It makes no object for a value, and no allocation for a length that the
 * input merely claims: a string is remembered by its place in the input.
 */
final class PickleParser {
    static final byte NONE = 0;
    static final byte BOOLEAN = 1;
    static final byte INTEGER = 2;
    static final byte FLOAT = 3;
    /** A value with this tag, or one of the next two, is an offset into the input and a length, of 32 bits each. */
    static final byte WIDE_INTEGER = 4;

    static final byte STRING = 5;
    static final byte BYTES = 6;
    /** A value with this tag is an index that {@link #list} looks up. */
    static final byte LIST = 7;
    /** A value with this tag is an index that {@link #triple} looks up. */
    static final byte TRIPLE = 8;

    /** A list of tagged values. */
    static final class Values {
        byte[] tags = new byte[4];
        long[] values = new long[4];
        int size;

        void add(byte tag, long value) {
            reserve(1);
            tags[size] = tag;
            values[size++] = value;
        }

        void addFrom(Values source, int from, int count) {
            if (from < 0 || count < 0 || from + count > source.size) {
                throw new ProtocolException("a pickle refers to a value that it does not hold");
            }
            reserve(count);
            System.arraycopy(source.tags, from, tags, size, count);
            System.arraycopy(source.values, from, values, size, count);
            size += count;
        }

        private void reserve(int more) {
            if (size + more > tags.length) {
                tags = Arrays.copyOf(tags, Math.max(size + more, 2 * size));
                values = Arrays.copyOf(values, tags.length);
            }
        }
    }

    private final Bytes in;
    final int expectedRows;
    /** Whether bytes may stand for a whole column. That is then a view of the input, which must outlive it. */
    final boolean packs;

    private final boolean packsNulls;
    private final Values stack = new Values();
    private final Values marks = new Values();
    private final Values memo = new Values();
    private final List<Values> lists = new ArrayList<>();
    private long at;
    /**
     * How many items lists have been given room for on a guess. A real item takes at least a byte, so the input's size
     * limits this.
     */
    private long guessed;
    /** The bytes of the strings that the memo has repeated, each of which will be copied. */
    private long repeated;

    PickleParser(Bytes in, int expectedRows, Codec codec) {
        this.in = in;
        this.expectedRows = expectedRows;
        packs = codec != Codec.PICKLE;
        packsNulls = codec == Codec.SPARSE;
    }

    /** The list that is item {@code index} of another. */
    Values list(Values parent, int index) {
        if (index < 0 || index >= parent.size || parent.tags[index] != LIST) {
            throw new ProtocolException("a pickle lacks a list that its type needs");
        }
        return lists.get((int) parent.values[index]);
    }

    /** The tuple that is item {@code index} of a list, or null if that item is something else. */
    @Nullable
    Values triple(Values parent, int index) {
        return index < parent.size && parent.tags[index] == TRIPLE ? lists.get((int) parent.values[index]) : null;
    }

    /** Returns the outermost list. */
    Values parse() {
        while (true) {
            int opcode = nextByte();
            switch (opcode) {
                case Opcode.PROTO -> at += 1;
                case Opcode.FRAME -> at += 8;
                case Opcode.NONE -> stack.add(NONE, 0);
                case Opcode.NEWTRUE -> stack.add(BOOLEAN, 1);
                case Opcode.NEWFALSE -> stack.add(BOOLEAN, 0);
                case Opcode.BININT1 -> stack.add(INTEGER, nextByte());
                case Opcode.BININT2 -> stack.add(INTEGER, in.getShort(skip(2)) & 0xffff);
                case Opcode.BININT -> stack.add(INTEGER, in.getInt(skip(4)));
                case Opcode.LONG1 -> longInteger(nextByte());
                case Opcode.BINFLOAT -> stack.add(FLOAT, Long.reverseBytes(in.getLong(skip(8))));
                case Opcode.SHORT_BINUNICODE -> span(STRING, nextByte());
                case Opcode.BINUNICODE -> span(STRING, in.getInt(skip(4)));
                case Opcode.SHORT_BINBYTES -> span(BYTES, nextByte());
                case Opcode.BINBYTES -> span(BYTES, in.getInt(skip(4)));
                case Opcode.MARK -> marks.add(INTEGER, stack.size);
                case Opcode.EMPTY_LIST -> newList(stack.size);
                case Opcode.LIST -> newList(popMark());
                case Opcode.TUPLE3 -> {
                    if (!packsNulls) {
                        throw notPlainData(opcode);
                    }
                    newList(stack.size - 3);
                    stack.tags[stack.size - 1] = TRIPLE;
                }
                case Opcode.APPEND -> appendFrom(stack.size - 1);
                case Opcode.APPENDS -> appendFrom(popMark());
                case Opcode.MEMOIZE -> memo.addFrom(stack, stack.size - 1, 1);
                case Opcode.BINGET -> recall(nextByte());
                case Opcode.LONG_BINGET -> recall(in.getInt(skip(4)));
                case Opcode.STOP -> {
                    return list(stack, stack.size - 1);
                }
                default -> throw notPlainData(opcode);
            }
        }
    }

    private static ProtocolException notPlainData(int opcode) {
        return new ProtocolException(
                "a pickle has the opcode 0x" + Integer.toHexString(opcode) + ", which is not plain data");
    }

    private int nextByte() {
        return in.getByte(at++) & 0xff;
    }

    private long skip(int bytes) {
        at += bytes;
        return at - bytes;
    }

    private void span(byte tag, int length) {
        if (length < 0 || length > in.size() - at) {
            throw new ProtocolException("a pickle claims more bytes than it has");
        }
        stack.add(tag, skip(length) << 32 | length);
    }

    private void longInteger(int length) {
        if (length > 8) {
            span(WIDE_INTEGER, length);
            return;
        }
        long value = 0;
        for (int i = length - 1; i >= 0; i--) {
            value = i == length - 1 ? in.getByte(at + i) : value << 8 | (in.getByte(at + i) & 0xff);
        }
        at += length;
        stack.add(INTEGER, value);
    }

    private void recall(int index) {
        stack.addFrom(memo, index, 1);
        if (memo.tags[index] == STRING || memo.tags[index] == BYTES) {
            repeated += (int) memo.values[index];
            if (repeated > Frame.MAX_PAYLOAD_BYTES) {
                throw new ProtocolException("a pickle repeats more than 1 GiB of strings, which is the limit");
            }
        }
    }

    private int popMark() {
        return (int) marks.values[--marks.size];
    }

    private void newList(int from) {
        Values list = new Values();
        moveTo(list, from);
        stack.add(LIST, lists.size());
        lists.add(list);
    }

    private void appendFrom(int from) {
        Values list = list(stack, from - 1);
        // Python appends a thousand items at a time. A list that comes back for more is most likely a whole column.
        int lacking = expectedRows - list.tags.length;
        if (list.size > 0 && lacking > 0 && guessed + lacking <= in.size()) {
            guessed += lacking;
            list.reserve(expectedRows - list.size);
        }
        moveTo(list, from);
    }

    private void moveTo(Values list, int from) {
        list.addFrom(stack, from, stack.size - from);
        stack.size = from;
    }
}
