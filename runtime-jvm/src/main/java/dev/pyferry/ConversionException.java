package dev.pyferry;

/** A value cannot pass between Java and Python without being changed. Fix the value, or the type that is declared for it. */
public final class ConversionException extends PyFerryException {
    private static final long serialVersionUID = 1;

    /**
     * Makes the exception.
     *
     * @param message names the function, the row, the value and the type
     */
    public ConversionException(String message) {
        super(message);
    }
}
