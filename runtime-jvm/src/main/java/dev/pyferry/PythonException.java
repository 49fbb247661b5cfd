package dev.pyferry;

import java.util.OptionalLong;

/** The Python function raised an exception. Its worker lives on. */
public final class PythonException extends PyFerryException {
    private static final long serialVersionUID = 1;

    private final String function;
    private final long row;
    private final String pythonType;
    private final String pythonMessage;
    private final String traceback;

    /** With the parts that the accessors describe. A negative row stands for none. */
    public PythonException(
            String message, String function, long row, String pythonType, String pythonMessage, String traceback) {
        super(message);
        this.function = function;
        this.row = row;
        this.pythonType = pythonType;
        this.pythonMessage = pythonMessage;
        this.traceback = traceback;
    }

    /** The function, as {@code module:name}. */
    public String function() {
        return function;
    }

    /** The row in the whole input, counted from 0. Empty for a single call, and when a whole batch failed. */
    public OptionalLong row() {
        return row < 0 ? OptionalLong.empty() : OptionalLong.of(row);
    }

    /** The exception's class: {@code ValueError}, or with its module if it is not built in. */
    public String pythonType() {
        return pythonType;
    }

    /** The exception's own text. */
    public String pythonMessage() {
        return pythonMessage;
    }

    /** Python's traceback, without pyferry's own frames. */
    public String traceback() {
        return traceback;
    }
}
