package dev.pyferry.internal.binding;

import dev.pyferry.internal.pool.Threads;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** A generator's items for a reader that blocks. An interrupt closes it. */
final class ItemIterator implements Iterator<@Nullable Object>, AutoCloseable {
    private final ItemReader reader;

    ItemIterator(ItemReader reader) {
        this.reader = reader;
    }

    @Override
    public boolean hasNext() {
        try {
            while (!reader.hasItem()) {
                if (reader.call.isExhausted()) {
                    close();
                    return false;
                }
                CompletableFuture<Void> ready = new CompletableFuture<>();
                reader.call.whenReady(true, () -> ready.complete(null));
                Threads.get(ready);
            }
            return true;
        } catch (RuntimeException e) {
            close();
            // Binding has made sure that these methods are given no checked exception.
            throw (RuntimeException) reader.translate(e);
        }
    }

    @Override
    public @Nullable Object next() {
        if (!hasNext()) {
            throw new NoSuchElementException(reader.label + " has no more items.");
        }
        return reader.next();
    }

    @Override
    public void close() {
        reader.close();
    }

    Stream<@Nullable Object> stream() {
        return StreamSupport.<@Nullable Object>stream(new Unsplit(), false).onClose(this::close);
    }

    private final class Unsplit extends Spliterators.AbstractSpliterator<@Nullable Object> {
        Unsplit() {
            super(Long.MAX_VALUE, ORDERED);
        }

        @Override
        public boolean tryAdvance(Consumer<? super @Nullable Object> action) {
            boolean more = hasNext();
            if (more) {
                action.accept(reader.next());
            }
            return more;
        }

        /** Splitting would read ever larger batches ahead, and hold each item back until its batch was full. */
        @Override
        public @Nullable Spliterator<@Nullable Object> trySplit() {
            return null;
        }
    }
}
