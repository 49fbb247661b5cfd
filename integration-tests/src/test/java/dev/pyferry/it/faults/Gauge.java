package dev.pyferry.it.faults;

import java.io.File;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Locale;
import org.apache.arrow.memory.BufferAllocator;

/**
 * One thing that the soak must keep flat.
 *
 * @param slack how far it may rise once the soak is warm: room for noise, in the same unit
 */
record Gauge(String name, double value, double slack) {
    private static final double MB = 1 << 20;

    /** For a pool at rest. A worker's figures tell something only of one that is never killed. */
    static List<Gauge> read(BufferAllocator allocator, long worker) throws IOException {
        System.gc();
        long heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
        long direct = ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .filter(pool -> pool.getName().equals("direct"))
                .mapToLong(BufferPoolMXBean::getMemoryUsed)
                .sum();
        List<String> status = Usage.proc(worker + "/status");
        List<String> shared = Usage.proc(worker + "/smaps").stream()
                .dropWhile(line -> !line.contains("memfd:pyferry"))
                .toList();
        Usage usage = Usage.now();
        return List.of(
                new Gauge("heap, MB", heap / MB, 4),
                new Gauge("direct memory, MB", direct / MB, 2),
                new Gauge("Arrow memory, bytes", (double) allocator.getAllocatedMemory(), 0),
                new Gauge("pool threads", (double) usage.threads(), 0),
                new Gauge("callback threads", (double) Usage.threads("pyferry-callback"), 16),
                new Gauge("descriptors", (double) usage.descriptors(), 0),
                new Gauge("mappings", (double) usage.mappings(), 0),
                new Gauge("processes", (double) usage.processes(), 0),
                new Gauge("worker: private RSS, MB", field(status, "RssAnon:") / 1024, 8),
                new Gauge("worker: shared RSS, MB", field(shared, "Rss:") / 1024, 2),
                new Gauge("worker: threads", field(status, "Threads:"), 2),
                new Gauge("worker: descriptors", new File("/proc/" + worker + "/fd").list().length, 2));
    }

    private static double field(List<String> lines, String name) {
        return lines.stream()
                .filter(line -> line.startsWith(name))
                .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .findFirst()
                .orElse(0);
    }

    boolean isFlatSince(Gauge warm) {
        return value <= warm.value + slack;
    }

    String beside(Gauge warm) {
        return String.format(Locale.ROOT, "%-24s %10.1f %10.1f %10.1f", name, warm.value, value, slack);
    }
}
