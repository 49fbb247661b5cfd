package dev.pyferry.internal.vectors;

import dev.pyferry.BindingException;
import dev.pyferry.internal.columns.Encoded;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.columns.Utf8;
import dev.pyferry.internal.columns.Zones;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.IntervalUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** Arrow's fields to types and back. */
public final class ArrowTypes {
    public static final DictionaryProvider NO_DICTIONARIES = new DictionaryProvider.MapDictionaryProvider();

    private static final List<TimeUnit> UNITS =
            List.of(TimeUnit.SECOND, TimeUnit.MILLISECOND, TimeUnit.MICROSECOND, TimeUnit.NANOSECOND);

    /** Arrow marks a variant as this extension type, and Spark by a key in the metadata of the field "metadata". */
    private static final String VARIANT = "arrow.parquet.variant";

    private static final String SPARK_VARIANT = "variant";

    /** The only extension type whose storage is its value: JSON is text. */
    private static final String JSON = "arrow.json";

    /** Keys of a field's metadata, for the parts of a type that Arrow has no place for. Java's records have both. */
    private static final String ALIAS = "pyferry.alias";

    private static final String STANDS_FOR = "pyferry.detail";

    private static final List<Kind> DETAILED = List.of(Kind.STRING, Kind.LIST, Kind.STRUCT);

    private ArrowTypes() {}

    /** The plain type of a field: large, view and dictionary-encoded forms count as what they hold. */
    public static Type toType(Field field, DictionaryProvider dictionaries) {
        String name = Objects.requireNonNullElse(field.getName(), "");
        // Arrow gives an extension type that nobody has registered as its storage, with the name in the metadata.
        String extension = field.getMetadata().get(ArrowType.ExtensionType.EXTENSION_METADATA_KEY_NAME);
        if (field.getType() instanceof ArrowType.ExtensionType registered) {
            throw unsupported(field, "extension type " + registered.extensionName());
        } else if (extension != null && !extension.equals(JSON) && !isVariant(field)) {
            throw unsupported(field, "extension type " + extension);
        }
        if (field.getDictionary() != null) {
            return toType(dictionary(field, dictionaries).getVector().getField(), dictionaries)
                    .named(name)
                    .nullable(true);
        }
        List<Type> children = field.getChildren().stream()
                .map(child -> toType(child, dictionaries))
                .toList();
        ArrowType arrow = field.getType();
        Type type = switch (arrow.getTypeID()) {
            case Null -> Type.of(Kind.NULL);
            case Bool -> Type.of(Kind.BOOLEAN);
            case Int -> {
                ArrowType.Int integer = (ArrowType.Int) arrow;
                yield Type.of(Kind.valueOf((integer.getIsSigned() ? "INT" : "UINT") + integer.getBitWidth()));
            }
            case FloatingPoint ->
                switch (((ArrowType.FloatingPoint) arrow).getPrecision()) {
                    case SINGLE -> Type.of(Kind.FLOAT);
                    case DOUBLE -> Type.of(Kind.DOUBLE);
                    case HALF -> throw unsupported(field);
                };
            case Decimal -> {
                ArrowType.Decimal decimal = (ArrowType.Decimal) arrow;
                if (decimal.getBitWidth() < 128) {
                    throw unsupported(field);
                }
                Kind kind = decimal.getBitWidth() == 128 ? Kind.DECIMAL : Kind.DECIMAL256;
                yield Type.of(kind, decimal.getPrecision(), decimal.getScale(), "");
            }
            case Utf8, LargeUtf8, Utf8View -> Type.of(Kind.STRING);
            case Binary, LargeBinary, BinaryView -> Type.of(Kind.BINARY);
            case Date -> Type.of(Kind.DATE);
            case Time -> temporal(Kind.TIME, ((ArrowType.Time) arrow).getUnit(), "");
            case Duration -> temporal(Kind.DURATION, ((ArrowType.Duration) arrow).getUnit(), "");
            case Timestamp -> {
                ArrowType.Timestamp timestamp = (ArrowType.Timestamp) arrow;
                yield temporal(Kind.TIMESTAMP, timestamp.getUnit(), zone(timestamp, name));
            }
            case Interval -> {
                if (((ArrowType.Interval) arrow).getUnit() == IntervalUnit.YEAR_MONTH) {
                    throw unsupported(field);
                }
                yield temporal(Kind.DURATION, TimeUnit.MICROSECOND, "");
            }
            case List, LargeList, ListView, LargeListView -> Type.nested(Kind.LIST, 0, only(children, field));
            case FixedSizeList -> {
                int size = ((ArrowType.FixedSizeList) arrow).getListSize();
                yield Type.nested(Kind.FIXED_LIST, size, only(children, field));
            }
            case Map -> {
                List<Type> entry = only(children, field).get(0).children();
                if (entry.size() != 2) {
                    throw new BindingException("A map's only child must be a struct of a key and a value.");
                }
                yield Type.map(entry.get(0), entry.get(1));
            }
            case Struct -> Type.struct(children);
            default -> throw unsupported(field);
        };
        if (DETAILED.contains(type.kind())) {
            type = type.withDetail(field.getMetadata().getOrDefault(STANDS_FOR, encoding(field, type)));
        }
        return type.named(name, field.getMetadata().getOrDefault(ALIAS, ""))
                .nullable(field.isNullable() || type.kind() == Kind.NULL);
    }

    /** The detail of a struct that Spark has written for a variant or a vector. A vector has no mark but its fields. */
    private static String encoding(Field field, Type type) {
        if (isVariant(field)) {
            return Encoded.VARIANT.detail();
        }
        return type.holdsSame(Encoded.VECTOR) ? Encoded.VECTOR.detail() : "";
    }

    /** A variant that is shredded has more fields, and is not read. */
    private static boolean isVariant(Field field) {
        List<Field> parts = field.getChildren();
        return parts.size() == 2
                && parts.stream()
                        .map(Field::getName)
                        .collect(Collectors.toSet())
                        .equals(Set.of("value", "metadata"))
                && (VARIANT.equals(field.getMetadata().get(ArrowType.ExtensionType.EXTENSION_METADATA_KEY_NAME))
                        || parts.stream().anyMatch(part -> part.getMetadata().containsKey(SPARK_VARIANT)));
    }

    public static Field toField(Type type) {
        return toField(type, false);
    }

    private static Field toField(Type type, boolean inVariant) {
        TimeUnit unit = UNITS.get(type.kind().isDecimal() ? 0 : type.scale() / 3);
        ArrowType arrow = switch (type.kind()) {
            case NULL -> ArrowType.Null.INSTANCE;
            case BOOLEAN -> ArrowType.Bool.INSTANCE;
            case INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64 ->
                new ArrowType.Int(8 * type.width(), !type.kind().isUnsigned());
            case FLOAT -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
            case DOUBLE -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
            case DECIMAL, DECIMAL256 -> new ArrowType.Decimal(type.size(), type.scale(), 8 * type.width());
            case STRING -> ArrowType.Utf8.INSTANCE;
            case BINARY -> ArrowType.Binary.INSTANCE;
            case DATE -> new ArrowType.Date(DateUnit.DAY);
            case TIME -> new ArrowType.Time(unit, 8 * type.width());
            case TIMESTAMP -> new ArrowType.Timestamp(unit, type.detail().isEmpty() ? null : type.detail());
            case DURATION -> new ArrowType.Duration(unit);
            case LIST -> ArrowType.List.INSTANCE;
            case FIXED_LIST -> new ArrowType.FixedSizeList(type.size());
            case MAP -> new ArrowType.Map(false);
            case STRUCT -> ArrowType.Struct.INSTANCE;
        };
        Map<String, String> metadata = new HashMap<>();
        if (!type.alias().isEmpty()) {
            metadata.put(ALIAS, type.alias());
        }
        if (DETAILED.contains(type.kind()) && !type.detail().isEmpty()) {
            metadata.put(STANDS_FOR, type.detail());
        }
        if (inVariant && type.name().equals("metadata")) {
            metadata.put(SPARK_VARIANT, "true");
        }
        return new Field(
                type.name(),
                new FieldType(type.nullable(), arrow, null, metadata),
                type.children().stream()
                        .map(child -> toField(child, type.detail().equals(Encoded.VARIANT.detail())))
                        .toList());
    }

    static Dictionary dictionary(Field field, DictionaryProvider dictionaries) {
        Dictionary dictionary = dictionaries.lookup(field.getDictionary().getId());
        if (dictionary == null) {
            throw new BindingException("\"" + field.getName() + "\" is dictionary-encoded, but its dictionary is not"
                    + " at hand. Pass an ArrowReader that has it, or decode the column first.");
        }
        return dictionary;
    }

    private static Type temporal(Kind kind, TimeUnit unit, String zone) {
        return Type.of(kind, 0, 3 * UNITS.indexOf(unit), zone);
    }

    private static String zone(ArrowType.Timestamp timestamp, String name) {
        String zone = Objects.requireNonNullElse(timestamp.getTimezone(), "");
        return zone.isEmpty()
                ? zone
                : Zones.spelling(zone)
                        .orElseThrow(() -> new BindingException("\"" + name + "\" has the unknown time zone \"" + zone
                                + "\". Give it a region such as Europe/Paris, or an offset such as +02:00."));
    }

    private static List<Type> only(List<Type> children, Field field) {
        if (children.size() != 1) {
            throw new BindingException(field.getType() + " needs an item type. Give it as a Field with one child.");
        }
        return children;
    }

    private static BindingException unsupported(Field field) {
        return unsupported(field, "type " + field.getType());
    }

    private static BindingException unsupported(Field field, String type) {
        return new BindingException("\"" + field.getName() + "\" has the Arrow " + type
                + ", which cannot be passed to or from Python. Cast it to another type.");
    }
}
