package dev.pyferry.cli;

import static java.util.Map.entry;

import dev.pyferry.PyFerryException;
import dev.pyferry.PythonException;
import java.util.List;
import java.util.Map;

/** The library's advice names its Java methods. This names the options instead. A test keeps the phrases in step. */
final class Rewording {
    static final String RETURNS = "call returns(\"double\")";
    static final String QUERY = " Give it the result of query(...), and read its own with view(...).";

    static final List<Map.Entry<String, String>> PHRASES = List.of(
            entry(RETURNS, "pass --returns double"),
            entry(QUERY, ""),
            entry("with python(...)", "with --python"),
            entry("with path(...)", "to PYTHONPATH"),
            entry("with workDirectory(...)", "with -Djava.io.tmpdir in PYFERRY_JAVA_OPTIONS"),
            entry("Raise its limit,", "Raise it with -Xmx in PYFERRY_JAVA_OPTIONS,"),
            entry("say sorted()", "say --sorted"),
            entry("leave out sorted()", "leave out --sorted"),
            entry("skipNulls and onError", "--skip-nulls and --on-error"),
            entry("Pass it by with()", "Pass a constant by keyword, as in --args x,rate=0.1"),
            entry("needs an ArrowReader, and a trip", "needs a run"),
            entry("Call it with flatMap or lateral", "Run it by itself, with --shape table"),
            entry("Call it with aggregate, window or mapGroups", "Run it with --group-by or --window"));

    private Rewording() {}

    /** The message of a Python exception is the function's own, and stays as it is. */
    static String of(PyFerryException failure) {
        String message = String.valueOf(failure.getMessage());
        if (!(failure instanceof PythonException)) {
            for (Map.Entry<String, String> phrase : PHRASES) {
                message = message.replace(phrase.getKey(), phrase.getValue());
            }
        }
        return message;
    }
}
