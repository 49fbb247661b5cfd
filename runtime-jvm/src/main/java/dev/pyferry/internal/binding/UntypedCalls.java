package dev.pyferry.internal.binding;

import dev.pyferry.PyFerryException;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.plan.Library;
import dev.pyferry.internal.plan.Plan;
import dev.pyferry.internal.plan.PlanRequest;
import dev.pyferry.internal.plan.UdfSpec;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Single calls without an interface: the arguments' types come from their values, and the result's from Python. */
public final class UntypedCalls {
    private final Library library;
    private final UdfSpec spec;
    private final Map<List<JavaType>, SingleCalls> byTypes = new ConcurrentHashMap<>();

    public UntypedCalls(Library library, UdfSpec spec) {
        this.library = library;
        this.spec = spec;
    }

    public @Nullable Object call(@Nullable Object[] arguments) {
        return callsFor(arguments).call(arguments);
    }

    public CompletableFuture<@Nullable Object> submit(@Nullable Object[] arguments) {
        try {
            return callsFor(arguments).submit(arguments);
        } catch (PyFerryException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private SingleCalls callsFor(@Nullable Object[] arguments) {
        List<JavaType> types = Arrays.stream(arguments)
                .map(value -> JavaType.ofValue(value, 0))
                .toList();
        SingleCalls calls = byTypes.get(types);
        if (calls == null) {
            List<Mapping> mappings = types.stream().map(Mappings::of).toList();
            List<Type> columns = new ArrayList<>();
            mappings.forEach(mapping -> columns.add(mapping.type().named("arg" + columns.size())));
            calls = new SingleCalls(plan(columns), mappings, UntypedCalls::read);
            byTypes.put(types, calls);
        }
        return calls;
    }

    private Plan plan(List<Type> arguments) {
        UdfSpec read = Reading.of(spec, arguments);
        Type result =
                read.takesWholeValues() ? Reading.result(spec.function().signature(), spec.returns(), arguments) : null;
        return library.plan(PlanRequest.scalar(result == null ? read : read.withReturns(result), arguments, true));
    }

    static @Nullable Object read(Column column, int row) {
        if (column.isNull(row)) {
            return null;
        }
        Type type = column.type();
        return switch (type.kind()) {
            case NULL -> null;
            case BOOLEAN -> column.data().getBit(row);
            case INT8, INT16, INT32, UINT8, UINT16 -> (Object) (int) column.getLong(row);
            case INT64, UINT32 -> (Object) column.getLong(row);
            case UINT64 -> new BigInteger(Long.toUnsignedString(column.getLong(row)));
            case FLOAT -> (Object) (float) column.getDouble(row);
            case DOUBLE -> (Object) column.getDouble(row);
            case DECIMAL, DECIMAL256 -> new BigDecimal(column.getUnscaled(row), type.scale());
            case STRING -> {
                String text = Scalars.readText(column, row);
                yield switch (type.detail()) {
                    case Type.JSON, Type.OBJECT -> JsonReader.parse(text);
                    case "uuid" -> UUID.fromString(text);
                    case "decimal" -> new BigDecimal(text);
                    case "integer" -> new BigInteger(text, 16);
                    case "zoned" -> ZonedDateTime.parse(text);
                    default -> text;
                };
            }
            case BINARY -> column.getBytes(row).toArray();
            case DATE -> LocalDate.ofEpochDay(column.getLong(row));
            case TIME -> LocalTime.MIDNIGHT.plus(elapsed(column, row));
            case DURATION -> elapsed(column, row);
            case TIMESTAMP -> {
                Instant instant = Instant.EPOCH.plus(elapsed(column, row));
                yield type.detail().isEmpty() ? LocalDateTime.ofInstant(instant, ZoneOffset.UTC) : instant;
            }
            case MAP -> Mappings.readMap(column, row, UntypedCalls::read, UntypedCalls::read);
            case LIST, FIXED_LIST -> {
                List<@Nullable Object> items = new ArrayList<>();
                for (int i = column.start(row); i < column.start(row + 1); i++) {
                    items.add(read(column.items(), i));
                }
                yield type.detail().equals(Type.SET) ? Containers.collection(items, Set.class) : items;
            }
            case STRUCT -> {
                Map<String, @Nullable Object> fields = new LinkedHashMap<>();
                column.children().forEach(field -> fields.put(field.type().name(), read(field, row)));
                yield fields;
            }
        };
    }

    private static Duration elapsed(Column column, int row) {
        return Duration.ofNanos((long) Math.pow(10, 9 - column.type().scale())).multipliedBy(column.getLong(row));
    }
}
