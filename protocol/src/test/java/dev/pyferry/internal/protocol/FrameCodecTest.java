package dev.pyferry.internal.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class FrameCodecTest {
    private static List<Json> golden(String part) throws IOException {
        return Json.parse(ByteBuffer.wrap(Files.readAllBytes(Path.of("golden/frames.json"))))
                .list(part, Json.class);
    }

    static List<Json> valid() throws IOException {
        return golden("valid");
    }

    static List<Json> invalid() throws IOException {
        return golden("invalid");
    }

    private static byte[] hex(Json example, String field) {
        return HexFormat.of().parseHex(example.text(field, "").replace(" ", ""));
    }

    private static Frame frame(Json example) {
        FrameType type = FrameType.valueOf(example.text("type"));
        long call = example.number("call");
        long flags = example.has("flags") ? example.number("flags") : 0;
        boolean last = (flags & Frame.FLAG_LAST) != 0;
        int number = example.has("number") ? (int) example.number("number") : 0;
        List<Long> place = example.list("place", Long.class);
        List<Long> times = example.list("times", Long.class);
        Frame.Body body = place.isEmpty()
                ? new Frame.Inline(ByteBuffer.wrap(hex(example, "body")))
                : new Frame.Shared(place.get(0), place.get(1));
        return switch (type) {
            case HELLO, WELCOME, REQUEST, REPLY, ERROR, COUNTS, THROW ->
                new Frame.Message(type, call, example.object("json"));
            case END, CANCEL, DONE, PAUSE, RESUME -> new Frame.Signal(type, call);
            case OPEN -> new Frame.Open(call, number, (int) flags);
            case DATA -> new Frame.Data(call, number, body, last);
            case CREDIT -> new Frame.Credit(call, number);
            case RESULT ->
                new Frame.Result(call, number, new Frame.Times(times.get(0), times.get(1), times.get(2)), body, last);
            case FAILURE -> new Frame.Failure(call, number, example.object("json"), last);
            case CALLBACK ->
                new Frame.Callback(call, number, ByteBuffer.wrap(hex(example, "body")), flags == Frame.FLAG_SERVING);
            case RETURN -> new Frame.Return(call, ByteBuffer.wrap(hex(example, "body")));
            case RELEASE -> new Frame.Release(number);
        };
    }

    private static byte[] encode(List<Frame> frames) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (Frame frame : frames) {
            FrameEncoder.encode(frame, part -> {
                byte[] bytes = new byte[part.remaining()];
                part.get(bytes);
                out.writeBytes(bytes);
            });
        }
        return out.toByteArray();
    }

    private static List<Frame> decode(byte[] bytes, int step) {
        List<Frame> frames = new ArrayList<>();
        FrameDecoder decoder = new FrameDecoder();
        for (int at = 0; at < bytes.length; at += step) {
            decoder.decode(ByteBuffer.wrap(bytes, at, Math.min(step, bytes.length - at)), frames::add);
        }
        return frames;
    }

    @ParameterizedTest
    @MethodSource("valid")
    void goldenFramesEncodeAndDecode(Json example) {
        assertThat(encode(List.of(frame(example)))).isEqualTo(hex(example, "bytes"));
        assertThat(decode(hex(example, "bytes"), 1000)).containsExactly(frame(example));
    }

    @ParameterizedTest
    @MethodSource("invalid")
    void malformedFramesAreRefused(Json example) {
        assertThatThrownBy(() -> decode(hex(example, "bytes"), 1000))
                .isInstanceOf(ProtocolException.class)
                .hasMessageContaining(example.text("error"));
    }

    @Property(seed = "1", tries = 100)
    void splittingTheBytesChangesNothing(@ForAll @IntRange(min = 1, max = 100) int step) throws IOException {
        List<Frame> frames = valid().stream().map(FrameCodecTest::frame).toList();
        assertThat(decode(encode(frames), step)).isEqualTo(frames);
    }

    @Property(seed = "1", tries = 500)
    void aDamagedByteIsAProtocolErrorAtWorst(@ForAll @IntRange(max = 10_000) int place, @ForAll byte damage)
            throws IOException {
        byte[] bytes = encode(valid().stream().map(FrameCodecTest::frame).toList());
        bytes[place % bytes.length] = damage;
        Throwable thrown = catchThrowable(() -> decode(bytes, 7));
        assertThat(thrown == null || thrown instanceof ProtocolException)
                .as("%s", thrown)
                .isTrue();
    }

    @Test
    void aReleaseBelongsToNoCall() {
        byte[] bytes = encode(List.of(new Frame.Release(0)));
        bytes[8] = 1;
        assertThatThrownBy(() -> decode(bytes, 1000)).isInstanceOf(ProtocolException.class);
    }

    @ParameterizedTest
    @CsvSource({"1e999, out of range", "99999999999999999999, out of range"})
    void aNumberIsNeverChangedToFit(String number, String message) {
        ByteBuffer json = StandardCharsets.UTF_8.encode("{\"a\":" + number + "}");
        assertThatThrownBy(() -> Json.parse(json))
                .isInstanceOf(ProtocolException.class)
                .hasMessageContaining(message);
    }

    @Test
    void onlyTheFirstFrameHasTheLowLimit() {
        Frame large = new Frame.Data(1, 1, new Frame.Inline(ByteBuffer.allocate(5 << 20)), true);
        List<Frame> later = List.of(new Frame.Signal(FrameType.END, 1), large);
        assertThat(decode(encode(later), 65_536)).isEqualTo(later);
        assertThatThrownBy(() -> decode(encode(List.of(large)), 16)).hasMessageContaining("limit of 65536");
    }
}
