package dev.pyferry.internal.columns;

import dev.pyferry.BindingException;
import dev.pyferry.internal.protocol.Json;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The type of a column or of a part of one, with its name. Arrow's own Field is not used inside, so that typed calls
 * load none of Arrow's vector classes.
 *
 * @param alias another spelling of the name that Python may use, or empty
 * @param size the precision of a decimal, or the length of a fixed-size list
 * @param scale the digits after the point: of a decimal, or of the seconds of a time, timestamp or duration
 * @param detail the zone of a timestamp, what a string stands for, a struct's class (SPEC.md, "Types"), or empty
 */
public record Type(
        String name,
        String alias,
        boolean nullable,
        Kind kind,
        int size,
        int scale,
        String detail,
        List<Type> children) {
    public static final int MAX_DEPTH = 60;
    /** The detail of a string that holds any value (SPEC.md, "Free-form values"). */
    public static final String JSON = "json";
    /** The detail of a free-form value that has a class, which a result therefore has to name. */
    public static final String OBJECT = "object";
    /** The detail of a list whose order means nothing, so that a function may return a set for it. */
    public static final String SET = "set";

    public static Type of(Kind kind) {
        return of(kind, 0, 0, "");
    }

    public static Type of(Kind kind, int size, int scale, String detail) {
        return new Type("", "", true, kind, size, scale, detail, List.of());
    }

    public static Type list(Type item) {
        return nested(Kind.LIST, 0, List.of(item.named("item")));
    }

    public static Type map(Type key, Type value) {
        Type entry = struct(List.of(key.named("key").nullable(false), value.named("value")));
        return nested(Kind.MAP, 0, List.of(entry.named("entries").nullable(false)));
    }

    public static Type struct(List<Type> fields) {
        return nested(Kind.STRUCT, 0, fields);
    }

    public static Type nested(Kind kind, int size, List<Type> children) {
        Set<String> names = new HashSet<>();
        for (Type child : children) {
            if (!names.add(child.name)) {
                throw new BindingException("A struct has two fields named \"" + child.name + "\". Rename one.");
            }
        }
        Type type = new Type("", "", true, kind, size, 0, "", List.copyOf(children));
        if (type.depth() > MAX_DEPTH) {
            throw tooDeep();
        }
        return type;
    }

    public static BindingException tooDeep() {
        return new BindingException("A type is nested more than " + MAX_DEPTH + " deep, which is the limit.");
    }

    private int depth() {
        return 1 + children.stream().mapToInt(Type::depth).max().orElse(0);
    }

    public Type named(String name) {
        return named(name, "");
    }

    public Type named(String name, String alias) {
        return new Type(name, alias, nullable, kind, size, scale, detail, children);
    }

    public Type nullable(boolean nullable) {
        return new Type(name, alias, nullable, kind, size, scale, detail, children);
    }

    public Type withDetail(String detail) {
        return new Type(name, alias, nullable, kind, size, scale, detail, children);
    }

    public boolean isFreeForm() {
        return kind == Kind.STRING && (detail.equals(JSON) || detail.equals(OBJECT));
    }

    public Type withChildren(List<Type> children) {
        return new Type(name, alias, nullable, kind, size, scale, detail, children);
    }

    /** Whether the values of both types are laid out alike and mean the same, whatever may be null. */
    public boolean holdsSame(Type other) {
        return kind == other.kind
                && size == other.size
                && scale == other.scale
                // A list's or a struct's detail only guides how Python's objects are made.
                && (kind == Kind.LIST || kind == Kind.STRUCT || detail.equals(other.detail))
                && children.size() == other.children.size()
                && IntStream.range(0, children.size())
                        .allMatch(i -> children.get(i).holdsSame(other.children.get(i))
                                && (kind != Kind.STRUCT || children.get(i).name.equals(other.children.get(i).name)));
    }

    /**
     * Returns this type, with nulls allowed wherever either type allows them. The other must {@linkplain #holdsSame
     * hold the same}.
     */
    public Type union(Type other) {
        return nullable(nullable || other.nullable)
                .withChildren(IntStream.range(0, children.size())
                        .mapToObj(i -> children.get(i).union(other.children.get(i)))
                        .toList());
    }

    public Kind.Layout layout() {
        return kind.layout;
    }

    /** The bytes of one value in a FIXED layout. */
    public int width() {
        return kind == Kind.TIME && scale <= 3 ? 4 : kind.width;
    }

    /** The only child of a list or map. */
    public Type item() {
        return children.get(0);
    }

    /** The tree that a worker is sent, so that no worker has to parse DDL. */
    public Json toJson() {
        return Json.EMPTY
                .with("name", name)
                .with("alias", alias.isEmpty() ? null : alias)
                .with("kind", kind.name().toLowerCase(Locale.ROOT))
                .with("nullable", nullable)
                .with("size", size)
                .with("scale", scale)
                .with("detail", detail)
                .with("ddl", nullable(true).toString())
                .with("children", children.stream().map(Type::toJson).toList());
    }

    public static Type fromJson(Json tree) {
        return new Type(
                tree.text("name"),
                tree.text("alias", ""),
                tree.flag("nullable"),
                Kind.valueOf(tree.text("kind").toUpperCase(Locale.ROOT)),
                (int) tree.number("size"),
                (int) tree.number("scale"),
                tree.text("detail"),
                tree.list("children", Json.class).stream().map(Type::fromJson).toList());
    }

    /** The DDL of this type. */
    @Override
    public String toString() {
        String text = switch (kind) {
            case DECIMAL, DECIMAL256 -> "decimal(" + size + "," + scale + ")";
            case TIME, DURATION -> kind.ddl + digits();
            case TIMESTAMP ->
                switch (detail) {
                    case "" -> "timestamp_ntz" + digits();
                    case "UTC" -> "timestamp" + digits();
                    default -> "timestamp(" + scale + ", '" + detail + "')";
                };
            case STRING -> isFreeForm() ? JSON : detail.equals("uuid") ? detail : kind.ddl;
            case LIST -> (detail.equals(SET) ? "set<" : "array<") + item() + ">";
            case FIXED_LIST -> "array<" + item() + ", " + size + ">";
            case MAP ->
                "map<" + item().item().nullable(true) + ", " + item().children.get(1) + ">";
            case STRUCT ->
                !Encoded.isRecord(this)
                        ? Encoded.nameOf(this)
                        : children.stream()
                                .map(field -> quoted(field.name) + ": " + field)
                                .collect(Collectors.joining(", ", "struct<", ">"));
            default -> kind.ddl;
        };
        return nullable ? text : text + " not null";
    }

    private String digits() {
        return scale == 6 ? "" : "(" + scale + ")";
    }

    private static String quoted(String name) {
        return name.matches("\\w+") ? name : "`" + name.replace("`", "``") + "`";
    }
}
