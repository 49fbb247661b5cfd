package dev.pyferry.project.manual;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A fenced block of a page.
 *
 * @param label what follows the language on the opening fence, which a Markdown viewer does not show
 */
record Block(String language, String label, String text) {
    private static final Pattern FENCED = Pattern.compile("(?ms)^( *)```(\\S*) *([^\n]*)\n(.*?)^\\1```$");
    private static final Pattern NAMING_COMMENT = Pattern.compile("# ([\\w/]+\\.py)\\b");

    static List<Block> readAll(String markdown) {
        return FENCED.matcher(markdown)
                .results()
                .map(found -> new Block(
                        found.group(2),
                        found.group(3),
                        found.group(4).indent(-found.group(1).length())))
                .toList();
    }

    /** The file that this block is part of, or nothing. */
    String file() {
        if (label.matches("[\\w/]+\\.\\w+")) {
            return label;
        }
        Matcher comment = NAMING_COMMENT.matcher(text);
        return !language.equals("python") ? "" : comment.lookingAt() ? comment.group(1) : "example.py";
    }

    /** A command starts in the first column, and its further lines are indented. */
    List<String> commands() {
        return Pattern.compile("\n(?=\\S)")
                .splitAsStream(text.replaceAll("(?m)(^| +)# .*$", ""))
                .map(String::strip)
                .filter(command -> !command.isEmpty())
                .toList();
    }

    boolean showsOutput() {
        return language.equals("text") && (label.equals("output") || label.equals("failure"));
    }

    /** In the output that a page shows, three dots stand for anything. */
    Pattern asOutput() {
        List<String> pieces = List.of(text.strip().split("\\s*\\.\\.\\.\\s*", -1));
        return Pattern.compile(
                "(?s)" + String.join(".*", pieces.stream().map(Pattern::quote).toList()));
    }
}
