package dev.pyferry.it;

import static dev.pyferry.it.Support.awaitFile;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.PythonPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A cancel reaches an async call once, and reaches no other call on its event loop. */
class AsyncCancelTest {
    @AutoClose
    private static final PythonPool POOL = Support.pool(1).build();

    private static final Functions PYTHON = POOL.bind(Functions.class, "cancelled");

    interface Functions {
        CompletableFuture<Long> tidy(String directory, boolean blocks);

        CompletableFuture<Long> tidy(String directory, boolean blocks, LongUnaryOperator f);

        CompletableFuture<Long> bystander(String directory, LongUnaryOperator f);

        CompletableFuture<Long> neighbour(String directory);
    }

    private static void cancelAndAwaitFinally(CompletableFuture<Long> call, Path directory) {
        awaitFile(directory + "/begun");
        assertThat(call.cancel(true)).isTrue();
        awaitFile(directory + "/tidied");
        assertThat(POOL.health().crashes()).isZero();
    }

    @Test
    void aCallThatBlockedMayAwaitInItsFinally(@TempDir Path directory) {
        cancelAndAwaitFinally(PYTHON.tidy(directory.toString(), true), directory);
    }

    @Test
    void aCallThatWasCallingBackMayAwaitInItsFinally(@TempDir Path directory) {
        cancelAndAwaitFinally(PYTHON.tidy(directory.toString(), false, x -> x), directory);
    }

    @Test
    void aNeighboursCancelDoesNotFailACallback(@TempDir Path directory) throws IOException {
        CompletableFuture<Long> bystander = PYTHON.bystander(directory.toString(), x -> x + 1);
        awaitFile(directory + "/waiting");
        CompletableFuture<Long> neighbour = PYTHON.neighbour(directory.toString());
        awaitFile(directory + "/blocking");
        neighbour.cancel(true);
        Files.createFile(directory.resolve("cancelled"));
        assertThat(bystander.join()).isEqualTo(2);
    }
}
