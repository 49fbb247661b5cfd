package dev.pyferry.internal.fuzz;

import static dev.pyferry.internal.fuzz.Target.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pyferry.BindingException;
import dev.pyferry.internal.columns.Ddl;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.protocol.Json;
import dev.pyferry.internal.vectors.ArrowTypes;
import java.util.List;
import java.util.stream.Stream;

/**
 * The text of a type.
 *
 * @param length the input is repeated until it is this long, so that quadratic time shows as a timeout
 */
record DdlTarget(int length) implements Target {
    @Override
    public boolean check(byte[] input) {
        String unit = new String(input, UTF_8);
        String text = unit.repeat(Math.max(1, length / (unit.length() + 1)));
        Type type;
        try {
            type = Target.frugally(text.length(), () -> Ddl.parse(text));
        } catch (BindingException e) {
            return false;
        }
        require(Ddl.parse(type.toString()).equals(type), "a round trip through DDL changes a type");
        require(Type.fromJson(Json.parse(type.toJson().toBytes())).equals(type), "one through JSON does");
        Type ofField = ArrowTypes.toType(ArrowTypes.toField(type), ArrowTypes.NO_DICTIONARIES);
        // In Arrow, void always allows null.
        require(ofField.equals(type) || type.toString().contains("void"), "one through Arrow does");
        return true;
    }

    @Override
    public List<byte[]> seeds() {
        return Stream.of(
                        "a int not null comment 'b\\'', `c``d`: map<string collate x, array<float, 3>> -- e",
                        "/* a */ struct<t: timestamp(3, 'GMT+1'), u timestamp_ntz(9), v time(0), w struct<>>",
                        "x decimal(40, 2) comment \"y\", z interval day to second, d date, e duration(3)",
                        "array<map<uint64, struct<v void, b binary, c boolean, d double>>>")
                .map(text -> text.getBytes(UTF_8))
                .toList();
    }
}
