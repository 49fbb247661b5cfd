package dev.pyferry.internal.protocol;

/** The kinds of frame. The code on the wire is the position in this list, counted from 1. */
public enum FrameType {
    HELLO(Sender.WORKER),
    WELCOME(Sender.HOST),
    REQUEST(Sender.HOST),
    REPLY(Sender.WORKER),
    OPEN(Sender.HOST),
    DATA(Sender.HOST),
    END(Sender.HOST),
    CANCEL(Sender.HOST),
    CREDIT(Sender.WORKER),
    RESULT(Sender.WORKER),
    FAILURE(Sender.WORKER),
    DONE(Sender.WORKER),
    RELEASE(Sender.EITHER),
    ERROR(Sender.EITHER),
    PAUSE(Sender.WORKER),
    RESUME(Sender.HOST),
    COUNTS(Sender.WORKER),
    CALLBACK(Sender.WORKER),
    RETURN(Sender.HOST),
    THROW(Sender.HOST);

    /** The end of the connection that sends a frame. Some types of frame may come from either. */
    public enum Sender {
        HOST,
        WORKER,
        EITHER
    }

    private static final FrameType[] ALL = values();

    private final Sender sender;

    FrameType(Sender sender) {
        this.sender = sender;
    }

    boolean mayComeFrom(Sender end) {
        return sender == end || sender == Sender.EITHER;
    }

    @SuppressWarnings("EnumOrdinal") // The golden frames pin the order.
    int code() {
        return ordinal() + 1;
    }

    static FrameType of(int code) {
        if (code < 1 || code > ALL.length) {
            throw new ProtocolException("unknown frame type " + code);
        }
        return ALL[code - 1];
    }
}
