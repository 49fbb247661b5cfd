package dev.pyferry.internal.columns;

import dev.pyferry.BindingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The one parser of type names: Spark's DDL, extended to the rest of Arrow's types. docs/types.md has the grammar. */
public final class Ddl {
    private static final Pattern TOKEN = Pattern.compile(
            "(?:\\s++|--[^\\n]*+|/\\*.*?\\*/)*+"
                    + "(`(?:[^`]++|``)*+`|'(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\"|-?\\w++|\\S)",
            Pattern.UNICODE_CHARACTER_CLASS | Pattern.DOTALL);
    private static final String UNIT = "(?i)day|hour|minute|second";
    /**
     * Limits the items of fixed-size lists. Even a null takes the room of all its items, so a short type name could
     * otherwise ask for any amount of memory.
     */
    private static final int MAX_FIXED_ITEMS = 1 << 24;

    private static final int MAX_QUOTED = 200;

    private final String text;
    private final Matcher matcher;
    /** The tokens are read only as they are needed, so that a bad text costs no more than the part before its fault. */
    private final List<String> tokens = new ArrayList<>();

    private int position;

    private Ddl(String text) {
        this.text = text;
        matcher = TOKEN.matcher(text);
    }

    /** Parses one type, or a list of fields as a struct. */
    public static Type parse(String text) {
        Ddl ddl = new Ddl(text);
        Type type = ddl.startsWithField() ? ddl.fields(0) : ddl.type(0);
        if (!ddl.peek(0).isEmpty()) {
            throw ddl.unexpected("the end");
        }
        return type;
    }

    private boolean startsWithField() {
        String second = peek(1).toLowerCase(Locale.ROOT);
        boolean interval = peek(0).equalsIgnoreCase("interval") && second.matches(UNIT + "|year|month");
        return !interval && !List.of("", "<", "(", ",", "not", "collate").contains(second);
    }

    private Type fields(int depth) {
        List<Type> fields = new ArrayList<>();
        do {
            if (!peek(0).matches("(?sU)\\w+|`.*`")) {
                throw unexpected("a field name");
            }
            String name = tokens.get(position++);
            accept(":");
            boolean quoted = name.startsWith("`");
            fields.add(type(depth + 1).named(quoted ? unquote(name).replace("``", "`") : name));
            if (accept("comment")) {
                skip("(?s)'.*'|\".*\"", "a comment in quotes");
            }
        } while (accept(","));
        return Type.struct(fields);
    }

    private Type type(int depth) {
        if (depth > Type.MAX_DEPTH) {
            throw Type.tooDeep();
        }
        String word = peek(0).toLowerCase(Locale.ROOT);
        position++;
        Type type = switch (word) {
            case "void", "null" -> Type.of(Kind.NULL);
            case "boolean", "bool" -> Type.of(Kind.BOOLEAN);
            case "tinyint", "byte", "int8" -> Type.of(Kind.INT8);
            case "smallint", "short", "int16" -> Type.of(Kind.INT16);
            case "int", "integer", "int32" -> Type.of(Kind.INT32);
            case "long", "bigint", "int64" -> Type.of(Kind.INT64);
            case "uint8", "uint16", "uint32", "uint64" -> Type.of(Kind.valueOf(word.toUpperCase(Locale.ROOT)));
            case "float", "real", "float32" -> Type.of(Kind.FLOAT);
            case "double", "float64" -> Type.of(Kind.DOUBLE);
            case "decimal", "dec", "numeric" -> decimal();
            case "string" -> {
                // A collation only says how Spark compares strings, so it is ignored.
                if (accept("collate")) {
                    skip("\\w+", "the name of a collation");
                }
                yield Type.of(Kind.STRING);
            }
            case "char", "character", "varchar" -> {
                // Spark neither pads a function's result to this length nor checks it.
                expect("(");
                number(0, Integer.MAX_VALUE);
                expect(")");
                yield Type.of(Kind.STRING);
            }
            case "variant" -> Encoded.VARIANT;
            case "vector" -> Encoded.VECTOR;
            case "uuid", Type.JSON -> Type.of(Kind.STRING, 0, 0, word);
            case "binary" -> Type.of(Kind.BINARY);
            case "date" -> Type.of(Kind.DATE);
            case "time" -> temporal(Kind.TIME, "");
            case "timestamp", "timestamp_ltz" -> temporal(Kind.TIMESTAMP, "UTC");
            case "timestamp_ntz" -> temporal(Kind.TIMESTAMP, "");
            case "duration" -> temporal(Kind.DURATION, "");
            case "interval" -> {
                skip(UNIT, "day, hour, minute or second");
                if (accept("to")) {
                    skip(UNIT, "day, hour, minute or second");
                }
                yield Type.of(Kind.DURATION, 0, 6, "");
            }
            case "array", "set", "map", "struct" -> nested(word, depth);
            default -> {
                position--;
                throw unexpected("a type such as long, double, string or array<int>");
            }
        };
        if (accept("not")) {
            expect("null");
            return type.nullable(false);
        }
        return type;
    }

    private Type nested(String word, int depth) {
        expect("<");
        Type type;
        if (word.equals("struct")) {
            type = peek(0).equals(">") ? Type.struct(List.of()) : fields(depth);
        } else if (word.equals("map")) {
            Type key = type(depth + 1);
            expect(",");
            type = Type.map(key, type(depth + 1));
        } else if (word.equals(Type.SET)) {
            type = Type.list(type(depth + 1)).withDetail(Type.SET);
        } else {
            type = Type.list(type(depth + 1));
            if (accept(",")) {
                type = Type.nested(Kind.FIXED_LIST, number(1, MAX_FIXED_ITEMS), type.children());
                if (fixedItems(type) > MAX_FIXED_ITEMS) {
                    throw unreadable(
                            "one value would hold more than " + MAX_FIXED_ITEMS + " items, which is the limit");
                }
            }
        }
        expect(">");
        return type;
    }

    /** The items that even a null of this type has. */
    private static long fixedItems(Type type) {
        return switch (type.kind()) {
            case FIXED_LIST -> type.size() * fixedItems(type.item());
            case STRUCT ->
                Math.max(1, type.children().stream().mapToLong(Ddl::fixedItems).sum());
            default -> 1;
        };
    }

    private Type decimal() {
        int precision = 10;
        int scale = 0;
        if (accept("(")) {
            precision = number(1, 76);
            scale = accept(",") ? number(0, precision) : 0;
            expect(")");
        }
        return Type.of(precision > 38 ? Kind.DECIMAL256 : Kind.DECIMAL, precision, scale, "");
    }

    private Type temporal(Kind kind, String zone) {
        int digits = 6;
        if (accept("(")) {
            if (!peek(0).matches("[0369]")) {
                throw unexpected("0, 3, 6 or 9 digits of a second");
            }
            digits = number(0, 9);
            zone = !zone.isEmpty() && accept(",") ? zone() : zone;
            expect(")");
        }
        return Type.of(kind, 0, digits, zone);
    }

    private String zone() {
        String zone = Zones.spelling(peek(0).matches("'.*'") ? unquote(peek(0)) : "")
                .orElseThrow(() -> unexpected("a zone such as 'Europe/Paris'"));
        position++;
        return zone;
    }

    private int number(int least, int most) {
        int number = peek(0).matches("[0-9]{1,9}") ? Integer.parseInt(peek(0)) : -1;
        if (number < least || number > most) {
            throw unexpected("a number from " + least + " to " + most);
        }
        position++;
        return number;
    }

    private static String unquote(String token) {
        return token.substring(1, token.length() - 1);
    }

    private String peek(int ahead) {
        while (tokens.size() <= position + ahead && matcher.lookingAt()) {
            tokens.add(matcher.group(1));
            matcher.region(matcher.end(), text.length());
        }
        return position + ahead < tokens.size() ? tokens.get(position + ahead) : "";
    }

    private boolean accept(String token) {
        boolean found = peek(0).equalsIgnoreCase(token);
        position += found ? 1 : 0;
        return found;
    }

    private void expect(String token) {
        if (!accept(token)) {
            throw unexpected("\"" + token + "\"");
        }
    }

    private void skip(String pattern, String wanted) {
        if (!peek(0).matches(pattern)) {
            throw unexpected(wanted);
        }
        position++;
    }

    private BindingException unexpected(String wanted) {
        String found = peek(0).isEmpty() ? "the end" : quote(peek(0));
        // The message shows only the start of a long text, so it has to say where the fault is.
        String place = text.length() > MAX_QUOTED && position > 0
                ? " after " + quote(String.join(" ", tokens.subList(Math.max(0, position - 4), position)))
                : "";
        return unreadable("expected " + wanted + place + ", but found " + found);
    }

    private BindingException unreadable(String why) {
        return new BindingException("Cannot read the type " + quote(text) + ": " + why + ".");
    }

    private static String quote(String text) {
        return "\"" + (text.length() > MAX_QUOTED ? text.substring(0, MAX_QUOTED) + "..." : text) + "\"";
    }
}
