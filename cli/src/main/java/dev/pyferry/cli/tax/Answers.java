package dev.pyferry.cli.tax;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** Compares the rungs' results for one job. Each row is held to what the first rung that reached it gave. */
final class Answers {
    private static final int CHECKED_ROWS = 100_000;

    private record Answer(String rung, String value) {}

    private final List<Answer> known = new ArrayList<>();
    private @Nullable String difference;

    void check(String rung, ArrowReader results, int rows) throws IOException {
        int row = 0;
        while (results.loadNextBatch()) {
            FieldVector column = results.getVectorSchemaRoot().getVector(0);
            for (int index = 0; index < column.getValueCount() && row + index < CHECKED_ROWS; index++) {
                compare(row + index, new Answer(rung, text(column.getObject(index))));
            }
            row += column.getValueCount();
        }
        if (row != rows) {
            differ("\"%s\" gave %,d results for %,d rows.", rung, row, rows);
        }
    }

    /** Returns the first difference as a sentence, or null if all rungs agree. */
    @Nullable
    String difference() {
        return difference;
    }

    private void compare(int row, Answer answer) {
        if (row == known.size()) {
            known.add(answer);
        }
        Answer first = known.get(row);
        if (!first.value.equals(answer.value)) {
            differ(
                    "For row %,d, \"%s\" gave %.80s and \"%s\" gave %.80s.",
                    row, first.rung, first.value, answer.rung, answer.value);
        }
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not among our dependencies.
    private void differ(String format, Object... arguments) {
        if (difference == null) {
            difference = String.format(Locale.ROOT, format, arguments);
        }
    }

    /** Values are compared as text, so that an engine's choice of vector class makes no difference. */
    private static String text(@Nullable Object value) {
        return value == null
                ? "null"
                : "'" + (value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value) + "'";
    }
}
