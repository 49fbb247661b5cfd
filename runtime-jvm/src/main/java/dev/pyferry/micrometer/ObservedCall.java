package dev.pyferry.micrometer;

import dev.pyferry.internal.binding.OneByOne;
import io.micrometer.observation.Observation;
import java.lang.ref.Cleaner;
import java.util.Iterator;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stops the observation of one call exactly once: when it returns, or when the result that outlasts it ends. */
final class ObservedCall {
    /** Makes the call. */
    interface Start<E extends Throwable> {
        @Nullable
        Object call() throws E;
    }

    /**
     * Holds the cleaner that ends the observation of a stream which nobody reads or closes. It is a class of its own so
     * that the cleaner's thread starts only with the first stream.
     */
    private static final class Abandoned {
        static final Cleaner CLEANER = Cleaner.create();
    }

    private final Observation observation;
    private final AtomicBoolean ended = new AtomicBoolean();

    ObservedCall(Observation observation) {
        this.observation = observation.start();
    }

    /**
     * Makes the call inside the observation's scope. A tracer then has the call's span in the MDC, from where Python's
     * log lines get it.
     */
    <E extends Throwable> @Nullable Object run(Start<E> start) throws E {
        try (Observation.Scope unused = observation.openScope()) {
            return start.call();
        } catch (Throwable e) {
            end(e);
            throw e;
        }
    }

    private void end(@Nullable Throwable failure) {
        if (!ended.getAndSet(true)) {
            if (failure != null) {
                observation.error(failure);
            }
            observation.stop();
        }
    }

    /** Returns what the caller gets in place of the result. */
    @SuppressWarnings("FutureReturnValueIgnored")
    @Nullable
    Object endWith(Class<?> type, @Nullable Object result) {
        if (result instanceof CompletableFuture<?> future
                && (type == CompletableFuture.class || type == CompletionStage.class)) {
            return follow(future);
        } else if (result instanceof Stream<?> stream && type == Stream.class) {
            Items<?> items = endIfAbandoned(new Items<>(stream.iterator(), stream));
            return OneByOne.stream(items).onClose(stream::close).onClose(() -> end(null));
        } else if (result instanceof Iterator<?> iterator && type == Iterator.class) {
            return endIfAbandoned(new Items<>(iterator, iterator));
        }
        end(null);
        return result;
    }

    /**
     * Returns a second future, which completes after the observation has stopped. If the caller had the first one, its
     * callbacks could run before ours, and their time would count as the call's.
     */
    @SuppressWarnings("FutureReturnValueIgnored")
    private CompletableFuture<?> follow(CompletableFuture<?> call) {
        CompletableFuture<@Nullable Object> answer = new CompletableFuture<>();
        call.whenComplete((value, failure) -> {
            try {
                end(failure);
            } finally {
                var unused = failure == null ? answer.complete(value) : answer.completeExceptionally(failure);
            }
        });
        answer.whenComplete((value, failure) -> {
            if (!call.isDone()) {
                call.cancel(false);
            }
        });
        return answer;
    }

    private <T> T endIfAbandoned(T result) {
        Abandoned.CLEANER.register(result, () -> end(null));
        return result;
    }

    private final class Items<T> implements Iterator<T>, AutoCloseable {
        private final Iterator<T> items;
        private final Object source;

        Items(Iterator<T> items, Object source) {
            this.items = items;
            this.source = source;
        }

        @Override
        public boolean hasNext() {
            try {
                if (items.hasNext()) {
                    return true;
                }
                end(null);
                return false;
            } catch (RuntimeException | Error e) {
                end(e);
                throw e;
            }
        }

        @Override
        public T next() {
            try {
                return items.next();
            } catch (RuntimeException | Error e) {
                end(e);
                throw e;
            }
        }

        @Override
        public void close() throws Exception {
            end(null);
            if (source instanceof AutoCloseable closeable) {
                closeable.close();
            }
        }
    }

    static <T> Flow.Publisher<T> ofEachSubscription(Flow.Publisher<T> publisher, Supplier<Observation> observations) {
        return subscriber -> {
            Objects.requireNonNull(subscriber, "subscriber");
            ObservedCall call = new ObservedCall(observations.get());
            call.run(() -> {
                publisher.subscribe(call.new Relay<T>(subscriber));
                return null;
            });
        };
    }

    private final class Relay<T> implements Flow.Subscriber<T> {
        private final Flow.Subscriber<? super T> subscriber;

        Relay(Flow.Subscriber<? super T> subscriber) {
            this.subscriber = subscriber;
        }

        @Override
        public void onSubscribe(Flow.Subscription subscription) {
            subscriber.onSubscribe(new Flow.Subscription() {
                @Override
                public void request(long items) {
                    subscription.request(items);
                }

                @Override
                public void cancel() {
                    subscription.cancel();
                    end(null);
                }
            });
        }

        @Override
        public void onNext(T item) {
            subscriber.onNext(item);
        }

        @Override
        public void onError(Throwable failure) {
            end(failure);
            subscriber.onError(failure);
        }

        @Override
        public void onComplete() {
            end(null);
            subscriber.onComplete();
        }
    }
}
