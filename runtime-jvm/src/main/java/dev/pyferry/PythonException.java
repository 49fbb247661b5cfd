package dev.pyferry;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** The Python function raised an exception. Its worker lives on. */
public final class PythonException extends PyFerryException {
    private static final long serialVersionUID = 1;

    private final String function;
    private final long row;
    private final String pythonType;
    private final String pythonMessage;
    private final String traceback;
    private final String[] baseClasses;
    private final LinkedHashMap<String, Object> attributes;

    /** Makes an exception that has no base classes and no attributes. */
    public PythonException(
            String message, String function, long row, String pythonType, String pythonMessage, String traceback) {
        this(message, function, row, pythonType, pythonMessage, traceback, List.of(), Map.of());
    }

    /** Makes an exception from the parts that the accessors describe. A negative row means that the row is not known. */
    public PythonException(
            String message,
            String function,
            long row,
            String pythonType,
            String pythonMessage,
            String traceback,
            List<String> baseClasses,
            Map<String, Object> attributes) {
        super(message);
        this.baseClasses = baseClasses.toArray(String[]::new);
        this.attributes = new LinkedHashMap<>(attributes);
        this.function = function;
        this.row = row;
        this.pythonType = pythonType;
        this.pythonMessage = pythonMessage;
        this.traceback = traceback;
    }

    /** Returns the function that raised, as {@code module:name}. */
    public String function() {
        return function;
    }

    /** Returns the row in the whole input, counted from 0. It is empty for a single call, and when a whole batch failed. */
    public OptionalLong row() {
        return row < 0 ? OptionalLong.empty() : OptionalLong.of(row);
    }

    /** Returns the name of the exception's class, such as {@code ValueError}. One that is not built in has its module too. */
    public String pythonType() {
        return pythonType;
    }

    /** Returns the base classes, nearest first and named as {@link #pythonType} is. */
    public List<String> baseClasses() {
        return List.of(baseClasses);
    }

    /**
     * Returns up to 50 public attributes that are not None, such as {@code args} and {@code errno}. Each is a Boolean, Long,
     * Double, String, List or Map, and any other value is its {@code str()}. One that is longer than about 4,000 characters
     * ends in {@code [...]}.
     */
    public Map<String, Object> attributes() {
        return Collections.unmodifiableMap(attributes);
    }

    /** Returns the exception's own text, which is its {@code str()}. */
    public String pythonMessage() {
        return pythonMessage;
    }

    /** Returns Python's traceback, without pyferry's own frames. */
    public String traceback() {
        return traceback;
    }
}
