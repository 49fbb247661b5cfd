package dev.pyferry.cli;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Shows the first rows of a result as a table of bounded size, followed by the number of all its rows. */
final class Preview {
    private static final int MOST_ROWS = 20;
    private static final int MOST_COLUMNS = 16;
    private static final int MOST_CHARACTERS = 48;

    private Preview() {}

    static String of(ArrowReader rows) throws IOException {
        VectorSchemaRoot batch = rows.getVectorSchemaRoot();
        int width = batch.getFieldVectors().size();
        // The last columns are the new ones, so a wide table leaves out those in the middle.
        List<FieldVector> shown = IntStream.range(0, width)
                .filter(index -> index < MOST_COLUMNS / 2 || index >= width - MOST_COLUMNS / 2)
                .mapToObj(batch::getVector)
                .toList();
        List<List<String>> table = new ArrayList<>();
        table.add(shown.stream().map(column -> fit(column.getName())).toList());
        long count = 0;
        while (rows.loadNextBatch()) {
            IntStream.range(0, Math.min(batch.getRowCount(), MOST_ROWS + 1 - table.size()))
                    .forEach(row -> table.add(shown.stream()
                            .map(column -> fit(Cells.text(column, row)))
                            .toList()));
            count += batch.getRowCount();
        }
        String summary = rows(count);
        if (count > MOST_ROWS || width > MOST_COLUMNS) {
            summary += String.format(
                    Locale.ROOT,
                    ", %d columns; %d rows and %d columns shown. Use -o to keep them all.",
                    width,
                    table.size() - 1,
                    shown.size());
        }
        return align(table) + "\n" + summary;
    }

    static String rows(long count) {
        return String.format(Locale.ROOT, "%,d %s", count, count == 1 ? "row" : "rows");
    }

    private static String fit(String text) {
        String line = Terminal.harmless(text).replace("\n", "\\n").replace("\t", "\\t");
        return length(line) <= MOST_CHARACTERS
                ? line
                : line.substring(0, line.offsetByCodePoints(0, MOST_CHARACTERS - 3)) + "...";
    }

    private static String align(List<List<String>> table) {
        List<Integer> widths = IntStream.range(0, table.get(0).size())
                .mapToObj(column -> table.stream()
                        .mapToInt(row -> length(row.get(column)))
                        .max()
                        .orElseThrow())
                .toList();
        table.add(1, widths.stream().map("-"::repeat).toList());
        StringJoiner lines = new StringJoiner("\n");
        for (List<String> row : table) {
            StringJoiner line = new StringJoiner("  ");
            for (int column = 0; column < row.size(); column++) {
                line.add(row.get(column) + " ".repeat(widths.get(column) - length(row.get(column))));
            }
            lines.add(line.toString().stripTrailing());
        }
        return lines.toString();
    }

    private static int length(String text) {
        return text.codePointCount(0, text.length());
    }
}
