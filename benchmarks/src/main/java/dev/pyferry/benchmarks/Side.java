package dev.pyferry.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One side of a comparison, in a process of its own so that no side's heap or compiled code affects another.
 *
 * <p>A request is a line that holds a name, a space and one argument. An answer is a line that starts with
 * {@code "= "}; other output is ignored. A side greets when it is ready and exits when its input ends.
 *
 * <ul>
 *   <li>{@code load JSON}: prepares a {@link Request} in place of the last, and gives its own name and settings
 *   <li>{@code measure SECONDS}: works for at least one pass over the input, and gives operations per second
 *   <li>{@code write FILE}: writes its results, and gives the name of the file, whose suffix tells the format
 * </ul>
 */
public final class Side implements AutoCloseable {
    static final String ANSWER = "= ";
    private static final int REPORTED_LOG_LINES = 40;
    private static final Duration IDLE_WINDOW = Duration.ofMillis(30);
    private static final int MOST_IDLE_WINDOWS = 8;

    private final Process process;
    private final BufferedReader answers;
    private final Writer requests;
    private final Path log;
    private @Nullable String greeting;
    private boolean ended;

    /** Starts the process, and does not wait for it. */
    Side(ProcessBuilder command, Path log) throws IOException {
        this.log = log;
        process = command.redirectError(log.toFile()).start();
        answers = process.inputReader(UTF_8);
        requests = process.outputWriter(UTF_8);
    }

    /** The other end, for a side that is a JVM. */
    static void serve(String greeting, Handler handler) throws Exception {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        System.out.println(ANSWER + greeting);
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            String[] request = line.split(" ", 2);
            System.out.println(ANSWER + handler.answer(request[0], request[1]));
        }
    }

    interface Handler {
        Object answer(String request, String argument) throws Exception;
    }

    /** Waits until the side is ready. */
    public String greeting() throws IOException {
        if (greeting == null) {
            greeting = nextAnswer();
        }
        return greeting;
    }

    public double measure(double seconds) throws IOException {
        return Double.parseDouble(ask("measure", seconds));
    }

    public String ask(String request, Object argument) throws IOException {
        greeting();
        requests.write(request + " " + argument + "\n");
        requests.flush();
        return nextAnswer();
    }

    /**
     * Works for so many seconds, and then on for as long as a JVM of this side is busy compiling, up to six times as long.
     * The compiler would otherwise take a core from the side's Python, and the figure would be one of its start.
     */
    void warmUp(double seconds) throws IOException {
        long deadline = System.nanoTime() + (long) (6e9 * seconds);
        boolean isCompiling = true;
        for (double step = seconds; isCompiling && System.nanoTime() < deadline; step = seconds / 5) {
            long start = System.nanoTime();
            long before = compilerNanos();
            measure(step);
            isCompiling = compilerNanos() - before > (System.nanoTime() - start) / 10;
        }
    }

    /** Only Linux tells this of another process. Elsewhere it is 0. */
    private long compilerNanos() {
        long nanos = 0;
        for (ProcessHandle member : family()) {
            File[] threads = new File("/proc/" + member.pid() + "/task").listFiles();
            for (File thread : threads == null ? new File[0] : threads) {
                try {
                    if (Files.readString(thread.toPath().resolve("comm")).contains("Compiler")) {
                        nanos += Long.parseLong(Files.readString(thread.toPath().resolve("schedstat"))
                                .split(" ", 2)[0]);
                    }
                } catch (IOException e) {
                    // The thread has just ended.
                }
            }
        }
        return nanos;
    }

    /** Gives a JVM a moment to finish compiling and collecting, which would take a core from the next side. */
    void awaitIdle() {
        List<ProcessHandle> family = family();
        for (int window = 0; window < MOST_IDLE_WINDOWS; window++) {
            long before = cpuNanos(family);
            LockSupport.parkNanos(IDLE_WINDOW.toNanos());
            if (cpuNanos(family) - before < IDLE_WINDOW.toNanos() / 2) {
                return;
            }
        }
    }

    private static long cpuNanos(List<ProcessHandle> processes) {
        return processes.stream()
                .flatMap(process -> process.info().totalCpuDuration().stream())
                .mapToLong(Duration::toNanos)
                .sum();
    }

    boolean hasEnded() {
        return ended;
    }

    private String nextAnswer() throws IOException {
        for (String line = answers.readLine(); line != null; line = answers.readLine()) {
            if (line.startsWith(ANSWER)) {
                return line.substring(ANSWER.length());
            }
        }
        ended = true;
        List<String> lines = new String(Files.readAllBytes(log), UTF_8)
                .lines()
                .filter(line -> !line.startsWith("\tat "))
                .toList();
        throw new BenchException("a side ended without an answer. Its last output:\n"
                + String.join("\n", lines.subList(Math.max(0, lines.size() - REPORTED_LOG_LINES), lines.size())));
    }

    /** Waits for the side's own children too, so that they take no time from the next measurement. */
    @Override
    public void close() throws IOException {
        List<ProcessHandle> family = family();
        try (answers) {
            requests.close();
            CompletableFuture.allOf(family.stream().map(ProcessHandle::onExit).toArray(CompletableFuture[]::new))
                    .completeOnTimeout(null, 5, TimeUnit.SECONDS)
                    .join();
        } finally {
            family.forEach(ProcessHandle::destroyForcibly);
        }
    }

    /** The process and all that it has started. */
    List<ProcessHandle> family() {
        return Stream.concat(Stream.of(process.toHandle()), process.descendants())
                .toList();
    }
}
