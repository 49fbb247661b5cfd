package dev.pyferry.internal.protocol;

import static dev.pyferry.internal.protocol.FrameType.CALLBACK;
import static dev.pyferry.internal.protocol.FrameType.CANCEL;
import static dev.pyferry.internal.protocol.FrameType.COUNTS;
import static dev.pyferry.internal.protocol.FrameType.CREDIT;
import static dev.pyferry.internal.protocol.FrameType.DATA;
import static dev.pyferry.internal.protocol.FrameType.DONE;
import static dev.pyferry.internal.protocol.FrameType.END;
import static dev.pyferry.internal.protocol.FrameType.ERROR;
import static dev.pyferry.internal.protocol.FrameType.FAILURE;
import static dev.pyferry.internal.protocol.FrameType.HELLO;
import static dev.pyferry.internal.protocol.FrameType.OPEN;
import static dev.pyferry.internal.protocol.FrameType.PAUSE;
import static dev.pyferry.internal.protocol.FrameType.RELEASE;
import static dev.pyferry.internal.protocol.FrameType.REPLY;
import static dev.pyferry.internal.protocol.FrameType.REQUEST;
import static dev.pyferry.internal.protocol.FrameType.RESULT;
import static dev.pyferry.internal.protocol.FrameType.RESUME;
import static dev.pyferry.internal.protocol.FrameType.RETURN;
import static dev.pyferry.internal.protocol.FrameType.THROW;
import static dev.pyferry.internal.protocol.FrameType.WELCOME;

import dev.pyferry.internal.protocol.FrameType.Sender;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The state of one connection as one end sees it: which frames may come next, and how much credit each call has. It is
 * the state table of SPEC.md and does no I/O. It is not safe to share between threads.
 */
public final class Conversation {
    /** The DATA frames that the host may send on a call before it has had any CREDIT. */
    public static final int INITIAL_CREDIT = 2;

    private enum State {
        // The connection, which has the id 0, goes through these states.
        CONNECTED,
        GREETED,
        READY,
        BROKEN,
        // Every other id, which names a request or a call, goes through these.
        UNUSED,
        ASKED,
        STREAMING,
        ENDED,
        CANCELLED
    }

    private static final Map<State, Map<FrameType, State>> TABLE = new EnumMap<>(State.class);

    static {
        allow(State.CONNECTED, State.GREETED, HELLO);
        allow(State.GREETED, State.READY, WELCOME);
        allow(State.GREETED, State.BROKEN, ERROR);
        allow(State.READY, State.READY, RELEASE, COUNTS);
        allow(State.READY, State.BROKEN, ERROR);

        allow(State.UNUSED, State.ASKED, REQUEST);
        allow(State.ASKED, State.UNUSED, REPLY);

        allow(State.UNUSED, State.STREAMING, OPEN);
        allow(State.STREAMING, State.STREAMING, DATA);
        allow(State.STREAMING, State.ENDED, END);
        allow(State.STREAMING, State.CANCELLED, CANCEL);
        allow(State.ENDED, State.CANCELLED, CANCEL);
        for (State open : new State[] {State.STREAMING, State.ENDED, State.CANCELLED}) {
            allow(open, open, CREDIT, RESULT, FAILURE, PAUSE, RESUME, CALLBACK, RETURN, THROW);
            allow(open, State.UNUSED, DONE);
        }
        // The host may have sent one of these before it read the worker's DONE, so they are ignored and not refused.
        allow(State.UNUSED, State.UNUSED, DATA, END, CANCEL, RETURN, THROW);
    }

    private static void allow(State from, State to, FrameType... types) {
        for (FrameType type : types) {
            TABLE.computeIfAbsent(from, unused -> new EnumMap<>(FrameType.class))
                    .put(type, to);
        }
    }

    private static final class Call {
        State state = State.UNUSED;
        long credit = INITIAL_CREDIT;
    }

    private final Sender self;
    private final Call connection = new Call();
    private final Map<Long, Call> calls = new HashMap<>();

    public Conversation(Sender self) {
        this.self = self;
        connection.state = State.CONNECTED;
    }

    /** Notes a frame from this end. One that is not allowed is our own mistake, and throws IllegalStateException. */
    public void sent(Frame frame) {
        String fault = advance(self, frame);
        if (fault != null) {
            throw new IllegalStateException(fault);
        }
    }

    /** Notes a frame from the other end. One that is not allowed is the peer's mistake, and throws ProtocolException. */
    public void received(Frame frame) {
        String fault = advance(self == Sender.HOST ? Sender.WORKER : Sender.HOST, frame);
        if (fault != null) {
            throw new ProtocolException(fault);
        }
    }

    /** Moves to the next state and returns null, or says why the frame is not allowed. */
    private @Nullable String advance(Sender sender, Frame frame) {
        FrameType type = frame.type();
        long id = frame.call();
        if (!type.mayComeFrom(sender)) {
            return type + " cannot come from the " + sender;
        }
        if (id != 0 && connection.state != State.READY) {
            return type + " is not allowed while the connection is " + connection.state;
        }
        Call call = id == 0 ? connection : calls.computeIfAbsent(id, unused -> new Call());
        State next = next(call.state, type);
        if (next != null && frame.last()) {
            next = next(next, type == DATA ? END : DONE);
        }
        if (next == null) {
            return type + " is not allowed while " + (id == 0 ? "the connection" : "call " + id) + " is " + call.state;
        }
        if (frame instanceof Frame.Credit credit) {
            call.credit += credit.frames();
        } else if (type == DATA && --call.credit < 0) {
            return "call " + id + " has no credit for more DATA";
        }
        call.state = next;
        if (next == State.UNUSED) {
            calls.remove(id);
        }
        return null;
    }

    private static @Nullable State next(State from, FrameType type) {
        return TABLE.getOrDefault(from, Map.of()).get(type);
    }
}
