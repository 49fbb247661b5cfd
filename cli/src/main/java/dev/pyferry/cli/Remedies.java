package dev.pyferry.cli;

import dev.pyferry.Remedy;

/** Words each {@link Remedy} in terms of the command line's options. */
final class Remedies {
    private Remedies() {}

    /** This switch has no default, so a new remedy does not compile until it has been worded here. */
    static String forCommand(Remedy remedy) {
        return switch (remedy) {
            case NAME_INTERPRETER -> "Install Python 3.10 or later, or name its executable with --python.";
            case NAME_WORK_DIRECTORY -> "Name another place with -Djava.io.tmpdir in PYFERRY_JAVA_OPTIONS.";
            case ADD_TO_PATH -> "Add its directory to PYTHONPATH, or install it.";
            case DECLARE_RESULT ->
                "Give it a hint such as \"-> float\", decorate it with @pyferry.udf(\"double\"), or pass"
                        + " --returns double.";
            case PASS_CONSTANT -> "Pass a constant by keyword, as in --args x,rate=0.1.";
            case CALL_ON_STREAM -> "Run it by itself, with --shape iterator or --shape map.";
            case CALL_AS_TABLE -> "Run it by itself, with --shape table.";
            case CALL_ON_GROUPS -> "Run it with --group-by or --window.";
            case OMIT_ROW_RULES -> "Leave out --skip-nulls and --on-error.";
            case SORT_INPUT -> "Sort it ascending with nulls first, or leave out --sorted.";
            case ALLOW_MORE_MEMORY ->
                "Raise its limit with -Xmx in PYFERRY_JAVA_OPTIONS, or sort the input by key and say --sorted.";
        };
    }

    /** {@code pyferry sql} has none of the options with which {@code pyferry run} describes a call. */
    static String forSql(Remedy remedy) {
        return switch (remedy) {
            case DECLARE_RESULT -> "Give it a hint such as \"-> float\", or give its types with --signature.";
            case PASS_CONSTANT -> "Give that parameter a default value, and leave it out of the call.";
            case CALL_ON_STREAM, CALL_AS_TABLE, CALL_ON_GROUPS -> "Call it with pyferry run.";
            default -> forCommand(remedy);
        };
    }

    /** Words the reason why a function is refused, after which {@link SqlFunctions} itself advises {@code --signature}. */
    static String forRefusal(Remedy remedy) {
        return remedy == Remedy.DECLARE_RESULT ? "Give it a hint such as \"-> float\"." : forSql(remedy);
    }
}
