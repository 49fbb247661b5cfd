package dev.pyferry.internal.binding;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The collections and maps that a declaration may name. None may drop an item that Python returned. */
final class Containers {
    private Containers() {}

    static boolean isCollection(Class<?> type) {
        return Iterable.class.isAssignableFrom(type)
                && Stream.of(ArrayList.class, LinkedHashSet.class, TreeSet.class, LinkedList.class)
                        .anyMatch(type::isAssignableFrom);
    }

    static boolean isMap(Class<?> type) {
        return Map.class.isAssignableFrom(type)
                && (type.isAssignableFrom(LinkedHashMap.class) || type.isAssignableFrom(TreeMap.class));
    }

    @SuppressWarnings("JdkObsolete") // Of the JDK's queues, only a LinkedList holds a null.
    static Collection<?> collection(List<?> items, Class<?> declared) {
        if (declared.isInstance(items)) {
            return items;
        } else if (declared.isAssignableFrom(LinkedList.class)) {
            return new LinkedList<>(items);
        }
        Collection<@Nullable Object> set =
                declared.isAssignableFrom(LinkedHashSet.class) ? new LinkedHashSet<>() : new TreeSet<>();
        for (Object item : items) {
            if (set instanceof TreeSet) {
                checkComparable(item);
            }
            if (!set.add(item)) {
                throw new Unfit(item, "that item is twice in one list, and a Java Set can hold it only once.");
            }
        }
        return set;
    }

    static Map<?, ?> map(Map<?, ?> entries, Class<?> declared) {
        if (declared.isInstance(entries)) {
            return entries;
        }
        Map<@Nullable Object, @Nullable Object> sorted = new TreeMap<>();
        entries.forEach((key, value) -> {
            checkComparable(key);
            put(sorted, key, value);
        });
        return sorted;
    }

    static void put(Map<@Nullable Object, @Nullable Object> map, @Nullable Object key, @Nullable Object value) {
        int size = map.size();
        map.put(key, value);
        if (map.size() == size) {
            throw new Unfit(key, "that key is twice in one map, and a Java Map can hold it only once.");
        }
    }

    private static void checkComparable(@Nullable Object item) {
        if (!(item instanceof Comparable)) {
            throw new Unfit(item, "a sorted set or map cannot order that.");
        }
    }
}
