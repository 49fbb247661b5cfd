package dev.pyferry.benchmarks;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import dev.pyferry.Bulk;
import dev.pyferry.Pure;
import dev.pyferry.PythonPool;
import java.io.IOException;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a job as one bulk call of a bound interface, from Java lists to a Java list. */
final class TypedRunner implements Runner {
    public record Point(double lat, double lon) {}

    public record Address(String city, Point at) {}

    public record Buyer(String name, Address address) {}

    public record Line(String item, long count) {}

    public record Order(long id, Buyer buyer, List<Line> lines) {}

    public record Destination(String city, double lat) {}

    public record Parcel(Destination to, List<String> items) {}

    /** A method for each typed case. */
    public interface Functions {
        @Bulk("weigh")
        List<@Nullable Double> weigh(List<@Nullable Long> counts, List<@Nullable Double> weights);

        @Bulk("with_tax")
        List<BigDecimal> withTax(List<BigDecimal> prices);

        @Bulk("popular")
        List<Map<String, Long>> popular(List<Map<String, Long>> tags);

        @Bulk("parcel")
        List<Parcel> parcel(List<Order> orders);

        @Bulk("parcel_bean")
        List<Beans.Parcel> parcelBean(List<Beans.Order> orders);

        @Bulk("parcel_json")
        List<JsonNode> parcelJson(List<JsonNode> orders);

        @Bulk("checksum")
        List<Long> checksum(List<byte[]> blobs);

        @Pure
        @Bulk("trim")
        List<String> trim(List<String> texts);

        @Pure
        @Bulk("normalise")
        List<float[]> normalise(List<float[]> embeddings);
    }

    /** The same for the module {@code pydantic_functions}. */
    public interface Models {
        @Bulk("parcel")
        List<Parcel> parcel(List<Order> orders);
    }

    private final Object functions;
    private final Method method;
    private final Object[] arguments;

    TypedRunner(PythonPool pool, Request request) throws IOException {
        String[] moduleAndName = request.job().function().split(":", 2);
        Class<?> methods = request.job().packages().isEmpty() ? Functions.class : Models.class;
        functions = pool.bind(methods, moduleAndName[0]);
        method = Stream.of(methods.getMethods())
                .filter(each -> each.getAnnotation(Bulk.class).value().equals(moduleAndName[1]))
                .findFirst()
                .orElseThrow();
        arguments = new Object[method.getParameterCount()];
        for (int index = 0; index < arguments.length; index++) {
            JavaType list = Request.JSON.constructType(method.getGenericParameterTypes()[index]);
            arguments[index] = JavaValues.read(request, index, list.getContentType());
        }
    }

    @Override
    public void run() {
        results();
    }

    @Override
    public Path write(Path file) throws IOException {
        return JavaValues.write(file, results());
    }

    /** A copy, so that the reading of every result is timed. */
    private List<?> results() {
        try {
            return new ArrayList<>((List<?>) method.invoke(functions, arguments));
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException(failure);
        }
    }
}
