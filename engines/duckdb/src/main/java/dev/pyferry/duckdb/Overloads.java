package dev.pyferry.duckdb;

import static org.apache.arrow.vector.types.TimeUnit.MICROSECOND;
import static org.apache.arrow.vector.types.TimeUnit.NANOSECOND;

import dev.pyferry.BindingException;
import dev.pyferry.FunctionSignature;
import dev.pyferry.Remedy;
import dev.pyferry.Shape;
import dev.pyferry.Types;
import dev.pyferry.Udf;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Works out the SQL signatures of a Python function.
 *
 * <p>DuckDB casts each argument to its parameter's type, and the driver has no type "any". So one signature is not
 * enough: it would cut nanoseconds off, and have no place for a zoned timestamp or for the HUGEINT of {@code sum}. A
 * function gets an overload for each type that a parameter should take as it is.
 */
final class Overloads {
    /** Enough for two parameters without a type, or four timestamps. */
    private static final int MOST_COMBINATIONS = 100;

    private static final List<ArrowType> TIMESTAMPS = List.of(
            new ArrowType.Timestamp(MICROSECOND, null),
            new ArrowType.Timestamp(NANOSECOND, null),
            new ArrowType.Timestamp(MICROSECOND, "UTC"));

    private static final List<ArrowType> ANY = Stream.concat(
                    Stream.of(
                            MinorType.BIGINT.getType(),
                            MinorType.FLOAT8.getType(),
                            new ArrowType.Decimal(38, 18, 128),
                            MinorType.BIT.getType(),
                            MinorType.VARCHAR.getType(),
                            MinorType.DATEDAY.getType()),
                    TIMESTAMPS.stream())
            .toList();

    /** The type of a parameter that has none. */
    private static final ArrowType UNKNOWN = ArrowType.Null.INSTANCE;

    private final Udf udf;
    private final FunctionSignature signature;

    Overloads(Udf udf) {
        this.udf = udf;
        signature = udf.signature();
        if (signature.shape() != Shape.SCALAR) {
            throw new BindingException(
                    udf + " has the shape "
                            + signature.shape().name().toLowerCase(Locale.ROOT).replace('_', ' ')
                            + ", and SQL can call only scalar functions.",
                    switch (signature.shape()) {
                        case ITERATOR, MAP -> Remedy.CALL_ON_STREAM;
                        case TABLE -> Remedy.CALL_AS_TABLE;
                        default -> Remedy.CALL_ON_GROUPS;
                    },
                    null);
        }
    }

    /** One set for the required parameters, and one more for each optional one whose hint SQL can serve. */
    List<Overload> hinted() {
        if (signature.takesTable()) {
            throw new BindingException(udf + " takes a table, so its signature must name the columns, as in"
                    + " (price double, quantity long).");
        }
        List<Field> parameters = new ArrayList<>();
        for (String name : signature.required()) {
            parameters.add(Field.nullable(name, hint(parameters.size()).orElse(UNKNOWN)));
        }
        List<Overload> overloads = new ArrayList<>(of(parameters));
        while (true) {
            Optional<ArrowType> optional =
                    hint(parameters.size()).filter(type -> ScalarType.of(type).isPresent());
            optional.ifPresent(type -> parameters.add(Field.nullable(position(parameters.size()), type)));
            if (optional.isEmpty() || combinations(parameters) > MOST_COMBINATIONS) {
                return overloads;
            }
            overloads.addAll(of(parameters));
        }
    }

    private Optional<ArrowType> hint(int index) {
        return signature.type(index).map(Field::getType);
    }

    /** The types are in DDL. */
    List<Overload> declared(List<String> types) {
        boolean named = signature.takesTable();
        List<String> fields = IntStream.range(0, types.size())
                .mapToObj(index -> named ? types.get(index) : "`" + position(index) + "` " + types.get(index))
                .toList();
        List<Field> parameters = Types.parse(String.join(", ", fields)).getChildren();
        if (parameters.size() != types.size()) {
            throw new BindingException("Give " + udf + " one type for each parameter, not " + types + ".");
        }
        return of(parameters);
    }

    private static String position(int index) {
        return "argument " + (index + 1);
    }

    private List<Overload> of(List<Field> parameters) {
        if (combinations(parameters) > MOST_COMBINATIONS) {
            throw new BindingException(udf + " needs a signature, because too many of its parameters have no type."
                    + " A function can leave two open, or take four timestamps.");
        }
        List<List<ScalarType>> lists = List.of(List.of());
        for (Field parameter : parameters) {
            List<ScalarType> choices = choices(parameter).stream()
                    .map(type -> supported(type, "takes \"" + parameter.getName() + "\" as"))
                    .toList();
            lists = lists.stream()
                    .flatMap(start -> choices.stream()
                            .map(last -> Stream.concat(start.stream(), Stream.of(last))
                                    .toList()))
                    .toList();
        }
        List<String> names = parameters.stream().map(Field::getName).toList();
        return lists.stream()
                .flatMap(types ->
                        Stream.of(types, types.stream().map(ScalarType::widened).toList()))
                .distinct()
                .map(types -> overload(names, types))
                .toList();
    }

    private static double combinations(List<Field> parameters) {
        return parameters.stream().mapToDouble(each -> choices(each).size()).reduce(1, (a, b) -> a * b);
    }

    private static List<ArrowType> choices(Field parameter) {
        ArrowType type = parameter.getType();
        return type.equals(UNKNOWN) ? ANY : type instanceof ArrowType.Timestamp ? TIMESTAMPS : List.of(type);
    }

    /** The result's type can depend on the arguments: a datetime has a zone if they have. */
    private Overload overload(List<String> names, List<ScalarType> types) {
        List<Field> arguments = IntStream.range(0, names.size())
                .mapToObj(index ->
                        Field.nullable(names.get(index), types.get(index).arrow()))
                .toList();
        Field result = udf.resultType(arguments.toArray(Field[]::new));
        return new Overload(udf, arguments, types, supported(result.getType(), "returns"));
    }

    private ScalarType supported(ArrowType type, String role) {
        return ScalarType.of(type)
                .orElseThrow(() -> new BindingException(
                        udf + " " + role + " " + type + ", which DuckDB cannot pass to or"
                                + " from a scalar function in Java. It can pass booleans, numbers, text, dates and timestamps.",
                        Remedy.CALL_ON_STREAM,
                        null));
    }
}
