package dev.pyferry.internal.binding;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.POJONode;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Converts Jackson's trees to and from plain values. Jackson's own mapper is not used, since it would change the scale
 * of a decimal.
 */
final class JsonNodes {
    private JsonNodes() {}

    static boolean isNode(Class<?> type) {
        return JsonNode.class.isAssignableFrom(type);
    }

    /** One level of a tree, as a map, a list or a single value. */
    static @Nullable Object content(Object tree) {
        JsonNode node = (JsonNode) tree;
        return switch (node.getNodeType()) {
            case OBJECT -> {
                Map<String, JsonNode> fields = new LinkedHashMap<>();
                node.properties().forEach(field -> fields.put(field.getKey(), field.getValue()));
                yield fields;
            }
            case ARRAY -> {
                List<JsonNode> items = new ArrayList<>();
                node.forEach(items::add);
                yield items;
            }
            case STRING -> node.textValue();
            case NUMBER -> node.numberValue();
            case BOOLEAN -> node.booleanValue();
            case BINARY -> ((BinaryNode) node).binaryValue();
            case POJO -> ((POJONode) node).getPojo();
            case NULL, MISSING -> null;
        };
    }

    static Object of(@Nullable Object value, Class<?> declared) {
        JsonNode node = node(value);
        if (!declared.isInstance(node)) {
            throw new Unfit(value, "Java expects " + declared.getSimpleName() + " in its place.");
        }
        return node;
    }

    private static JsonNode node(@Nullable Object value) {
        JsonNodeFactory nodes = JsonNodeFactory.instance;
        if (value instanceof Map<?, ?> map) {
            ObjectNode object = nodes.objectNode();
            map.forEach((key, item) -> {
                if (!(key instanceof String name)) {
                    throw new Unfit(key, "the keys in a JsonNode are strings.");
                }
                object.set(name, node(item));
            });
            return object;
        } else if (value instanceof List<?> list) {
            ArrayNode array = nodes.arrayNode(list.size());
            list.forEach(item -> array.add(node(item)));
            return array;
        } else if (value instanceof Integer number) {
            return nodes.numberNode(number);
        } else if (value instanceof Long number) {
            return nodes.numberNode(number);
        } else if (value instanceof Double number) {
            return nodes.numberNode(number);
        } else if (value instanceof BigInteger number) {
            return nodes.numberNode(number);
        } else if (value instanceof BigDecimal number) {
            return DecimalNode.valueOf(number);
        } else if (value instanceof Boolean flag) {
            return nodes.booleanNode(flag);
        } else if (value instanceof byte[] bytes) {
            return nodes.binaryNode(bytes);
        }
        // A tree has no node for a time or a UUID, and their text loses nothing.
        return value == null ? nodes.nullNode() : nodes.textNode(value.toString());
    }
}
