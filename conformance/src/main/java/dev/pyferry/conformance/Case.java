package dev.pyferry.conformance;

import dev.pyferry.internal.columns.Ddl;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.protocol.Json;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * One case, as protocol/cases/README.md describes it.
 *
 * @param fields the case's own fields, and the {@code defaults} of its file for those that it leaves out
 */
record Case(String name, Json fields) {
    private static final List<String> ENCODINGS = List.of("pickle", "packed", "arrow");

    static List<Case> readAll(Path directory) throws IOException {
        List<Case> cases = new ArrayList<>();
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.filter(each -> each.toString().endsWith(".json"))
                    .sorted()
                    .toList()) {
                try {
                    read(file, cases);
                } catch (RuntimeException e) {
                    throw new IOException(file + " is not a file of cases: " + e.getMessage(), e);
                }
            }
        }
        return cases;
    }

    private static void read(Path file, List<Case> cases) throws IOException {
        Json all = Json.parse(ByteBuffer.wrap(Files.readAllBytes(file)));
        for (Json own : all.list("cases", Json.class)) {
            Json fields = overlay(all.object("defaults"), own);
            String name = file.getFileName().toString().replace(".json", "/") + own.text("name");
            List<String> encodings = fields.list("encodings", String.class);
            if (encodings.isEmpty()) {
                cases.add(new Case(name, fields));
            }
            encodings.forEach(each -> cases.add(new Case(name + "/" + each, fields.with("encoding", each))));
        }
    }

    /** Returns the fields of both objects. Where both have a field, the second one wins. */
    static Json overlay(Json base, Json over) {
        Json both = base;
        for (var field : over.fields().entrySet()) {
            both = both.with(field.getKey(), field.getValue());
        }
        return both;
    }

    /** A case that names no encoding takes the first that the worker has. */
    String encoding(Json hello) {
        List<String> has = hello.list("capabilities", String.class);
        return fields.text(
                "encoding", ENCODINGS.stream().filter(has::contains).findFirst().orElse("arrow"));
    }

    List<Type> columns() {
        List<String> ddl =
                fields.has("columns") ? fields.list("columns", String.class) : List.of(fields.text("result"));
        List<Type> types = new ArrayList<>();
        ddl.forEach(each -> types.add(Ddl.parse(each).named("c" + types.size())));
        return types;
    }

    Type result() {
        return Ddl.parse(fields.text("result"));
    }

    boolean needsTemplate() {
        return fields.flag("template") || fields.flag("forked");
    }

    /** Whether the case needs a new process, which no later case can use. */
    boolean needsOwnHandshake() {
        return needsTemplate() || fields.has("welcome") || fields.flag("tcp") || fields.flag("noWelcome");
    }

    String shape() {
        return fields.text("shape", "scalar");
    }

    /** Returns the functions that the plan calls, as the case gives them. */
    List<Json> functions() {
        return fields.has("function")
                ? List.of(Json.EMPTY.with("function", fields.text("function")))
                : fields.list("functions", Json.class);
    }

    /** Makes the plan request, without its id, for functions that have been loaded. The last function gives the result. */
    Json plan(List<Json> functions, Json hello) {
        Json more = fields.object("plan");
        List<Type> columns = columns();
        // These are the types that functions receive. In a frame of groups, an input column is a list of that type.
        List<Type> sources = new ArrayList<>();
        int keys = more.has("keys") ? (int) more.number("keys") : 0;
        for (Type column : columns) {
            sources.add(
                    more.has("sides") && sources.size() >= keys ? column.item().named(column.name()) : column);
        }
        List<Json> entries = new ArrayList<>();
        for (Json function : functions) {
            List<Long> taken = function.has("arguments")
                    ? function.list("arguments", Long.class)
                    : LongStream.range(keys, columns.size()).boxed().toList();
            List<Json> arguments = taken.stream()
                    .map(source -> Json.EMPTY
                            .with("source", source)
                            .with("type", sources.get(source.intValue()).toJson()))
                    .toList();
            Type returns = function.has("result")
                    ? Ddl.parse(function.text("result"))
                    : shape().equals("table") ? result().children().get(1) : result();
            sources.add(returns);
            entries.add(function.with("label", function.text("function"))
                    .with("view", fields.text("view", "values"))
                    .with("arguments", arguments)
                    .with("result", returns.toJson())
                    .with(
                            "column",
                            function.has("column")
                                    ? Ddl.parse(function.text("column")).toJson()
                                    : null));
        }
        Json request = Json.EMPTY
                .with("op", "plan")
                .with("label", name)
                .with("shape", shape())
                .with("encoding", encoding(hello))
                .with("columns", columns.stream().map(Type::toJson).toList())
                .with("result", result().toJson())
                .with("functions", entries)
                .with("outputs", List.of(entries.size() - 1L));
        if (fields.has("callback")) {
            Json callback = Json.EMPTY
                    .with("column", fields.number("callback"))
                    .with("parameters", List.of(result().toJson()))
                    .with("result", result().toJson());
            request = request.with("callbacks", List.of(callback));
        }
        return overlay(request, more);
    }

    /** Returns what the case needs and the worker has not declared in its HELLO. */
    List<String> lacking(Json hello) {
        List<String> needs = new ArrayList<>(fields.list("needs", String.class));
        List<String> has = new ArrayList<>(hello.list("capabilities", String.class));
        if (!functions().isEmpty()) {
            needs.addAll(List.of(encoding(hello), shape(), fields.text("view", "values")));
            if (hello.has("kinds")) {
                has.addAll(hello.list("kinds", String.class));
                Stream.concat(columns().stream(), Stream.of(result()))
                        .flatMap(Case::kinds)
                        .forEach(needs::add);
            }
        }
        return needs.stream()
                .distinct()
                .filter(need -> !has.contains(need) && !hello.has(need))
                .toList();
    }

    private static Stream<String> kinds(Type type) {
        return Stream.concat(
                Stream.of(type.kind().name().toLowerCase(Locale.ROOT)),
                type.children().stream().flatMap(Case::kinds));
    }
}
