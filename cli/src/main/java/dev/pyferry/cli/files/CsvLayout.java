package dev.pyferry.cli.files;

import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/**
 * Where a CSV file's header is, and what separates its fields. DuckDB's own detection chooses among
 * several readings without a word, so this class looks at the first rows and refuses to choose.
 *
 * @param skip the number of rows above the header
 * @param header its names, without the empty ones at the end
 * @param regular whether the first rows below the header all have its number of fields
 * @param quoted whether the header has quotes around every name, so that "" is only an empty cell
 * @param spaced whether the header has a space after every delimiter, which is then no part of a value
 */
record CsvLayout(char delimiter, int skip, List<String> header, boolean regular, boolean quoted, boolean spaced) {
    private static final int SAMPLE_ROWS = 50;
    private static final int SAMPLE_CHARACTERS = 1 << 20;
    private static final Pattern DECLARATION = Pattern.compile("(?i)\"?sep=(.)\"?[,;\t]*\\R");

    static CsvLayout of(Path file, Format format, ReadOptions options) throws IOException {
        String start = start(file);
        if (options.skip != null && options.skip < 0) {
            throw new UsageException("--skip cannot be negative.");
        }
        Matcher declaration = DECLARATION.matcher(start);
        boolean declared = declaration.lookingAt();
        List<Character> delimiters = format == Format.TSV ? List.of('\t') : List.of(',', ';', '\t', '|');
        if (options.delimiter != null) {
            if ("\"\r\n".indexOf(options.delimiter) >= 0) {
                throw new UsageException("--delimiter cannot be a quote or a line break.");
            }
            delimiters = List.of(options.delimiter);
        } else if (declared) {
            delimiters = List.of(declaration.group(1).charAt(0));
        }
        List<CsvLayout> layouts = new ArrayList<>();
        for (char delimiter : delimiters) {
            layouts.add(under(delimiter, start, options.skip, declared ? 1 : 0));
        }
        Comparator<CsvLayout> likeliest = Comparator.comparing((CsvLayout layout) -> layout.header.size() < 2)
                .thenComparing(layout -> !layout.regular)
                .thenComparing(CsvLayout::skip);
        layouts.sort(likeliest.thenComparing(layout -> -layout.header.size()));
        CsvLayout best = layouts.get(0);
        if (best.header.isEmpty()) {
            throw new IOException("it has no header row.");
        }
        if (layouts.size() > 1
                && best.header.size() > 1
                && best.regular
                && likeliest.compare(best, layouts.get(1)) == 0) {
            throw new IOException("its fields could be separated by '" + best.delimiter + "' or by '"
                    + layouts.get(1).delimiter + "'. Choose with --delimiter.");
        }
        // One cell above a table may be its title, or the name of a single column whose values all hold the character.
        if (best.header.size() == 1 && options.skip == null && options.delimiter == null && !options.decimalComma) {
            for (char delimiter : delimiters) {
                CsvLayout below = under(delimiter, start, best.skip + 1, 0);
                if (below.header.size() > 1 && below.regular) {
                    throw new IOException("its first row has one cell, and the others are split by '" + delimiter
                            + "'. If that row is a title, use --skip " + below.skip + ". If the file is one column,"
                            + " use --skip " + best.skip + ".");
                }
            }
        }
        return best;
    }

    private static String start(Path file) throws IOException {
        try (Reader text = TextFiles.open(file)) {
            char[] characters = new char[SAMPLE_CHARACTERS];
            return new String(characters, 0, Math.max(0, text.read(characters)));
        }
    }

    private static CsvLayout under(char delimiter, String start, @Nullable Integer skip, int first) throws IOException {
        CSVFormat lenient = CSVFormat.RFC4180
                .builder()
                .setDelimiter(delimiter)
                .setTrim(true)
                .setTrailingData(true)
                .setLenientEof(true)
                .get();
        List<List<String>> rows;
        try (var parser = lenient.parse(new StringReader(start))) {
            rows = parser.stream()
                    .limit(SAMPLE_ROWS + (skip == null ? 0L : skip))
                    .map(CSVRecord::toList)
                    .toList();
        }
        int top = skip != null ? skip : headerRow(rows, first);
        if (top >= rows.size()) {
            return new CsvLayout(delimiter, top, List.of(), false, false, false);
        }
        List<String> header = rows.get(top).subList(0, width(rows.get(top)));
        boolean regular = rows.stream()
                .skip(top)
                .allMatch(row -> width(row) == 0 || (width(row) <= header.size() && row.size() >= header.size()));
        return new CsvLayout(
                delimiter,
                top,
                header,
                regular,
                start.contains('"' + String.join("\"" + delimiter + '"', header) + '"'),
                start.contains(String.join(delimiter + " ", header)));
    }

    /**
     * Finds the header by passing over empty rows and titles. A title is a row of one cell that is padded to the
     * table's width or set off by an empty row. Without either sign, such rows may be the values of a single column.
     */
    private static int headerRow(List<List<String>> rows, int first) {
        int top = first;
        while (top < rows.size() && width(rows.get(top)) == 0) {
            top++;
        }
        boolean title = false;
        for (int index = top; index < rows.size(); index++) {
            List<String> row = rows.get(index);
            if (width(row) > 1) {
                return title ? index : top;
            }
            title |= row.size() > 1 || width(row) == 0;
        }
        return top;
    }

    /** Counts the fields up to the last one that is not empty. */
    private static int width(List<String> row) {
        int width = row.size();
        while (width > 0 && row.get(width - 1).isEmpty()) {
            width--;
        }
        return width;
    }
}
