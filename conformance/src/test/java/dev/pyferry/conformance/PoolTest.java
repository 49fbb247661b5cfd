package dev.pyferry.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.BindingException;
import dev.pyferry.Expression;
import dev.pyferry.PythonException;
import dev.pyferry.PythonPool;
import dev.pyferry.Records;
import dev.pyferry.Source;
import dev.pyferry.Udf;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** The real pool: on the other two workers, and traced. */
class PoolTest {
    private static final String CODE =
            "def f(x: str, tail: str = '') -> str:\n    return x + tail if x else int('private')";

    private final List<String> lines = new CopyOnWriteArrayList<>();

    record Row(long n) {}

    interface Sums {
        long add(long a, long b);

        long checked(long x);
    }

    private static void sums(String... command) {
        try (PythonPool pool = Workers.pool().workers(2).workerCommand(command).build()) {
            Sums sums = pool.bind(Sums.class, "conformance");
            assertThat(sums.add(40, 2)).isEqualTo(42);
            assertThatThrownBy(() -> sums.checked(-1))
                    .isInstanceOf(PythonException.class)
                    .hasMessageContaining("negative");
            assertThat(sums.checked(7)).isEqualTo(7);
            assertThat(pool.health().crashes()).isZero();
        }
    }

    @Test
    void runsOnTheTeachingWorker() {
        sums(Workers.python(Workers.TEACHING));
    }

    @Test
    void runsOnTheJavaWorker() {
        sums(Workers.java());
    }

    @Test
    void theTeachingWorkerRefusesWhatItCannotDo() {
        try (PythonPool pool =
                Workers.pool().workerCommand(Workers.python(Workers.TEACHING)).build()) {
            assertThat(pool.udf(Source.text(CODE), "f").call("a")).isEqualTo("a");
            assertThatThrownBy(() ->
                            pool.udf(Source.text(CODE), "f").with("tail", "b").call("a"))
                    .isInstanceOf(BindingException.class)
                    .hasMessageContaining("one plain function");
            List<Object> mixed = List.of(1, "a");
            assertThatThrownBy(() -> pool.udf(Source.text(CODE), "f").call(mixed))
                    .hasMessageContaining("needs json");
            assertThatThrownBy(() -> pool.broadcast(mixed)).hasMessageContaining("needs json");
        }
    }

    @Test
    void aWorkerWithoutAnalyzeIsSentNoTableArgument() {
        try (PythonPool pool =
                Workers.pool().workerCommand(Workers.python(Workers.TEACHING)).build()) {
            Udf udf = pool.udf(Source.text(CODE), "f").returns("n long");
            assertThatThrownBy(() -> udf.flatMap(Records.of(Row.class, List.of(new Row(1))), Expression.table("n")))
                    .isInstanceOf(BindingException.class)
                    .hasMessageContaining("needs analyze");
        }
    }

    @Test
    void aTraceHoldsNoValuesAndNoSecret() {
        try (PythonPool pool = Workers.pool().trace(lines::add).build()) {
            pool.udf(Source.text(CODE), "f").with("tail", "private").call("private");
            assertThatThrownBy(() -> pool.udf(Source.text(CODE), "f").call("")).hasMessageContaining("private");
        }
        assertThat(String.join("\n", lines))
                .containsSubsequence(
                        "<- HELLO",
                        "secret: (hidden)",
                        "-> WELCOME",
                        "pickle: (hidden)",
                        "-> OPEN",
                        "-> DATA",
                        "LAST 1 row in",
                        "<- RESULT",
                        "<- FAILURE",
                        "ValueError")
                .doesNotContain("private")
                .doesNotContainPattern("[0-9a-f]{64}");
    }

    @Test
    void valuesAreShownOnRequestWhereverTheyLie() {
        try (PythonPool pool = Workers.pool().traceValues(lines::add).build()) {
            pool.udf(Source.text(CODE), "f").call("a\nb");
            pool.udf(Source.text(CODE), "f").call("z".repeat(100_000));
        }
        assertThat(lines).filteredOn(line -> line.contains("[\"a\\u000ab\"]")).hasSize(2);
        assertThat(lines).filteredOn(line -> line.contains("[\"zzz")).hasSize(2);
        assertThat(lines.get(0)).contains("secret: (hidden)");
    }

    @Test
    void aConsumerThatThrowsBreaksNothing() {
        try (PythonPool pool = Workers.pool()
                .trace(line -> {
                    throw new IllegalStateException();
                })
                .build()) {
            assertThat(pool.udf(Source.text(CODE), "f").call("a")).isEqualTo("a");
        }
    }
}
