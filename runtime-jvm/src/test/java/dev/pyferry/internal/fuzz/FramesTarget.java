package dev.pyferry.internal.fuzz;

import static dev.pyferry.internal.fuzz.Target.require;

import dev.pyferry.internal.protocol.Conversation;
import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.protocol.FrameDecoder;
import dev.pyferry.internal.protocol.FrameEncoder;
import dev.pyferry.internal.protocol.FrameType;
import dev.pyferry.internal.protocol.Json;
import dev.pyferry.internal.protocol.ProtocolException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** A stream of frames. The input is also tried as the JSON of one frame, where no length has to match. */
final class FramesTarget implements Target {
    @Override
    public boolean check(byte[] input) {
        ByteBuffer reply = ByteBuffer.allocate(Frame.HEADER_BYTES + input.length);
        reply.order(ByteOrder.LITTLE_ENDIAN)
                .putInt(input.length)
                .putInt(4)
                .putLong(1)
                .put(input);
        boolean isJson = checkStream(reply.array());
        return checkStream(input) || isJson;
    }

    private static boolean checkStream(byte[] stream) {
        List<Frame> frames = Target.frugally(stream.length, () -> decode(stream, stream.length));
        require(frames.equals(decode(stream, 7)), "splitting the bytes changes the frames");
        ByteBuffer original = ByteBuffer.wrap(stream).order(ByteOrder.LITTLE_ENDIAN);
        for (Frame frame : frames) {
            List<Frame> again = new ArrayList<>();
            FrameDecoder decoder = new FrameDecoder();
            FrameEncoder.encode(frame, part -> decoder.decode(part, again::add));
            require(again.equals(List.of(frame)), "a round trip changes a frame");
            int at = original.position();
            require(frame.call() == original.getLong(at + 8), "a frame has another call id than its header");
            original.position(at + Frame.HEADER_BYTES + original.getInt(at));
        }
        converse(frames);
        return !frames.isEmpty();
    }

    /** The frames before the first fault. */
    private static List<Frame> decode(byte[] stream, int step) {
        List<Frame> frames = new ArrayList<>();
        FrameDecoder decoder = new FrameDecoder();
        try {
            for (int at = 0; at < stream.length; at += step) {
                decoder.decode(ByteBuffer.wrap(stream, at, Math.min(step, stream.length - at)), frames::add);
            }
        } catch (ProtocolException expected) {
            // The parser's own error.
        }
        return frames;
    }

    private static void converse(List<Frame> frames) {
        Conversation host = new Conversation(FrameType.Sender.HOST);
        host.received(new Frame.Message(FrameType.HELLO, 0, Json.EMPTY));
        host.sent(new Frame.Message(FrameType.WELCOME, 0, Json.EMPTY));
        host.sent(new Frame.Message(FrameType.REQUEST, 1, Json.EMPTY));
        host.sent(new Frame.Open(2, 0, 0));
        try {
            frames.forEach(host::received);
        } catch (ProtocolException expected) {
            // The state table's own error.
        }
    }

    @Override
    public List<byte[]> seeds() throws IOException {
        byte[] golden = Files.readAllBytes(Path.of("../protocol/golden/frames.json"));
        List<byte[]> seeds = new ArrayList<>();
        for (Json example : Json.parse(ByteBuffer.wrap(golden)).list("valid", Json.class)) {
            seeds.add(HexFormat.of().parseHex(example.text("bytes").replace(" ", "")));
        }
        seeds.add("{\"a\":[-1,2.5e10,null,true,{\"é\":\"\\ud83d\\ude00\\n\"}]}".getBytes(StandardCharsets.UTF_8));
        return seeds;
    }
}
