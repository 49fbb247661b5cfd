package dev.pyferry.cli.files;

import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/**
 * Makes a CSV file's lines fit DuckDB's strict mode, which refuses mixed line ends and a line of spaces. Its lenient
 * mode is no way out, since that also drops surplus fields. Text in quotes and line numbers stay as they are.
 */
final class CsvLines {
    private CsvLines() {}

    /**
     * Replaces the file with a tidy copy if DuckDB would refuse it. The file is our own link or copy, so the user's
     * file never changes.
     */
    static void tidy(Path file, CsvLayout layout) throws IOException {
        if (copy(file, layout, Writer.nullWriter())) {
            Path tidy = file.resolveSibling("tidy");
            try (Writer out = Files.newBufferedWriter(tidy)) {
                copy(file, layout, out);
            }
            Files.move(tidy, file, StandardCopyOption.REPLACE_EXISTING);
        }
    }

    /** Writes the tidied text to {@code out}, and returns whether DuckDB needs it in place of the original. */
    private static boolean copy(Path file, CsvLayout layout, Writer out) throws IOException {
        // "indent" counts the spaces at the start of a line, which are held back in case the line is blank. It is -1
        // after any other character, and always in a file of one column, where spaces are a value.
        int noIndent = layout.header().size() > 1 ? 0 : -1;
        int indent = noIndent;
        long ends = 0, returns = 0, pairs = 0;
        boolean blank = false, quoted = false, mayOpenQuote = true;
        char previous = 0;
        char[] buffer = new char[1 << 16];
        try (Reader text = TextFiles.open(file)) {
            for (int count = text.read(buffer); count >= 0; count = text.read(buffer)) {
                int kept = 0;
                for (int index = 0; index < count; index++) {
                    char next = buffer[index];
                    if (quoted) {
                        quoted = next != '"';
                        buffer[kept++] = next;
                    } else if (next == '\n' && previous == '\r') {
                        pairs++;
                    } else if (next == '\n' || next == '\r') {
                        ends++;
                        returns += next == '\r' ? 1 : 0;
                        blank |= indent > 0;
                        indent = noIndent;
                        mayOpenQuote = true;
                        buffer[kept++] = '\n';
                    } else if (next == ' ' && indent >= 0) {
                        indent++;
                    } else {
                        if (indent > 0) {
                            out.write(buffer, 0, kept);
                            out.write(" ".repeat(indent));
                            kept = 0;
                        }
                        indent = -1;
                        quoted = mayOpenQuote && next == '"';
                        mayOpenQuote = quoted || next == layout.delimiter() || (mayOpenQuote && next == ' ');
                        buffer[kept++] = next;
                    }
                    previous = next;
                }
                out.write(buffer, 0, kept);
            }
        }
        boolean alike = returns == 0 || (returns == ends && (pairs == 0 || pairs == ends));
        return blank || indent > 0 || !alike;
    }
}
