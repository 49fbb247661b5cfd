package dev.pyferry.cli;

import dev.pyferry.cli.files.Input;
import dev.pyferry.cli.files.UsageException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the expressions of {@code --args} and {@code --also}.
 *
 * <pre>
 * list     = [item {"," item}]
 * item     = "*" | argument
 * argument = column | constant | name "=" argument | ("struct" | "table") "(" list ")" | function "(" list ")"
 * </pre>
 *
 * A column may be called anything, such as {@code max(a)} or {@code 2024}, so the input's names are tried first.
 */
final class ArgumentParser {
    private static final String END = "\\s*(?=[,)]|$)";
    private static final Pattern KEYWORD = Pattern.compile("(?U)\\s*(\\w+)\\s*=");
    private static final Pattern RESULT = Pattern.compile("\\s*([^=]*[^=\\s])\\s*=");
    private static final Pattern CALL = Pattern.compile("(?U)\\s*((?:[^,()=]+:)?\\w+)\\(");
    private static final Pattern ALL = Pattern.compile("\\s*\\*" + END);
    private static final Pattern QUOTED = Pattern.compile("\\s*\"((?:[^\"]++|\"\")*+)\"" + END);
    private static final Pattern TEXT = Pattern.compile("\\s*'((?:[^']++|'')*+)'" + END);
    private static final Pattern INTEGER = Pattern.compile("\\s*([-+]?\\d+)" + END);
    private static final Pattern REAL = Pattern.compile("\\s*([-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?)" + END);
    private static final Pattern WORD = Pattern.compile("(?i)\\s*(true|false|null|none)" + END);
    private static final Pattern REST = Pattern.compile("\\s*((?:[^,()]|\\([^,()]*\\))*)");
    private static final Pattern COMMA = Pattern.compile("\\s*,");
    private static final Pattern CLOSE = Pattern.compile("\\s*\\)");
    private static final Pattern NOTHING = Pattern.compile("\\s*(?=\\)|$)");
    private static final Pattern END_OF_TEXT = Pattern.compile("\\s*$");

    private final String text;
    private final Input input;
    private final Matcher token;
    private int position;

    private ArgumentParser(String text, Input input) {
        this.text = text;
        this.input = input;
        token = END_OF_TEXT.matcher(text);
    }

    static List<Argument> arguments(String text, Input input) {
        ArgumentParser parser = new ArgumentParser(text, input);
        List<Argument> arguments = parser.list();
        parser.expect(END_OF_TEXT, "a comma");
        return arguments;
    }

    /** Reads {@code NAME=function(...)}. */
    static Argument.Keyword result(String text, Input input) {
        ArgumentParser parser = new ArgumentParser(text, input);
        String name = parser.expect(RESULT, "NAME=");
        Argument call = new Argument.Call(parser.expect(CALL, "a call such as f(x)"), parser.enclosed());
        parser.expect(END_OF_TEXT, "nothing more");
        return new Argument.Keyword(name, call);
    }

    private List<Argument> list() {
        List<Argument> items = new ArrayList<>();
        if (!take(NOTHING)) {
            do {
                if (!input.columns().contains("*") && take(ALL)) {
                    input.columns().forEach(name -> items.add(new Argument.Column(name)));
                } else {
                    items.add(argument());
                }
            } while (take(COMMA));
        }
        return items;
    }

    private List<Argument> enclosed() {
        List<Argument> items = list();
        expect(CLOSE, "a comma or )");
        return items;
    }

    private Argument argument() {
        String name = takeName(input.columns()::contains);
        if (name != null) {
            return new Argument.Column(name);
        } else if (take(QUOTED)) {
            return column(token.group(1).replace("\"\"", "\""));
        } else if (take(TEXT)) {
            return new Argument.Constant(token.group(1).replace("''", "'"));
        } else if (take(INTEGER)) {
            BigInteger value = new BigInteger(token.group(1));
            if (value.bitLength() >= Long.SIZE) {
                throw new UsageException("The constant " + value + " does not fit a long.");
            }
            return new Argument.Constant(value.longValue());
        } else if (take(REAL)) {
            return new Argument.Constant(Double.valueOf(token.group(1)));
        } else if (take(WORD)) {
            String word = token.group(1).toLowerCase(Locale.ROOT);
            return new Argument.Constant(word.startsWith("n") ? null : Boolean.valueOf(word));
        }
        // A loose match ignores commas, and would take "a,b" for the column "ab".
        name = takeName(candidate -> !candidate.contains(",") && input.has(candidate));
        if (name != null) {
            return column(name);
        } else if (take(KEYWORD)) {
            return new Argument.Keyword(token.group(1), argument());
        } else if (take(CALL)) {
            String function = token.group(1);
            return function.equals("struct") || function.equals("table")
                    ? new Argument.Struct(enclosed(), function.equals("table"))
                    : new Argument.Call(function, enclosed());
        }
        return column(expect(REST, "a column"));
    }

    private Argument column(String name) {
        return new Argument.Column(input.column(name, "A constant text goes in single quotes."));
    }

    /** Takes the shortest text that is a name and ends where an argument can. */
    private @Nullable String takeName(Predicate<String> isName) {
        for (int end = position + 1; end <= text.length(); end++) {
            if (end == text.length() || text.charAt(end) == ',' || text.charAt(end) == ')') {
                String spelled = text.substring(position, end);
                for (String name : List.of(spelled, spelled.strip())) {
                    if (isName.test(name)) {
                        position = end;
                        return name;
                    }
                }
            }
        }
        return null;
    }

    private boolean take(Pattern pattern) {
        boolean found =
                token.usePattern(pattern).region(position, text.length()).lookingAt();
        position = found ? token.end() : position;
        return found;
    }

    /** Returns the pattern's first group, if it has one. */
    private String expect(Pattern pattern, String wanted) {
        if (!take(pattern)) {
            throw new UsageException(
                    "Cannot read \"" + text + "\": expected " + wanted + " at character " + (position + 1) + ".");
        }
        return token.group(Math.min(1, token.groupCount()));
    }
}
