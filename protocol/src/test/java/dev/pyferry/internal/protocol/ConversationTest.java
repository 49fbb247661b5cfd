package dev.pyferry.internal.protocol;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.internal.protocol.FrameType.Sender;
import java.nio.ByteBuffer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Joins both ends in memory. In a script, a frame from the host is {@code >TYPE}, and {@code !} sets LAST. */
class ConversationTest {
    private final Conversation host = new Conversation(Sender.HOST);
    private final Conversation worker = new Conversation(Sender.WORKER);

    private static Frame frame(String word) {
        FrameType type = FrameType.valueOf(word.replaceAll("\\W", ""));
        boolean last = word.endsWith("!");
        Frame.Body body = new Frame.Shared(0, 0);
        return switch (type) {
            case HELLO, WELCOME, ERROR, COUNTS -> new Frame.Message(type, 0, Json.EMPTY);
            case REQUEST, REPLY, THROW -> new Frame.Message(type, 1, Json.EMPTY);
            case END, CANCEL, DONE, PAUSE, RESUME -> new Frame.Signal(type, 1);
            case OPEN -> new Frame.Open(1, 1, 0);
            case DATA -> new Frame.Data(1, 1, body, last);
            case CREDIT -> new Frame.Credit(1, 1);
            case RESULT -> new Frame.Result(1, 1, new Frame.Times(0, 0, 0), body, last);
            case FAILURE -> new Frame.Failure(1, 1, Json.EMPTY, last);
            case CALLBACK -> new Frame.Callback(1, 0, ByteBuffer.allocate(0), false);
            case RETURN -> new Frame.Return(1, ByteBuffer.allocate(0));
            case RELEASE -> new Frame.Release(0);
        };
    }

    private void play(String script) {
        for (String word : script.split(" ", -1)) {
            (word.startsWith(">") ? host : worker).sent(frame(word));
            (word.startsWith(">") ? worker : host).received(frame(word));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                ">REQUEST REPLY >OPEN >DATA! RELEASE RESULT! >RELEASE",
                ">OPEN >DATA >DATA RESULT CREDIT >DATA >END RESULT FAILURE RESULT DONE",
                ">OPEN >DATA! >CANCEL DONE",
                ">OPEN >DATA! CALLBACK >RETURN CALLBACK >THROW CALLBACK RESULT! >RETURN",
                ">OPEN >DATA! RESULT PAUSE >RESUME COUNTS RESULT PAUSE >CANCEL DONE",
                ">OPEN >DATA FAILURE! >DATA >END >CANCEL",
            })
    void allowed(String script) {
        assertThatCode(() -> play("HELLO >WELCOME " + script)).doesNotThrowAnyException();
    }

    @ParameterizedTest
    @CsvSource({
        "HELLO, >OPEN, while the connection is GREETED",
        "HELLO >WELCOME, HELLO, while the connection is READY",
        "HELLO >WELCOME, RESULT, call 1 is UNUSED",
        "HELLO >WELCOME, OPEN, cannot come from the WORKER",
        "HELLO >WELCOME >REQUEST, DONE, call 1 is ASKED",
        "HELLO >WELCOME >OPEN >DATA >DATA, >DATA, no credit",
        "HELLO >WELCOME >OPEN >DATA!, >DATA, call 1 is ENDED",
        "HELLO >WELCOME >OPEN >DATA! RESULT!, RESULT, call 1 is UNUSED",
        "HELLO >WELCOME ERROR, >OPEN, the connection is BROKEN",
    })
    void aFaultIsOursWhenSentAndTheirsWhenReceived(String script, String wrong, String message) {
        play(script);
        boolean fromHost = wrong.startsWith(">");
        assertThatThrownBy(() -> (fromHost ? host : worker).sent(frame(wrong)))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining(message);
        assertThatThrownBy(() -> (fromHost ? worker : host).received(frame(wrong)))
                .isInstanceOf(ProtocolException.class)
                .hasMessageContaining(message);
    }
}
