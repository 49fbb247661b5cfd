package dev.pyferry.internal.vectors;

import dev.pyferry.BindingException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.UnionMode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Refuses the columns that Arrow's Java vectors do not hold faithfully, even if Python never sees them. */
final class Unfaithful {
    private Unfaithful() {}

    /**
     * By default a struct vector keeps only one of two fields with the same name. Its reader then fails on the first batch,
     * as if the data were damaged.
     */
    static void checkLoaded(Field declared, Field ofVector) {
        String repeated = repeatedName(declared);
        if (repeated != null && repeatedName(ofVector) == null) {
            throw repeats(declared, repeated);
        }
    }

    /**
     * Checks a column that is copied to the output. A union vector gives its members numbers of its own, but leaves the
     * values' tags as they were declared. A dense one also cuts its members to the lengths that it expects.
     */
    static void checkCopied(Field declared, Field ofVector, DictionaryProvider dictionaries) {
        String repeated = repeatedName(ofVector);
        if (repeated != null) {
            throw repeats(ofVector, repeated);
        }
        List<ArrowType.Union> unions = unions(ofVector, dictionaries);
        if (!unions.equals(unions(declared, ArrowTypes.NO_DICTIONARIES))
                || unions.stream().anyMatch(union -> union.getMode() == UnionMode.Dense)) {
            throw new BindingException("\"" + ofVector.getName() + "\" holds a Union that Arrow's Java vectors cannot"
                    + " copy unchanged. Leave the column out, or use apply or select in place of append.");
        }
    }

    private static List<ArrowType.Union> unions(Field field, DictionaryProvider dictionaries) {
        Dictionary dictionary = field.getDictionary() == null
                ? null
                : dictionaries.lookup(field.getDictionary().getId());
        Field values = dictionary == null ? field : dictionary.getVector().getField();
        List<ArrowType.Union> unions = new ArrayList<>();
        if (values.getType() instanceof ArrowType.Union union) {
            unions.add(union);
        }
        values.getChildren().forEach(child -> unions.addAll(unions(child, dictionaries)));
        return unions;
    }

    private static @Nullable String repeatedName(Field field) {
        Set<String> names = new HashSet<>();
        for (Field child : field.getChildren()) {
            String repeated = names.add(child.getName()) ? repeatedName(child) : child.getName();
            if (repeated != null) {
                return repeated;
            }
        }
        return null;
    }

    private static BindingException repeats(Field column, String name) {
        return new BindingException(
                "\"" + column.getName() + "\" holds a struct with two fields named \"" + name + "\". Rename one.");
    }
}
