package dev.pyferry.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * The peak memory of a JVM and its workers over a stream, and over one ten times as long.
 *
 * @param rate rows per second over the long stream
 */
record Memory(Workload workload, long rows, long peakBytes, long tenfoldPeakBytes, double rate) {
    static final String NAME = "memory";
    static final double MOST_GROWTH = 1.1;
    static final List<Workload> WORKLOADS =
            List.of(Workload.named("row-string"), Workload.named("pickle-string"), Workload.named("pandas-numeric"));

    /** The input is small and repeated, so that it does not hide the memory that the library takes. */
    private static final int INPUT_ROWS = 1 << 18;

    /** A heap that may grow fills with garbage first, which says nothing about what is kept. */
    private static final String[] FIXED_HEAP = {"-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch"};

    static Memory measure(Lab lab, Workload workload) throws IOException {
        if (!Files.exists(Path.of("/proc/self/status"))) {
            throw new BenchException("peak memory is read from /proc, which this system does not have");
        }
        Path input = lab.writeInput(INPUT_ROWS, workload.job().columns());
        int rows = Math.max(1, workload.job().rows() / INPUT_ROWS) * INPUT_ROWS;
        ProcessBuilder command = new Commands(lab, Commands.SparkCache.USUAL).ours(workload, FIXED_HEAP);
        long peakBytes;
        try (Side side = lab.start(command)) {
            stream(side, workload.job().withRows(rows), input);
            peakBytes = peakBytes(side);
        }
        try (Side side = lab.start(command)) {
            double rate = stream(side, workload.job().withRows(10 * rows), input);
            return new Memory(workload, rows, peakBytes, peakBytes(side), rate);
        }
    }

    private static double stream(Side side, Job job, Path input) throws IOException {
        new Request(Workload.Style.ARROW, job, input.toString(), List.of(), false, false).loadInto(side);
        return side.measure(0);
    }

    double growth() {
        return (double) tenfoldPeakBytes / peakBytes;
    }

    boolean met() {
        return growth() <= MOST_GROWTH;
    }

    private static long peakBytes(Side side) throws IOException {
        long kibibytes = 0;
        for (ProcessHandle process : side.family()) {
            for (String line : Files.readAllLines(Path.of("/proc/" + process.pid() + "/status"))) {
                if (line.startsWith("VmHWM:")) {
                    kibibytes += Long.parseLong(line.replaceAll("\\D", ""));
                }
            }
        }
        return kibibytes * 1024;
    }
}
