package dev.pyferry.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.pyferry.Mode;
import dev.pyferry.View;
import dev.pyferry.benchmarks.Workload.Peer;
import dev.pyferry.benchmarks.Workload.Style;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Reads the cases of {@code bench --wide} from wide-cases.txt, which describes its own format. */
final class WideCases {
    private WideCases() {}

    static List<Workload> read() throws IOException {
        try (InputStream text = requireNonNull(WideCases.class.getResourceAsStream("wide-cases.txt"))) {
            return new String(text.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank() && !line.startsWith("#"))
                    .map(line -> parse(List.of(line.split(" +", 9))))
                    .toList();
        }
    }

    private static Workload parse(List<String> words) {
        Style style = Style.valueOf(constant(words.get(0)));
        Job job = new Job(
                words.get(5).contains(":") ? words.get(5) : "wide_functions:" + words.get(5),
                Job.Shape.valueOf(constant(words.get(1))),
                View.valueOf(constant(words.get(2))),
                Mode.valueOf(constant(words.get(4))),
                words.get(8),
                Stream.of(words.get(7).split(",")).flatMap(WideCases::repeated).toList(),
                Integer.parseInt(words.get(6)));
        String name = String.join("-", words.subList(0, job.mode() == Mode.AUTO ? 4 : 5));
        // A warm Spark session has no counterpart of starting a process, of single calls, or of a hint that builds a
        // model.
        boolean hasPeer =
                style != Style.RUN && style != Style.CALLS && job.packages().isEmpty();
        return new Workload(name, style, job, hasPeer ? Peer.PYSPARK : Peer.NONE, Sweep.GOAL);
    }

    private static Stream<String> repeated(String column) {
        String[] kindAndCount = column.split("\\*", 2);
        int count = kindAndCount.length == 1 ? 1 : Integer.parseInt(kindAndCount[1]);
        return Collections.nCopies(count, kindAndCount[0]).stream();
    }

    private static String constant(String word) {
        return word.toUpperCase(Locale.ROOT).replace('-', '_');
    }
}
