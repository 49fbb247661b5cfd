package dev.pyferry.it.limits;

import static dev.pyferry.it.Support.pool;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.BindingException;
import dev.pyferry.ConversionException;
import dev.pyferry.Mode;
import dev.pyferry.PoolOverloadedException;
import dev.pyferry.PythonPool;
import dev.pyferry.Udf;
import dev.pyferry.WorkerCrashedException;
import dev.pyferry.it.Support;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Input past each limit, in a JVM whose heap is far smaller than what that input asks for. */
class RefusalTest {
    interface Waiter {
        CompletableFuture<Long> waitFor(String path);
    }

    @Test
    void eachLimitHoldsInASmallHeap(@TempDir Path scratch) throws Exception {
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx64m",
                        "-XX:+ExitOnOutOfMemoryError",
                        "--add-opens=java.base/java.nio=ALL-UNNAMED",
                        "-Dtest.python=" + Support.PYTHON,
                        "-cp",
                        System.getProperty("java.class.path"),
                        RefusalTest.class.getName(),
                        scratch.resolve("go").toString())
                .redirectErrorStream(true)
                .start();
        String output = new String(jvm.getInputStream().readAllBytes(), UTF_8);
        assertThat(jvm.waitFor()).as(output).isZero();
    }

    public static void main(String[] arguments) throws IOException {
        try (PythonPool pool = pool(1).build()) {
            nesting(pool);
            frames(pool);
            queue(pool, Path.of(arguments[0]));
            rows(pool);
        }
    }

    private static void assertRefused(PythonPool pool, ThrowingCallable call, Class<?> type, String words) {
        assertThatThrownBy(call).isInstanceOf(type).hasMessageContaining(words);
        assertThat(pool.udf("limits:length").call("abc")).isEqualTo(3L);
    }

    private static void nesting(PythonPool pool) {
        Udf identity = pool.udf("limits:identity");
        for (int depth : new int[] {60, 2_000_000}) {
            String type = "array<".repeat(depth) + "int" + ">".repeat(depth);
            assertRefused(pool, () -> identity.returns(type), BindingException.class, "nested more than 60 deep");
        }
        String huge = "array<array<double, 1000000>, 1000000>";
        assertRefused(pool, () -> identity.returns(huge), BindingException.class, "16777216");
        List<Object> itself = new ArrayList<>();
        itself.add(itself);
        assertRefused(pool, () -> identity.call(itself), BindingException.class, "nested more than 60 deep");
        assertRefused(pool, () -> pool.udf("limits:endless").call(), ConversionException.class, "contains itself");
    }

    private static void frames(PythonPool pool) {
        Udf send = pool.udf("limits:send");
        byte[] deep = ("{\"a\":" + "[".repeat(1_000_000)).getBytes(UTF_8);
        Class<?> crash = WorkerCrashedException.class;
        assertRefused(pool, () -> send.call(counts((1 << 30) + 1, new byte[0])), crash, "over the limit");
        assertRefused(pool, () -> send.call(counts(deep.length, deep)), crash, "nesting depth");
    }

    private static byte[] counts(int length, byte[] payload) {
        ByteBuffer frame = ByteBuffer.allocate(16 + payload.length).order(ByteOrder.LITTLE_ENDIAN);
        return frame.putInt(length).putInt(17).putLong(0).put(payload).array();
    }

    private static void queue(PythonPool pool, Path go) throws IOException {
        Waiter waiter = pool.bind(Waiter.class, "limits");
        List<CompletableFuture<Long>> taken = new ArrayList<>();
        CompletableFuture<Long> call = waiter.waitFor(go.toString());
        for (; !call.isDone(); call = waiter.waitFor(go.toString())) {
            taken.add(call);
        }
        assertThat(taken.size()).isBetween(100_000, 100_002);
        assertThatThrownBy(call::join).hasCauseInstanceOf(PoolOverloadedException.class);
        Files.createFile(go);
        assertThat(taken.stream().mapToLong(CompletableFuture::join).sum()).isEqualTo(taken.size());
    }

    /** The value is native memory that nothing touches, so it takes none. */
    private static void rows(PythonPool pool) {
        int size = (1 << 30) + 1;
        try (BufferAllocator allocator = new RootAllocator();
                VarBinaryVector vector = new VarBinaryVector("x", allocator)) {
            vector.allocateNew(size, 1);
            vector.setValueLengthSafe(0, size);
            vector.setIndexDefined(0);
            vector.setValueCount(1);
            for (Mode mode : Mode.values()) {
                Udf length = pool.udf("limits:identity").returns("binary").mode(mode);
                assertRefused(
                        pool, () -> length.apply(VectorSchemaRoot.of(vector), "x"), ConversionException.class, "1 GiB");
            }
        }
    }
}
