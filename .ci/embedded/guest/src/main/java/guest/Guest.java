package guest;

import dev.pyferry.PoolBuilder;
import dev.pyferry.PythonPool;
import dev.pyferry.Records;
import dev.pyferry.Source;
import dev.pyferry.Transport;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongUnaryOperator;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

/** Its arguments are a Python that has pyarrow, a transport, and the names of the things to try. */
public final class Guest {
    /** So many numbers are far more than the least that goes through shared memory. */
    private static final int ROWS = 200_000;

    record Point(long x, String label) {}

    interface Typed {
        String shout(String text);

        CompletableFuture<Point> move(Point point);

        long applyTwice(LongUnaryOperator step, long x);

        default String shoutMany(String word) {
            return shout(word.repeat(ROWS));
        }
    }

    private static final Source CODE = Source.text("""
            import pyarrow as pa
            import pyarrow.compute as pc

            def shout(text: str) -> str:
                return text.upper()

            def move(point):
                return {"x": point.x + 1, "label": point.label}

            def apply_twice(step, x):
                return step(step(x))

            def twice(x: pa.Array) -> pa.Array:
                return pc.multiply(x, 2)

            def is_shared(x: pa.Array) -> pa.Array:
                address = x.buffers()[1].address
                with open("/proc/self/maps") as maps:
                    spans = [span.split("-") for span, rights, *_ in map(str.split, maps) if "s" in rights]
                return pa.repeat(any(int(start, 16) <= address < int(end, 16) for start, end in spans), len(x))
            """);

    public static void main(String[] arguments) {
        check(ClassLoader.getSystemResource("io/micrometer/core") == null, "Micrometer is absent");
        PoolBuilder builder = PythonPool.builder().python(Path.of(arguments[0])).workers(1);
        try (PythonPool pool =
                builder.transport(Transport.valueOf(arguments[1])).build()) {
            for (String name : List.of(arguments).subList(2, arguments.length)) {
                switch (name) {
                    case "typed" -> callTyped(pool.bind(Typed.class, CODE));
                    case "arrow" -> callWithArrow(pool);
                    case "allocate" -> allocate();
                    default -> throw new IllegalArgumentException(name);
                }
            }
        }
    }

    private static void callTyped(Typed typed) {
        check(typed.shoutMany("ahoy").equals("AHOY".repeat(ROWS)), "a large argument and result arrive");
        check(typed.move(new Point(1, "a")).join().equals(new Point(2, "a")), "a record comes back");
        check(typed.applyTwice(x -> 3 * x, 1) == 9, "Python calls back");
    }

    private static void callWithArrow(PythonPool pool) {
        check(apply(pool, "twice", Long.class).equals(Collections.nCopies(ROWS, 42L)), "each row is doubled");
        if (System.getProperty("os.name").equals("Linux")) {
            check(apply(pool, "is_shared", Boolean.class).contains(true), "a batch lies in shared memory");
        }
    }

    private static <T> List<T> apply(PythonPool pool, String function, Class<T> result) {
        var input = Records.of(Long.class, Collections.nCopies(ROWS, 21L));
        return Records.list(result, pool.udf(CODE, function).returns(result).apply(input, "value"));
    }

    /** Takes 256 MiB as the application's own code would. */
    private static void allocate() {
        try (BufferAllocator allocator = new RootAllocator()) {
            allocator.buffer(256 << 20).close();
        }
    }

    private static void check(boolean holds, String claim) {
        if (!holds) {
            throw new AssertionError("It is not so that " + claim);
        }
    }
}
