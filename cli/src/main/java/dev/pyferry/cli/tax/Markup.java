package dev.pyferry.cli.tax;

import static java.util.Objects.requireNonNull;

import dev.pyferry.cli.Terminal;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** HTML or SVG under construction. Only a template is markup: every value that fills it stays text. */
final class Markup {
    private static final Pattern SLOT = Pattern.compile("\\{\\{(\\w+)}}");

    private final StringBuilder out = new StringBuilder();

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not among our dependencies.
    Markup add(String template, Object... values) {
        Object[] safe = Stream.of(values)
                .map(value -> value instanceof Number ? value : escape(value.toString()))
                .toArray();
        out.append(String.format(Locale.ROOT, template, safe)).append('\n');
        return this;
    }

    /** Adds markup that is the program's own. */
    Markup raw(String markup) {
        out.append(markup);
        return this;
    }

    Markup raw(Markup other) {
        return raw(other.toString());
    }

    /** Replaces each {@code {{slot}}} of a template. It does so in one pass, so a user's text is never read as a slot. */
    static String fill(String template, Map<String, Markup> slots) {
        return SLOT.matcher(template)
                .replaceAll(slot -> Matcher.quoteReplacement(requireNonNull(slots.get(slot.group(1)), slot.group())
                        .toString()
                        .strip()));
    }

    private static String escape(String text) {
        return Terminal.harmless(text)
                .replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;")
                .replace("'", "&#39;");
    }

    @Override
    public String toString() {
        return out.toString();
    }
}
