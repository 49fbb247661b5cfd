package dev.pyferry.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pyferry.PyFerryException;
import dev.pyferry.Transport;
import dev.pyferry.internal.pool.Fork;
import dev.pyferry.internal.pool.Journal;
import dev.pyferry.internal.pool.WorkDirectory;
import dev.pyferry.internal.pool.WorkerFiles;
import dev.pyferry.internal.protocol.Json;
import dev.pyferry.internal.transport.Listener;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The process under test. When its time is up it is killed and its sockets are closed, which ends any wait for it. */
final class Subject implements AutoCloseable {
    private interface Starter {
        Process start(Path directory, Map<String, String> environment) throws IOException;
    }

    private static final String OUTPUT = "output";

    final String secret = UUID.randomUUID().toString();
    final Path directory;
    final WorkerFiles files;

    private final ServerSocketChannel server;
    private final Process process;
    private final CountDownLatch exited = new CountDownLatch(1);
    private final List<Channel> sockets = new CopyOnWriteArrayList<>();
    private @Nullable Journal journal;
    private CompletableFuture<Boolean> alarm = new CompletableFuture<>();

    /** The time limit for which the worker was killed, if it was. */
    private volatile @Nullable Duration exceeded;

    /**
     * Starts a process, as a template or over TCP if the case asks for that.
     *
     * @param command makes the command line, given the path of pyferry's own worker
     */
    static Subject start(WorkDirectory work, Function<Path, List<String>> command, Case test) throws IOException {
        return new Subject(work, test, (directory, environment) -> {
            ProcessBuilder builder = new ProcessBuilder(command.apply(directory.resolve(WorkDirectory.WORKER)))
                    .redirectErrorStream(true)
                    .redirectOutput(directory.resolve(OUTPUT).toFile());
            builder.environment().putAll(environment);
            if (test.needsTemplate()) {
                builder.environment().put("PYFERRY_TEMPLATE", "1");
            }
            return builder.start();
        });
    }

    /** Starts the fork that a template has offered through these pipes. */
    static Subject fork(WorkDirectory work, Json pipes, Case test, Duration limit) throws IOException {
        return new Subject(work, test, (directory, environment) -> {
            Path output = Files.createFile(directory.resolve(OUTPUT));
            Process fork;
            try {
                fork = Fork.start(pipes, environment, limit);
            } catch (PyFerryException e) {
                throw new Mismatch("a fork that starts", e.problem());
            }
            for (InputStream stream : List.of(fork.getInputStream(), fork.getErrorStream())) {
                OutputStream copy = Files.newOutputStream(output, StandardOpenOption.APPEND);
                inBackground(() -> {
                    try (stream;
                            copy) {
                        return stream.transferTo(copy);
                    }
                });
            }
            return fork;
        });
    }

    private Subject(WorkDirectory work, Case test, Starter starter) throws IOException {
        directory = work.create(WorkDirectory.WORKER);
        server = Listener.bind(test.fields().flag("tcp") ? Transport.TCP : Transport.AUTO, directory);
        sockets.add(server);
        try {
            process = starter.start(
                    directory,
                    Map.of(
                            "PYFERRY_ADDRESS", Listener.address(server.getLocalAddress()),
                            "PYFERRY_SECRET", secret,
                            "PYFERRY_DIRECTORY", directory.toString()));
        } catch (IOException | RuntimeException e) {
            server.close();
            throw e;
        }
        files = new WorkerFiles(work, directory, process.getOutputStream());
        // A fork's exit can be awaited only without a time limit, so a thread does that for every kind of process.
        inBackground(() -> {
            try {
                return process.waitFor();
            } finally {
                exited.countDown();
            }
        });
    }

    private static void inBackground(Callable<?> task) {
        Thread thread = new Thread(new FutureTask<>(task), "pyferry-conform");
        thread.setDaemon(true);
        thread.start();
    }

    /** Gives the worker this long from now, in place of any earlier limit. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void allow(Duration limit) {
        relax();
        alarm = new CompletableFuture<Boolean>().completeOnTimeout(true, limit.toMillis(), TimeUnit.MILLISECONDS);
        alarm.thenAccept(late -> {
            if (late) {
                exceeded = limit;
                kill();
            }
        });
    }

    /** Lifts the time limit. */
    void relax() {
        alarm.complete(false);
    }

    Journal journal() throws IOException {
        if (journal == null) {
            journal = new Journal(directory.resolve("journal"));
        }
        return journal;
    }

    boolean isLate() {
        return exceeded != null;
    }

    SocketChannel accept() throws IOException {
        server.configureBlocking(false);
        while (true) {
            boolean gone = awaitExit(5);
            SocketChannel socket = server.accept();
            if (socket != null) {
                sockets.add(socket);
                return socket;
            } else if (gone) {
                throw new IOException("the worker has exited");
            }
        }
    }

    boolean awaitExit(long millis) {
        try {
            return exited.await(millis, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted", e);
        }
    }

    /** Explains why nothing more has come from the worker. */
    String fate() {
        Duration limit = exceeded;
        if (limit != null) {
            return "nothing within the time limit of " + limit.toSeconds() + " s";
        }
        return "the end of the connection"
                + (awaitExit(1000) ? "; the worker exited with code " + process.exitValue() : "");
    }

    /** Returns the lines that the worker has written to stdout and stderr, with its secret hidden. */
    List<String> output() throws IOException {
        return new String(Files.readAllBytes(directory.resolve(OUTPUT)), UTF_8)
                .replace(secret, "(hidden)")
                .lines()
                .toList();
    }

    void hangUp() {
        for (Channel socket : sockets) {
            try {
                socket.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private void kill() {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.toHandle().destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        hangUp();
    }

    @Override
    public void close() {
        try (Journal unused = journal) {
            journal = null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        relax();
        kill();
        awaitExit(Long.MAX_VALUE);
        files.delete();
    }
}
