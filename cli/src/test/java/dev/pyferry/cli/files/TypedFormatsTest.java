package dev.pyferry.cli.files;

import static dev.pyferry.cli.Processes.python;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.flatbuffers.FlatBufferBuilder;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.flatbuf.Endianness;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Arrow and Parquet, with pyarrow as the other party. */
class TypedFormatsTest extends FileTest {
    @TempDir
    static Path samples;

    @BeforeAll
    static void writeSamples() throws Exception {
        python(samples, """
                def save(name, table, new=pa.ipc.new_file, compression=None):
                    with new(name, table.schema, options=pa.ipc.IpcWriteOptions(compression=compression)) as out:
                        out.write_table(table, max_chunksize=2)

                def column(value, type):
                    return pa.array([value, None, value], type)

                instant, price = 1636263000123456789, decimal.Decimal("1.10")
                inner = pa.struct([("At", pa.timestamp("us", "Asia/Tokyo")), ("took", pa.duration("ms"))])
                pair = pa.list_(pa.int8(), 2)
                pairs = pa.struct([("a", pa.list_(pair)), ("b", pa.map_(pa.string(), pair))])
                table = pa.table({
                    "Price": column(price, pa.decimal128(30, 2)),
                    "took": column(1501, pa.duration("ns")),
                    "zoned": column(instant, pa.timestamp("ns", "America/New_York")),
                    "offset": column(instant // 10**6, pa.timestamp("ms", "+02:00")),
                    "seconds": column(253402300799, pa.timestamp("s")),
                    "naive": column(instant, pa.timestamp("ns")),
                    "clock": column(123456789, pa.time64("ns")),
                    "day": column(datetime.date(1, 1, 1), pa.date32()),
                    "unsigned": column(2**64 - 1, pa.uint64()),
                    "single": column(0.1, pa.float32()),
                    "nothing": column(None, pa.null()),
                    "bytes": column(b"a\\xff", pa.binary(2)),
                    "pair": column([1, None], pair),
                    "pairs": column({"a": [[1, 2], None], "b": [("k", None), ("l", [3, 4])]}, pairs),
                    "large": column("é", pa.large_string()),
                    "view": column("longer than twelve bytes", pa.string_view()),
                    "category": column("x", pa.string()).dictionary_encode(),
                    "map": column([("k", 1)], pa.map_(pa.string(), pa.int64())),
                    "nested": column([{"At": instant // 1000, "took": 5}, None], pa.list_(inner)),
                })
                pq.write_table(table, "all.parquet")
                save("all.arrow", table)
                save("lz4.feather", table, compression="lz4")
                save("zstd.arrow", table, pa.ipc.new_stream, "zstd")
                wide = pa.table({"wide": column(price, pa.decimal256(50, 2))})
                pq.write_table(wide, "wide.parquet")
                save("wide.arrow", wide)
                save("narrow.arrow", pa.table({"narrow": column(price, pa.decimal32(4, 2))}))
                twins = pa.table({"twins": [{"a": 1, "A": 2}]})
                pq.write_table(twins, "twins.parquet")
                save("twins.arrow", twins)
                pq.write_table(pa.table({"a": [1], "A": [2]}), "case.parquet")
                for name, old in [("naive", "nanos.parquet"), ("seconds", "far.parquet")]:
                    pq.write_table(table.select([name]), old, use_deprecated_int96_timestamps=True, store_schema=False)
                inner = pa.StructArray.from_arrays([pa.array([1]), pa.array(["x"])], ["a", "a"])
                save("repeated.arrow", pa.table({"repeated": inner}))
                kinds, members = pa.array([5], pa.int8()), [pa.array([1]), pa.array(["x"])]
                save("sparse.arrow", pa.table({"sparse": pa.UnionArray.from_sparse(kinds, members, type_codes=[5, 7])}))

                def patch(name, old, new):
                    data = open(name, "rb").read()
                    assert data.count(old) == 1, name
                    open(name, "wb").write(data.replace(old, new))

                # The logical type is cut out of the footer, which leaves only the old annotation.
                pq.write_table(pa.table({"at": pa.array([1000], pa.timestamp("ms", "UTC"))}), "old.parquet", store_schema=False)
                logical = bytes.fromhex("4c8c111c1c00000000")
                tail = open("old.parquet", "rb").read()[-8:]
                patch("old.parquet", logical, b"")
                patch("old.parquet", tail, (int.from_bytes(tail[:4], "little") - len(logical)).to_bytes(4, "little") + b"PAR1")

                # The day of 1970-01-01 gives way to the one that Spark writes for the year 290000.
                pq.write_table(pa.table({"overflow": pa.array([0], pa.timestamp("us"))}), "overflow.parquet",
                               use_deprecated_int96_timestamps=True, compression="none", write_statistics=False)
                patch("overflow.parquet", (2440588).to_bytes(4, "little"), (4186664476).to_bytes(4, "little"))
                save("text.arrow", table.select(["Price", "zoned", "nested"]).slice(0, 2))
                """);
    }

    @Test
    void everyTypeComesOutUnchanged() throws Exception {
        for (String name : List.of("all.parquet", "all.arrow", "lz4.feather", "zstd.arrow")) {
            convert(samples.resolve(name), name + ".parquet");
            convert(samples.resolve(name), name + ".arrow");
            convert(samples.resolve(name), name + ".arrows");
        }
        Files.copy(samples.resolve("all.arrow"), directory.resolve("wanted"));
        python(directory, """
                import glob
                wanted = pa.ipc.open_file("wanted").read_all()
                tables = {name: pq.read_table(name) for name in glob.glob("*.parquet")}
                tables |= {name: pa.ipc.open_file(name).read_all() for name in glob.glob("*.arrow")}
                tables |= {name: pa.ipc.open_stream(name).read_all() for name in glob.glob("*.arrows")}
                assert len(tables) == 12
                for name, table in tables.items():
                    table.validate(full=True)
                    assert table.column_names == wanted.column_names, name
                    for column in wanted.column_names:
                        same = table[column].cast(wanted[column].type).combine_chunks() == wanted[column].combine_chunks()
                        assert same, (name, column)
                    for column in ["Price", "took", "zoned", "naive", "unsigned", "nested"]:
                        assert table[column].type == wanted[column].type, (name, table[column].type)
                    assert table["offset"].type.tz == "+02:00", name
                """);
    }

    @ParameterizedTest
    @CsvSource({
        "wide.parquet, out.arrow, 'wide'",
        "wide.arrow, out.parquet, 'wide'",
        "twins.parquet, out.arrow, 'twins'",
        "twins.arrow, out.jsonl, 'twins'",
        "repeated.arrow, out.arrow, 'repeated'",
        "sparse.arrow, out.arrow, 'sparse'",
        "overflow.parquet, out.arrow, 'overflow'",
        "case.parquet, out.csv, 'A'",
        "all.arrow, out.csv, 'took'"
    })
    void refusesByNameWhatWouldChange(String input, String output, String column) {
        assertThatThrownBy(() -> convert(samples.resolve(input), output))
                .isInstanceOf(FileException.class)
                .hasMessageContaining("'" + column + "'");
    }

    @Test
    void refusesNarrowDecimals() {
        assertThatThrownBy(() -> convert(samples.resolve("narrow.arrow"), "out.arrow"))
                .hasMessageContaining("decimal32");
    }

    @Test
    void keepsNamesThatDifferInCase() throws Exception {
        assertThat(text(samples.resolve("case.parquet"), "out.jsonl")).isEqualTo("{\"a\":1,\"A\":2}\n");
    }

    @Test
    void readsOldTimestampsExactly() throws Exception {
        assertThat(text(samples.resolve("nanos.parquet"), "out.csv")).contains("2021-11-07 05:30:00.123456789");
        assertThat(text(samples.resolve("far.parquet"), "out.csv")).contains("9999-12-31 23:59:59");
        assertThat(text(samples.resolve("old.parquet"), "out.csv")).contains("1970-01-01 00:00:01+00");
    }

    @Test
    void writesTypedValuesAsText() throws Exception {
        assertThat(text(samples.resolve("text.arrow"), "out.tsv")).isEqualTo("""
                        Price\tzoned\tnested
                        1.10\t2021-11-07 05:30:00.123456789+00\t"[{""At"":""2021-11-07 05:30:00.123456+00"",""took"":""00:00:00.005""},null]"
                        \t\t
                        """);
    }

    @ParameterizedTest
    @CsvSource({"all.arrow", "zstd.arrow", "all.parquet"})
    void refusesAFileThatIsCutShort(String name) throws Exception {
        byte[] whole = Files.readAllBytes(samples.resolve(name));
        Path file = Files.write(directory.resolve(name), Arrays.copyOf(whole, whole.length - 100));
        assertThatThrownBy(() -> convert(file, "out.arrow"))
                .isInstanceOf(FileException.class)
                .hasMessageStartingWith("Cannot read " + file);
    }

    @Test
    void refusesBigEndianArrow() throws Exception {
        FlatBufferBuilder builder = new FlatBufferBuilder();
        Schema.startSchema(builder);
        Schema.addEndianness(builder, Endianness.Big);
        ByteBuffer message = MessageSerializer.serializeMessage(
                builder, MessageHeader.Schema, Schema.endSchema(builder), 0, IpcOption.DEFAULT);
        Path file = directory.resolve("big.arrows");
        try (FileChannel out = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            MessageSerializer.writeMessageBuffer(
                    new WriteChannel(out), message.remaining(), message, IpcOption.DEFAULT);
        }
        assertThatThrownBy(() -> convert(file, "out.arrow")).hasMessageContaining("big-endian");
    }
}
