package dev.pyferry.cli;

import java.io.PrintWriter;
import java.util.regex.Pattern;

/** Writes messages to standard error. If that is a terminal, it also keeps a status line below them. */
public final class Terminal {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\u2028-\\u202E\\u2066-\\u2069&&[^\\n\\t]]");
    private static final String ERASE_LINE = "\r\033[K";

    private final PrintWriter out;
    private final boolean interactive;
    private boolean showing;

    Terminal(PrintWriter out, boolean interactive) {
        this.out = out;
        this.interactive = interactive;
    }

    /** Spells out the characters with which data could move the cursor, or recolour or reorder text. */
    public static String harmless(String text) {
        return CONTROL.matcher(text)
                .replaceAll(
                        match -> String.format("\\\\u%04x", (int) match.group().charAt(0)));
    }

    boolean interactive() {
        return interactive;
    }

    synchronized void say(String message) {
        status("");
        out.println(harmless(message));
        out.flush();
    }

    /** Replaces the status line. The next message erases it. */
    synchronized void status(String line) {
        if (interactive && (showing || !line.isEmpty())) {
            out.print(ERASE_LINE + line);
            out.flush();
            showing = !line.isEmpty();
        }
    }
}
