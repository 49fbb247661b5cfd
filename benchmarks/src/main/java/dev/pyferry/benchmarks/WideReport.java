package dev.pyferry.benchmarks;

import static dev.pyferry.benchmarks.Markdown.digits;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The figures of {@code bench --wide}, with the worst first. */
record WideReport(List<Sweep> sweeps) implements Report {
    WideReport {
        sweeps = sweeps.stream()
                .sorted(Comparator.comparing(Sweep::isLinear)
                        .thenComparing(
                                sweep -> Objects.requireNonNullElse(sweep.full().ratio(), Double.MAX_VALUE))
                        .thenComparing(sweep -> shareOfFloor(sweep.full())))
                .toList();
    }

    @Override
    public String markdown() {
        return Markdown.table(
                        List.of("Case", "1 row", "1,000 rows", "N", "N rows", "Of floor", "10 N ÷ N"),
                        sweeps.stream().map(WideReport::cells).toList())
                + "Times are pyferry's, with how many times faster it is than PySpark in brackets. Bold marks less than "
                + Markdown.times(Sweep.GOAL) + ", or growth above " + Markdown.times(Sweep.MOST_GROWTH) + ".\n\n";
    }

    @Override
    public ArrayNode json() {
        ArrayNode list = JsonNodeFactory.instance.arrayNode();
        for (Sweep sweep : sweeps) {
            ObjectNode object = put(list, sweep.full()).put("growth", sweep.growth());
            ArrayNode smaller = object.putArray("smaller");
            Stream.of(sweep.one(), sweep.thousand()).filter(Objects::nonNull).forEach(speed -> put(smaller, speed));
        }
        return list;
    }

    private static ObjectNode put(ArrayNode list, Speed speed) {
        Double ratio = speed.ratio();
        return Report.put(list.addObject(), speed)
                .put("met", ratio == null ? null : ratio >= Sweep.GOAL)
                .put("rows", speed.workload().job().rows());
    }

    static List<String> cells(Sweep sweep) {
        Speed full = sweep.full();
        int rows = full.workload().job().rows();
        return List.of(
                "`" + full.workload().name() + "`",
                cell(sweep.one()),
                cell(sweep.thousand()),
                rows >= 1_000_000 ? digits(rows / 1e6) + " M" : rows >= 1000 ? digits(rows / 1e3) + " k" : "" + rows,
                cell(full),
                digits(100 * shareOfFloor(full), 2) + "%",
                marked(digits(sweep.growth(), 2) + "×", sweep.isLinear()));
    }

    private static String cell(@Nullable Speed speed) {
        if (speed == null) {
            return "-";
        }
        String time = digits(1e3 * speed.workload().job().rows() / speed.ours(), 2) + " ms";
        Double ratio = speed.ratio();
        return ratio == null ? time : time + " (" + marked(digits(ratio, 2) + "×", ratio >= Sweep.GOAL) + ")";
    }

    private static double shareOfFloor(Speed speed) {
        return speed.ours() / speed.floor();
    }

    private static String marked(String figure, boolean good) {
        return good ? figure : "**" + figure + "**";
    }
}
