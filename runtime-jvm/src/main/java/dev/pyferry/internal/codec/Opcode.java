package dev.pyferry.internal.codec;

/** The pickle opcodes for plain data, named as in Python's pickletools. None of them can name a class or run code. */
final class Opcode {
    static final int PROTO = 0x80;
    static final int FRAME = 0x95;
    static final int STOP = '.';
    static final int NONE = 'N';
    static final int NEWTRUE = 0x88;
    static final int NEWFALSE = 0x89;
    static final int BININT1 = 'K';
    static final int BININT2 = 'M';
    static final int BININT = 'J';
    static final int LONG1 = 0x8a;
    static final int BINFLOAT = 'G';
    static final int SHORT_BINUNICODE = 0x8c;
    static final int BINUNICODE = 'X';
    static final int SHORT_BINBYTES = 'C';
    static final int BINBYTES = 'B';
    static final int EMPTY_LIST = ']';
    static final int MARK = '(';
    static final int APPEND = 'a';
    static final int APPENDS = 'e';
    static final int LIST = 'l';
    static final int TUPLE3 = 0x87;
    static final int MEMOIZE = 0x94;
    static final int BINGET = 'h';
    static final int LONG_BINGET = 'j';

    private Opcode() {}
}
