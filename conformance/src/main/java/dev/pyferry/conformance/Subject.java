package dev.pyferry.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pyferry.Transport;
import dev.pyferry.internal.pool.Journal;
import dev.pyferry.internal.pool.WorkDirectory;
import dev.pyferry.internal.transport.Listener;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The process under test. When its time is up it is killed and its sockets are closed, which ends any wait for it. */
final class Subject implements AutoCloseable {
    final String secret = UUID.randomUUID().toString();

    private final Path output;
    private final ServerSocketChannel server;
    private final Process process;
    private @Nullable Journal journal;
    private final List<Channel> sockets = new CopyOnWriteArrayList<>();
    private CompletableFuture<Boolean> alarm = new CompletableFuture<>();
    private volatile @Nullable Duration exceeded;

    /** @param command given the path of pyferry's own worker */
    Subject(WorkDirectory work, Function<Path, List<String>> command, boolean tcp) throws IOException {
        Path directory = work.create(WorkDirectory.WORKER);
        output = directory.resolve("output");
        server = Listener.bind(tcp ? Transport.TCP : Transport.AUTO, directory);
        sockets.add(server);
        ProcessBuilder builder = new ProcessBuilder(command.apply(directory.resolve(WorkDirectory.WORKER)))
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        builder.environment()
                .putAll(Map.of(
                        "PYFERRY_ADDRESS", Listener.address(server.getLocalAddress()),
                        "PYFERRY_SECRET", secret,
                        "PYFERRY_DIRECTORY", directory.toString()));
        try {
            process = builder.start();
        } catch (IOException e) {
            server.close();
            throw e;
        }
    }

    /** Replaces the time limit. */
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

    void relax() {
        alarm.complete(false);
    }

    Journal journal() throws IOException {
        if (journal == null) {
            journal = new Journal(output.resolveSibling("journal"));
        }
        return journal;
    }

    boolean isLate() {
        return exceeded != null;
    }

    SocketChannel accept() throws IOException {
        server.configureBlocking(false);
        while (true) {
            boolean exited = awaitExit(5);
            SocketChannel socket = server.accept();
            if (socket != null) {
                sockets.add(socket);
                return socket;
            } else if (exited) {
                throw new IOException("the worker has exited");
            }
        }
    }

    boolean awaitExit(long millis) {
        try {
            return process.waitFor(millis, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted", e);
        }
    }

    /** Why nothing more has come from it. */
    String fate() {
        Duration limit = exceeded;
        if (limit != null) {
            return "nothing within the time limit of " + limit.toSeconds() + " s";
        }
        return "the end of the connection"
                + (awaitExit(1000) ? "; the worker exited with code " + process.exitValue() : "");
    }

    List<String> output() throws IOException {
        return new String(Files.readAllBytes(output), UTF_8)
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
        process.destroyForcibly();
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
    }
}
