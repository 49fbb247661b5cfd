package dev.pyferry.internal.binding;

import dev.pyferry.internal.plan.Failures;
import dev.pyferry.internal.pool.Pool;
import java.util.Objects;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A generator's items for one subscriber. The numbers in the comments are those of the Reactive Streams rules.
 *
 * <p>Every signal comes from {@link #signal}, on a callback thread. Whatever happens meanwhile, such as a request or an
 * arrival, only asks for another run of it. So signals never overlap (1.3), and never recurse (3.3).
 */
final class ItemSubscription implements Flow.Subscription {
    private static final Logger LOG = LoggerFactory.getLogger(ItemSubscription.class);

    /** How many items one subscriber gets before it gives up its callback thread, so that the others get their turn. */
    private static final int ITEMS_PER_TURN = 1024;

    private final Pool pool;
    private final @Nullable ItemReader reader;
    private final AtomicLong demand = new AtomicLong();

    /** How many reasons to signal have come up since a run last began. While it is not zero, a run is on its way. */
    private final AtomicInteger reasons = new AtomicInteger();

    /** The subscriber is dropped, and this is null, once it has had its last signal or has cancelled (3.13). */
    private volatile Flow.@Nullable Subscriber<? super Object> subscriber;

    /** An error that is signalled at once, ahead of any items that have not been delivered. */
    private volatile @Nullable Throwable refusal;

    private boolean subscribed;

    /** @param reader null if the call was refused */
    ItemSubscription(
            Pool pool,
            Flow.Subscriber<? super Object> subscriber,
            @Nullable ItemReader reader,
            @Nullable Throwable refusal) {
        this.pool = pool;
        this.subscriber = subscriber;
        this.reader = reader;
        this.refusal = refusal;
    }

    @Override
    public void request(long count) {
        if (count <= 0) {
            refusal = new IllegalArgumentException("A request must be positive (rule 3.9), but is " + count + ".");
        } else {
            demand.accumulateAndGet(count, (a, b) -> a + b < 0 ? Long.MAX_VALUE : a + b);
        }
        signalSoon();
    }

    @Override
    public void cancel() {
        subscriber = null;
        if (reader != null) {
            reader.close();
        }
    }

    void signalSoon() {
        if (subscriber != null && reasons.getAndIncrement() == 0) {
            pool.callBack(this::run);
        }
    }

    private void run() {
        int seen = reasons.get();
        var target = subscriber;
        try {
            if (target != null) {
                signal(target);
            }
        } catch (Throwable e) {
            cancel(); // (2.13)
            LOG.error("The subscriber {} threw, so its subscription is cancelled.", target, e);
        }
        if (reasons.addAndGet(-seen) > 0) {
            pool.callBack(this::run);
        }
    }

    private void signal(Flow.Subscriber<? super Object> target) {
        if (!subscribed) {
            subscribed = true;
            target.onSubscribe(this);
        }
        for (int count = 0; count < ITEMS_PER_TURN && subscriber != null; count++) {
            Object item = refusal == null ? take(target, Objects.requireNonNull(reader)) : null;
            if (item == null) {
                if (refusal != null) {
                    finish(target, refusal);
                }
                return;
            }
            demand.decrementAndGet();
            target.onNext(item);
        }
        signalSoon();
    }

    /** Returns null if there is no item to signal now, having signalled the end if that has come. */
    private @Nullable Object take(Flow.Subscriber<? super Object> target, ItemReader items) {
        Throwable failure = null;
        try {
            boolean wanted = demand.get() > 0;
            if (items.hasItem()) {
                return wanted ? nonNull(items) : null;
            } else if (!items.call.isExhausted()) {
                items.call.whenReady(wanted, this::signalSoon);
                return null;
            }
        } catch (RuntimeException e) {
            failure = items.translate(e);
        }
        finish(target, failure);
        return null;
    }

    private static Object nonNull(ItemReader items) {
        Object item = items.next();
        if (item == null) {
            throw Failures.conversion(
                    items.label, "yielded None", "a Flow.Publisher cannot signal null. Make its items Optional.");
        }
        return item;
    }

    private void finish(Flow.Subscriber<? super Object> target, @Nullable Throwable failure) {
        if (subscriber == null) {
            return;
        }
        cancel();
        if (failure == null) {
            target.onComplete();
        } else {
            target.onError(failure);
        }
    }
}
