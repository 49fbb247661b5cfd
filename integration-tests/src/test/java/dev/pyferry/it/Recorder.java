package dev.pyferry.it;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Flow;

/** A subscriber that notes what it is signalled, and on which threads. */
public class Recorder<T> implements Flow.Subscriber<T> {
    public final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();
    public final List<T> items = new CopyOnWriteArrayList<>();
    public final CompletableFuture<Void> end = new CompletableFuture<>();
    public final Set<String> threads = ConcurrentHashMap.newKeySet();

    /** Subscribes, and asks for so many items. */
    public static <T> Recorder<T> of(Flow.Publisher<T> publisher, long demand) {
        Recorder<T> recorder = new Recorder<>();
        publisher.subscribe(recorder);
        recorder.request(demand);
        return recorder;
    }

    public void request(long count) {
        subscription.join().request(count);
    }

    public void awaitItems(int count) {
        Support.eventually(count + " items arrive", () -> items.size() >= count);
    }

    @Override
    public void onSubscribe(Flow.Subscription given) {
        threads.add(Thread.currentThread().getName());
        subscription.complete(given);
    }

    @Override
    public void onNext(T item) {
        threads.add(Thread.currentThread().getName());
        items.add(item);
    }

    @Override
    public void onError(Throwable failure) {
        threads.add(Thread.currentThread().getName());
        end.completeExceptionally(failure);
    }

    @Override
    public void onComplete() {
        threads.add(Thread.currentThread().getName());
        end.complete(null);
    }
}
