package dev.pyferry.benchmarks;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes the reports' figures and tables. */
final class Markdown {
    private Markdown() {}

    static String digits(double number) {
        return digits(number, 3);
    }

    static String digits(double number, int count) {
        return BigDecimal.valueOf(number)
                .round(new MathContext(count))
                .stripTrailingZeros()
                .toPlainString();
    }

    static String times(@Nullable Double ratio) {
        return ratio == null ? "-" : digits(ratio) + "×";
    }

    /** Padded, so that it reads as well in a terminal as it does rendered. */
    static String table(List<String> header, List<List<String>> body) {
        List<List<String>> rows = new ArrayList<>(body);
        rows.add(0, header);
        List<String> rules = IntStream.range(0, header.size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow())
                .mapToObj("-"::repeat)
                .toList();
        rows.add(1, rules);
        StringBuilder text = new StringBuilder();
        for (List<String> row : rows) {
            StringJoiner line = new StringJoiner(" | ", "| ", " |\n");
            for (int column = 0; column < row.size(); column++) {
                line.add(String.format("%-" + rules.get(column).length() + "s", row.get(column)));
            }
            text.append(line);
        }
        return text + "\n";
    }
}
