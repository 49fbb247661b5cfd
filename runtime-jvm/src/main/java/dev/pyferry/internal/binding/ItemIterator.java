package dev.pyferry.internal.binding;

import dev.pyferry.internal.pool.Threads;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives a generator's items to a caller that blocks while it waits for them. An interrupt closes the iterator. */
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
            // ExceptionMappings refuses a checked exception for a method that returns an Iterator or a Stream, so the
            // cast is safe.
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
        return OneByOne.<@Nullable Object>stream(this).onClose(this::close);
    }
}
