package dev.pyferry;

/**
 * What would mend a failure, where the way to do that depends on how pyferry is used. A Java program names its interpreter
 * with a method, the command line with an option, and a Spring application with a property. So the library reports the
 * remedy as one of these constants, and each interface {@linkplain PyFerryException#advise puts it into its own words}.
 *
 * <p>Advice that is the same everywhere, such as "round the value", is simply part of the message. Later versions may add
 * constants, so a switch over them should fall back on {@link #advice}.
 */
public enum Remedy {
    /** The interpreter cannot be started. */
    NAME_INTERPRETER("Install Python 3.10 or later, or name its executable with python(...)."),

    /** The pool cannot write its files. */
    NAME_WORK_DIRECTORY("Name another place with workDirectory(...)."),

    /** The worker cannot find a module. */
    ADD_TO_PATH("Add its directory with path(...), or install it."),

    /** Neither the function nor its caller says what type it returns. */
    DECLARE_RESULT("Give it a hint such as \"-> float\", decorate it with @pyferry.udf(\"double\"), or call"
            + " returns(\"double\")."),

    /** A column was passed to a parameter that takes one value for the whole call. */
    PASS_CONSTANT("Pass a single value by with()."),

    /** The function needs a stream of its own, because it takes an iterator of batches or has types that SQL lacks. */
    CALL_ON_STREAM("Give it an ArrowReader, in a call of its own."),

    /** A function that yields rows was called as a scalar function. */
    CALL_AS_TABLE("Call it with flatMap or lateral, or bind it to a method that returns a Stream, an Iterator or a"
            + " Flow.Publisher."),

    /** A function that takes whole groups was called as a scalar function. */
    CALL_ON_GROUPS("Call it with aggregate, window or mapGroups."),

    /** A function that is not scalar was given a rule for nulls or for errors. */
    OMIT_ROW_RULES("Leave out skipNulls and onError."),

    /** Input that was declared to be sorted by its key is not. */
    SORT_INPUT("Sort it ascending with nulls first, or leave out sorted()."),

    /** Unsorted input does not fit in the memory that grouping may use. */
    ALLOW_MORE_MEMORY("Raise its limit, or sort the input by key and say sorted().");

    private final String advice;

    Remedy(String advice) {
        this.advice = advice;
    }

    /**
     * Words the remedy for a program that uses the Java API.
     *
     * @return one or more whole sentences
     */
    public String advice() {
        return advice;
    }
}
