package dev.pyferry.internal.plan;

import dev.pyferry.internal.pool.Message;
import dev.pyferry.internal.protocol.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The requests that the {@link Library} makes. Equal ones stand for the same thing on a worker. */
final class Messages {
    private Messages() {}

    /** @param names for each function, the spellings to try; or null for all public functions */
    record Load(Target target, @Nullable List<List<String>> names) implements Message {
        @Override
        public Json toJson(int id) {
            List<Value> arguments = target.arguments();
            Json load = head("load", id)
                    .with("source", source(target.origin()))
                    .with("functions", names)
                    .with("exceptions", target.exceptions().isEmpty() ? null : target.exceptions());
            return arguments == null
                    ? load.with("class", target.className())
                    : load.with(
                            "object",
                            Json.EMPTY.with("class", target.className()).with("arguments", values(arguments)));
        }

        @Override
        public Message undo() {
            return new Drop();
        }

        private static Json source(Target.Origin origin) {
            if (origin instanceof Target.Origin.Text text) {
                return Json.EMPTY.with("text", text.code()).with("name", text.name());
            }
            return origin instanceof Target.Origin.File file
                    ? Json.EMPTY.with("file", file.path())
                    : Json.EMPTY.with("module", ((Target.Origin.Module) origin).name());
        }
    }

    /** @param fields a {@link PlanRequest} as workers see it. Those that differ only in a timeout are one plan to them. */
    record Plan(Json fields) implements Message {
        @Override
        public Json toJson(int id) {
            return fields.with("op", "plan").with("id", id);
        }

        @Override
        public Message undo() {
            return new Drop();
        }
    }

    /** @param value null to free the broadcast */
    record Broadcast(@Nullable Value value) implements Message {
        @Override
        public Json toJson(int id) {
            return head("broadcast", id).with("value", value == null ? null : value.toJson());
        }

        @Override
        public Message undo() {
            return new Broadcast(null);
        }
    }

    /** @param target the id of the load of its class */
    record Create(int target, List<Value> arguments, List<Long> plans) implements Message {
        @Override
        public Json toJson(int id) {
            return head("create", id)
                    .with("target", target)
                    .with("arguments", values(arguments))
                    .with("plans", plans);
        }

        @Override
        public Message undo() {
            return new Drop();
        }
    }

    private static Json head(String op, int id) {
        return Json.EMPTY.with("op", op).with("id", id);
    }

    private static List<Json> values(List<Value> values) {
        return values.stream().map(Value::toJson).toList();
    }
}
