package dev.pyferry.internal.scheduler;

import dev.pyferry.PyFerryException;
import dev.pyferry.internal.columns.Kind;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** A scheduler with a clock, a shell and workers that are all simulated. One seed fixes everything that happens. */
final class World {
    static final long MS = 1_000_000;
    static final long SECOND = 1000 * MS;

    private record Event(long time, long order, Runnable action) {}

    /** Code or a plan. */
    static final class Thing extends Definition {
        final String name;
        final Thing forgets;

        Thing(String name, Kind kind, List<Thing> needs, Thing forgets) {
            super(kind, needs);
            this.name = name;
            this.forgets = forgets;
        }

        @Override
        protected Definition undo() {
            return kind == Kind.ONCE ? null : new Thing("drop " + name, Kind.ONCE, List.of(), this);
        }

        @Override
        public String toString() {
            return name;
        }
    }

    final long seed;
    final Random random;
    final int size;
    final boolean preloads;
    final Scheduler scheduler;
    final Map<Worker, FakeWorker> workers = new LinkedHashMap<>();
    final Map<Object, Consumer<PyFerryException>> awaited = new HashMap<>();

    /** It starts near the end of the range, since only differences of System.nanoTime mean anything. */
    private final long epoch = Long.MAX_VALUE - 20 * SECOND;

    long now;
    long events;
    boolean journals = true;
    boolean diesOnConnecting;

    /** Until then no worker starts, or no worker can build its objects. */
    long shortageEnds;

    long outageEnds;

    private final PriorityQueue<Event> queue =
            new PriorityQueue<>(Comparator.comparingLong(Event::time).thenComparingLong(Event::order));
    private final Deque<Supplier<String>> history = new ArrayDeque<>();
    private long order;
    private long lastPid;
    private boolean ticking;

    World(long seed, int size, long maxCalls, boolean preloads, boolean debugging) {
        this.preloads = preloads;
        this.seed = seed;
        this.size = size;
        random = new Random(seed);
        scheduler = new Scheduler(
                new Limits(size, true, 2 * SECOND, 60 * SECOND, 120 * SECOND, maxCalls, debugging),
                "v1",
                () -> 0,
                epoch);
        if (preloads) {
            scheduler.preload(() -> new Thing("fork", Definition.Kind.ONCE, List.of(), null));
        }
        tell(() -> "open", Scheduler::open);
    }

    long clock() {
        return epoch + now;
    }

    void after(long delay, Runnable action) {
        queue.add(new Event(now + delay, order++, action));
    }

    long between(long least, long most) {
        return least + (long) (random.nextDouble() * (most - least));
    }

    boolean chance(double probability) {
        return random.nextDouble() < probability;
    }

    void runFor(long nanos) {
        long end = now + nanos;
        while (!queue.isEmpty() && queue.element().time <= end) {
            Event event = queue.remove();
            now = event.time;
            try {
                event.action.run();
            } catch (RuntimeException e) {
                throw failure("it threw " + e, e);
            }
        }
        now = end;
    }

    void note(Supplier<String> what) {
        long time = now;
        history.add(() -> String.format(Locale.ROOT, "%10.3f ms  %s", time / 1e6, what.get()));
        if (history.size() > Integer.getInteger("simulation.history", 60)) {
            history.remove();
        }
    }

    void check(boolean holds, Supplier<String> fault) {
        if (!holds) {
            throw failure(fault.get(), null);
        }
    }

    private AssertionError failure(String fault, Throwable cause) {
        return new AssertionError(
                "With -Dsimulation.seed=" + seed + " and " + size + " workers, " + fault + ". The last events:\n"
                        + history.stream().map(Supplier::get).collect(Collectors.joining("\n")),
                cause);
    }

    /** One event. Like the real shell, it ticks only for as long as the scheduler asks. */
    void tell(Supplier<String> what, Consumer<Scheduler> event) {
        note(what);
        apply(event);
        if (!ticking) {
            ticking = true;
            after(10 * MS, this::tick);
        }
    }

    private void tick() {
        boolean[] busy = {false};
        ticking = false;
        int actions = apply(each -> busy[0] = each.tick());
        if ((busy[0] || actions > 0) && !ticking) {
            ticking = true;
            after(10 * MS, this::tick);
        }
    }

    private int apply(Consumer<Scheduler> event) {
        events++;
        event.accept(scheduler.at(clock()));
        List<Action> actions = scheduler.actions();
        actions.stream().filter(Action.ToWorker.class::isInstance).forEach(this::perform);
        actions.stream().filter(action -> !(action instanceof Action.ToWorker)).forEach(this::perform);
        check(workers.size() <= 2 * size + Limits.MAX_EXTRA + 8, () -> workers.size() + " processes run");
        return actions.size();
    }

    private void perform(Action action) {
        if (action instanceof Action.ToWorker order) {
            workers.get(order.worker()).receive(order);
        } else if (action instanceof Action.Start start) {
            start(start.worker());
        } else if (action instanceof Action.Kill kill) {
            workers.get(kill.worker()).die("killed, since " + kill.reason(), false);
        } else if (action instanceof Action.Examine examine && workers.get(examine.worker()).suspended) {
            after(0, () -> {
                if (workers.containsKey(examine.worker())) {
                    tell(() -> "found suspended", each -> each.condemn(examine.worker(), "it was suspended"));
                }
            });
        } else if (action instanceof Action.Complete complete && complete.job().input() instanceof Rows rows) {
            rows.succeed(complete.from(), complete.to());
        } else if (action instanceof Action.Recover recover) {
            ((Rows) recover.input())
                    .succeed(recover.from(), recover.from() + recover.entries().size());
        } else if (action instanceof Action.Fail fail) {
            ((Rows) fail.input()).fail(fail.from(), fail.to(), fail.cause().get());
        } else if (action instanceof Action.Settle settle && awaited.containsKey(settle.subject())) {
            awaited.remove(settle.subject()).accept(settle.failure());
        }
    }

    private void start(Worker worker) {
        check(!preloads || worker.isTemplate || worker.template != null, () -> "a worker was not forked");
        Set<Thing> inherited = worker.template == null ? Set.of() : Set.copyOf(workers.get(worker.template).knows);
        after(worker.template == null ? between(30 * MS, 300 * MS) : between(5 * MS, 30 * MS), () -> {
            if (now < shortageEnds) {
                tell(() -> "a start fails", each -> each.notStarted(worker, new PyFerryException("shortage")));
                return;
            }
            FakeWorker fake = new FakeWorker(this, worker, ++lastPid);
            fake.knows.addAll(inherited);
            workers.put(worker, fake);
            tell(() -> fake + " connects", each -> each.connected(worker, fake.pid, journals));
            if (diesOnConnecting) {
                fake.die("dies at once", false);
            }
        });
    }
}
