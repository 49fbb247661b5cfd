package dev.pyferry.it.spark;

import static dev.pyferry.Expression.column;
import static dev.pyferry.Expression.constant;
import static dev.pyferry.Expression.table;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.pyferry.Expression;
import dev.pyferry.Groups;
import dev.pyferry.Order;
import dev.pyferry.PyFerryException;
import dev.pyferry.PythonPool;
import dev.pyferry.Udf;
import dev.pyferry.View;
import dev.pyferry.Window;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * Gives the same modules to real PySpark and to pyferry, and compares their answers. The resource {@code
 * spark/suite.py} lists the cases. pyferry's workers run in Spark's own environment, so the real package is installed there.
 */
@EnabledIfSystemProperty(named = "spark.python", matches = ".+", disabledReason = "needs the profile -Pspark")
class DifferentialTest {
    private static final Path MODULES = Path.of("src/test/resources/spark").toAbsolutePath();

    record Case(
            String name,
            String call,
            String function,
            List<byte[]> inputs,
            List<Argument> arguments,
            List<String> keys,
            List<String> order,
            List<Long> ends,
            String returns,
            View view) {}

    record Argument(String kind, String name, Object value, String keyword, List<Argument> parts) {}

    interface Judge {
        List<Case> cases();

        String difference(String sparksAnswers, String name, byte[] stream, String error);
    }

    private final String python = System.getProperty("spark.python");

    @AutoClose
    private final PythonPool pool = PythonPool.builder()
            .python(Path.of(python))
            .path(MODULES)
            .zone(ZoneId.of("America/New_York"))
            .workers(2)
            .build();

    @TestFactory
    @Timeout(900)
    Stream<DynamicTest> pyferryAnswersAsSparkDoes(@TempDir Path directory) throws Exception {
        String answers = askSpark(directory);
        Judge judge = pool.bind(Judge.class, "judge");
        return judge.cases().stream()
                .map(each -> dynamicTest(each.name, () -> {
                    byte[] stream = null;
                    String error = null;
                    try {
                        stream = answer(each);
                    } catch (PyFerryException e) {
                        error = e.toString();
                    }
                    assertThat(judge.difference(answers, each.name, stream, error))
                            .as(each.name)
                            .isNull();
                }));
    }

    private String askSpark(Path directory) throws Exception {
        String answers = directory.resolve("answers").toString();
        Path log = directory.resolve("log");
        Process spark = new ProcessBuilder(
                        python, "-B", MODULES.resolve("spark_side.py").toString(), answers)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertThat(spark.waitFor()).as(Files.readString(log)).isZero();
        } finally {
            spark.destroyForcibly();
        }
        return answers;
    }

    private byte[] answer(Case each) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (BufferAllocator allocator = new RootAllocator();
                ArrowReader first = reader(each.inputs.get(0), allocator);
                ArrowReader last = reader(each.inputs.get(each.inputs.size() - 1), allocator);
                ArrowReader out = call(each, first, last);
                ArrowStreamWriter writer = new ArrowStreamWriter(out.getVectorSchemaRoot(), out, bytes)) {
            while (out.loadNextBatch()) {
                writer.writeBatch();
            }
        }
        return bytes.toByteArray();
    }

    private static ArrowReader reader(byte[] stream, BufferAllocator allocator) {
        return new ArrowStreamReader(new ByteArrayInputStream(stream), allocator);
    }

    private ArrowReader call(Case each, ArrowReader in, ArrowReader right) {
        List<Expression> arguments =
                each.arguments.stream().map(this::expression).toList();
        if (each.function.isEmpty()) {
            return columns(
                    each,
                    in,
                    IntStream.range(0, arguments.size())
                            .mapToObj(i -> arguments.get(i).as("result" + i))
                            .toList());
        }
        Udf f = udf(each.function);
        f = each.returns == null ? f : f.returns(each.returns);
        f = each.view == null ? f : f.view(each.view);
        Groups groups = groups(each);
        return switch (each.call) {
            case "map" -> f.map(in);
            case "mapGroups" -> f.mapGroups(in, groups);
            case "cogroup" -> f.cogroup(in, right, groups);
            case "lateral" -> arguments.isEmpty() ? f.lateral(in) : f.lateral(in, arguments.get(0), rest(arguments));
            case "flatMap" -> arguments.isEmpty() ? f.flatMap(in) : f.flatMap(in, arguments.get(0), rest(arguments));
            case "partitions" -> f.flatMap(in, groups, arguments.get(0), rest(arguments));
            default -> columns(each, in, List.of(call(f, arguments).as("result")));
        };
    }

    private ArrowReader columns(Case each, ArrowReader in, List<Expression> calls) {
        return switch (each.call) {
            case "apply" -> pool.select(in, calls.get(0), rest(calls));
            case "aggregate" -> pool.aggregate(in, groups(each), calls.get(0), rest(calls));
            default -> pool.window(in, window(each), calls.get(0), rest(calls));
        };
    }

    private static Window window(Case each) {
        Window whole = Window.over(groups(each));
        if (each.call.equals("window")) {
            return whole;
        }
        long from = requireNonNullElse(each.ends.get(0), Window.FIRST);
        long to = requireNonNullElse(each.ends.get(1), Window.LAST);
        return switch (each.call) {
            case "sliding" -> whole.rows(from, to);
            case "range" -> whole.range(from, to);
            case "interval" -> whole.range(seconds(each.ends.get(0)), seconds(each.ends.get(1)));
            default -> throw new IllegalArgumentException(each.call);
        };
    }

    private Udf udf(String function) {
        return pool.udf(function.contains(":") ? function : "udfs:" + function);
    }

    private static Duration seconds(Long end) {
        return end == null ? null : Duration.ofSeconds(end);
    }

    private static Groups groups(Case each) {
        Groups groups = Groups.by(each.keys.toArray(String[]::new));
        List<Order> order = each.order.stream()
                .map(name -> name.startsWith("-") ? Order.descending(name.substring(1)) : Order.ascending(name))
                .toList();
        return order.isEmpty()
                ? groups
                : groups.orderBy(order.get(0), order.stream().skip(1).toArray(Order[]::new));
    }

    private Expression expression(Argument argument) {
        Expression value = switch (argument.kind) {
            case "column" -> column(argument.name);
            // Spark's literals are ints.
            case "constant" ->
                constant(
                        argument.value instanceof Number number && !(number instanceof Double)
                                ? (Object) number.intValue()
                                : argument.value);
            case "table" -> table();
            default ->
                call(
                        udf(argument.name),
                        argument.parts.stream().map(this::expression).toList());
        };
        return value.keyword(argument.keyword);
    }

    private static Expression call(Udf function, List<Expression> arguments) {
        return arguments.isEmpty() ? function.of() : function.of(arguments.get(0), rest(arguments));
    }

    private static Expression[] rest(List<Expression> arguments) {
        return arguments.stream().skip(1).toArray(Expression[]::new);
    }
}
