package dev.pyferry.benchmarks;

import static dev.pyferry.benchmarks.Markdown.digits;
import static dev.pyferry.benchmarks.Markdown.table;
import static dev.pyferry.benchmarks.Markdown.times;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.pyferry.benchmarks.Workload.Style;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The figures of a plain {@code bench}. */
record SpeedReport(List<Speed> speeds, List<Memory> memories) implements Report {
    @Override
    public String markdown() {
        StringBuilder text = new StringBuilder();
        if (!speeds.isEmpty()) {
            text.append(table(
                    List.of("Workload", "pyferry", "Peer", "Ratio", "Floor", "Target", "Met", "Peer and its settings"),
                    speeds.stream().map(SpeedReport::cells).toList()));
        }
        if (speeds.stream().anyMatch(speed -> speed.workload().style() == Style.ARROW && speed.peer() != null)) {
            text.append(
                    "Spark's time includes converting between rows and columns, which pyferry's Arrow API need not do.\n\n");
        }
        if (!memories.isEmpty()) {
            text.append(table(
                    List.of("Memory", "N", "Peak, N rows", "Peak, 10 N rows", "Ratio", "Target", "Met"),
                    memories.stream().map(SpeedReport::cells).toList()));
        }
        return text.toString();
    }

    @Override
    public ArrayNode json() {
        ArrayNode list = JsonNodeFactory.instance.arrayNode();
        speeds.forEach(speed -> Report.put(list.addObject(), speed));
        for (Memory memory : memories) {
            list.addObject()
                    .put("workload", Memory.NAME + "-" + memory.workload().name())
                    .put("ours", memory.rate())
                    .putNull("peer")
                    .putNull("floor")
                    .putNull("peer_name")
                    .put("met", memory.met())
                    .put("rows", memory.rows())
                    .put("peak_bytes", memory.peakBytes())
                    .put("tenfold_peak_bytes", memory.tenfoldPeakBytes());
        }
        return list;
    }

    private static List<String> cells(Speed speed) {
        Workload workload = speed.workload();
        Double peer = speed.peer();
        return List.of(
                "`" + workload.name() + "`",
                figure(speed.ours(), workload.style()),
                peer == null ? "-" : figure(peer, workload.style()),
                times(speed.ratio()),
                figure(speed.floor(), workload.style()),
                target(speed),
                verdict(speed.met()),
                speed.peerName());
    }

    private static String target(Speed speed) {
        String ratio = times(speed.target());
        if (!Objects.equals(speed.target(), speed.workload().target())) {
            ratio += " (" + digits(100 * Speed.FLOOR_SHARE) + "% of floor)";
        }
        return switch (speed.workload().style()) {
            case BLOCKING_CALLS -> ratio + ", and at most " + times(Speed.MOST_SOCKET_TIMES) + " the floor";
            case MIXED -> "at most " + digits(1e3 * Speed.MOST_DELAY) + " ms more";
            default -> ratio;
        };
    }

    private static List<String> cells(Memory memory) {
        return List.of(
                "`" + memory.workload().name() + "`",
                digits((double) memory.rows() / 1e6) + " M",
                (memory.peakBytes() >> 20) + " MiB",
                (memory.tenfoldPeakBytes() >> 20) + " MiB",
                String.format(Locale.ROOT, "%.2f×", memory.growth()),
                "at most " + digits(Memory.MOST_GROWTH) + "×",
                verdict(memory.met()));
    }

    private static String verdict(@Nullable Boolean met) {
        return met == null ? "-" : met ? "yes" : "**no**";
    }

    private static String figure(double rate, Style style) {
        return switch (style) {
            case BLOCKING_CALLS, BUSY_CALLS -> digits(1e6 / rate) + " µs";
            case MIXED -> digits(1e3 / rate) + " ms";
            case COLD_START -> digits(1 / rate) + " s";
            case ONE_CALLER, MANY_CALLERS -> digits(rate / 1e3) + " k calls/s";
            case PURE_CALLS, IMPURE_CALLS -> digits(rate / 1e6) + " M calls/s";
            default -> digits(rate / 1e6) + " M rows/s";
        };
    }
}
