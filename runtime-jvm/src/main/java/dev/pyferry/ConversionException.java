package dev.pyferry;

/** A value cannot cross unchanged. Fix the value, or the type that is declared for it. */
public final class ConversionException extends PyFerryException {
    private static final long serialVersionUID = 1;

    /** With a message that names the function, row, value and type. */
    public ConversionException(String message) {
        super(message);
    }
}
