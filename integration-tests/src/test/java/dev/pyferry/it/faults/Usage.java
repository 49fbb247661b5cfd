package dev.pyferry.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.it.Support;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * What pools hold of the system, as Linux tells it.
 *
 * @param threads without callback threads, which come and go with the load
 * @param descriptors without those of plain files, which the JVM opens as it loads classes
 */
record Usage(long processes, long threads, long descriptors, long mappings) {
    static Usage now() {
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            return new Usage(
                    ProcessHandle.current().children().count(),
                    threads("pyferry-") - threads("pyferry-callback"),
                    descriptors.filter(Usage::isSpecial).count(),
                    proc("self/maps").stream()
                            .filter(line -> line.contains("memfd:pyferry") || line.contains("/shared-memory"))
                            .count());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static long threads(String prefix) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith(prefix))
                .count();
    }

    static List<String> proc(String file) throws IOException {
        return Files.readAllLines(Path.of("/proc", file));
    }

    private static boolean isSpecial(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString().matches("(socket|pipe|anon_inode|/memfd):.*");
        } catch (IOException closedSince) {
            return false;
        }
    }

    /** Waits until no more is held than when this was taken. */
    void awaitReturn() {
        try {
            Support.eventually("nothing is leaked", () -> covers(now()));
        } catch (AssertionError e) {
            assertThat(now()).as(e.getMessage()).isEqualTo(this);
        }
    }

    private boolean covers(Usage later) {
        return later.processes <= processes
                && later.threads <= threads
                && later.descriptors <= descriptors
                && later.mappings <= mappings;
    }
}
