package dev.pyferry.internal.binding;

import java.util.Iterator;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Streams an iterator without ever reading ahead. In a parallel stream the JDK's own spliterator reads ever larger
 * batches, and so would hold each item back until its batch was full.
 */
public final class OneByOne<T extends @Nullable Object> extends Spliterators.AbstractSpliterator<T> {
    private final Iterator<T> items;

    private OneByOne(Iterator<T> items) {
        super(Long.MAX_VALUE, ORDERED);
        this.items = items;
    }

    public static <T extends @Nullable Object> Stream<T> stream(Iterator<T> items) {
        return StreamSupport.stream(new OneByOne<>(items), false);
    }

    @Override
    public boolean tryAdvance(Consumer<? super T> action) {
        if (!items.hasNext()) {
            return false;
        }
        action.accept(items.next());
        return true;
    }

    @Override
    public @Nullable Spliterator<T> trySplit() {
        return null;
    }
}
