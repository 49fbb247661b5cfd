package dev.pyferry.internal.fuzz;

import static dev.pyferry.internal.fuzz.Target.require;

import dev.pyferry.internal.codec.Codec;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Ddl;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.protocol.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.memory.util.MemoryUtil;

/**
 * The body of a result, read from native memory as one in shared memory is.
 *
 * <pre>
 * | which type (1 byte) | the rows that the frame claims (4 bytes) | body ...
 * </pre>
 */
record BodyTarget(Codec codec) implements Target {
    private static final int HEAD = 5;

    /** Each has data for every row. Of a type without any, such as void, a few bytes rightly hold billions. */
    private static final List<Type> TYPES = Stream.of(
                    "long",
                    "tinyint not null",
                    "uint64",
                    "float",
                    "boolean",
                    "string",
                    "binary",
                    "decimal(20,2)",
                    "decimal(60,2)",
                    "time(3)",
                    "array<string>",
                    "array<array<double not null>>",
                    "array<smallint, 3>",
                    "map<string, int>",
                    "a long not null, b string, c void, d struct<>",
                    "array<struct<a: struct<b: uint8, c: boolean not null>, d: array<string, 2> not null>>")
            .map(Ddl::parse)
            .toList();

    @Override
    public boolean check(byte[] input) {
        if (codec == Codec.SPARSE) {
            // The three share a reader, and a fuzzer seldom gets from the bodies of one to those of another.
            new BodyTarget(Codec.PACKED).check(input);
            new BodyTarget(Codec.PICKLE).check(input);
        }
        if (input.length < HEAD) {
            return false;
        }
        Type type = TYPES.get((input[0] & 0xff) % TYPES.size());
        int rows = ByteBuffer.wrap(input).getInt(1) & Integer.MAX_VALUE;
        long address = MemoryUtil.allocateMemory(input.length);
        try {
            Bytes body = Bytes.at(address, input.length - HEAD);
            Bytes.of(input).copyTo(HEAD, body, 0, body.size());
            Column column;
            try {
                column = Target.frugally(input.length, () -> codec.decode(body, type, rows));
            } catch (ProtocolException e) {
                return false;
            }
            byte[] values = values(column);
            for (Codec other : Codec.values()) {
                Column again = other.decode(encode(other, column), type, rows);
                require(Arrays.equals(values(again), values), "a round trip changes a column");
            }
            if (!codec.borrows()) {
                body.fill(0x55);
                require(Arrays.equals(values(column), values), "a column still refers to its body");
            }
            return true;
        } finally {
            MemoryUtil.freeMemory(address);
        }
    }

    private static Bytes encode(Codec codec, Column column) {
        return codec.encode(List.of(column.all()), column.length()).onHeap();
    }

    /** A pickle holds the values and nothing else, such as what lies under a null. */
    private static byte[] values(Column column) {
        ColumnBuilder copy = new ColumnBuilder(column.type(), 0);
        for (int row = 0; row < column.length(); row++) {
            copy.append(column, row);
        }
        return encode(Codec.PICKLE, copy.build()).toArray();
    }

    @Override
    public List<byte[]> seeds() {
        List<byte[]> seeds = new ArrayList<>();
        for (Type type : TYPES) {
            // Sixteen rows are the least that is packed.
            for (int rows : new int[] {0, 3, 16, 17}) {
                ColumnBuilder column = new ColumnBuilder(type, rows);
                for (int row = 0; row < rows; row++) {
                    append(column, type, row, rows % 2 == 1);
                }
                seeds.add(seed(type, rows, encode(codec, column.build()).toArray()));
            }
        }
        if (codec != Codec.ARROW) {
            // CPython's pickle of [["a", "a"]] has a frame, appends and a memo, which the host's own writer has not.
            String pickle = "8004950f000000000000005d945d94288c016194680265612e";
            seeds.add(seed(Type.of(Kind.STRING), 2, HexFormat.of().parseHex(pickle)));
        }
        return seeds;
    }

    private static byte[] seed(Type type, int rows, byte[] body) {
        return ByteBuffer.allocate(HEAD + body.length)
                .put((byte) TYPES.indexOf(type))
                .putInt(rows)
                .put(body)
                .array();
    }

    private static void append(ColumnBuilder out, Type type, int value, boolean nulls) {
        if (type.kind() == Kind.NULL || (nulls && value == 1 && type.nullable())) {
            out.appendNull();
            return;
        }
        switch (type.layout()) {
            case BITS -> out.appendBoolean(value % 2 == 0);
            case FIXED -> out.appendLong(value);
            case BYTES -> out.appendBytes(new byte[] {'a', (byte) ('a' + value)});
            default -> {
                int items = type.kind() == Kind.STRUCT ? 1 : type.size() > 0 ? type.size() : value % 3;
                for (int child = 0; child < type.children().size(); child++) {
                    for (int item = 0; item < items; item++) {
                        append(out.child(child), type.children().get(child), value + item, nulls);
                    }
                }
                out.appendNested();
            }
        }
    }
}
