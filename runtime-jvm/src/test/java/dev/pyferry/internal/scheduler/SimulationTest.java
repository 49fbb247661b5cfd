package dev.pyferry.internal.scheduler;

import static dev.pyferry.internal.scheduler.World.MS;
import static dev.pyferry.internal.scheduler.World.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.Health;
import dev.pyferry.PyFerryException;
import dev.pyferry.WorkerCrashedException;
import dev.pyferry.internal.scheduler.JobSource.Kind;
import dev.pyferry.internal.scheduler.Rows.Fate;
import dev.pyferry.internal.scheduler.World.Thing;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Drives the scheduler with simulated callers and workers. {@link Rows} and {@link FakeWorker} check, at every event,
 * that no row ends twice, that nothing impure runs twice, and that no bystander fails. A failure prints its seed and the
 * last events. -Dsimulation.seed runs one seed, -Dsimulation.events runs more, and -Dsimulation.history shows more.
 */
class SimulationTest {
    private static final Long SEED = Long.getLong("simulation.seed");

    private World world;
    private Thing code;
    private final List<Caller> callers = new ArrayList<>();
    private final List<Thing> plans = new ArrayList<>();

    private void open(long seed, int size, long maxCalls) {
        open(new World(seed, size, maxCalls, false, false));
    }

    private void open(World fresh) {
        world = fresh;
        world.journals = world.seed % 7 != 0;
        callers.clear();
        plans.clear();
        code = new Thing("code", Definition.Kind.LOAD, List.of(), null);
        world.runFor(SECOND);
        world.tell(() -> "load", scheduler -> scheduler.define(code));
        world.runFor(SECOND);
    }

    /** @param form letters for: pure, vectorised, async, with callbacks */
    private Caller caller(Kind kind, String form, long timeout) {
        String label = kind + "-" + form + "-" + callers.size();
        Thing plan = new Thing("plan of " + label, Definition.Kind.LASTING, List.of(code), null);
        world.tell(() -> "define " + plan, scheduler -> scheduler.define(plan));
        boolean pure = form.contains("p");
        boolean vectorised = form.contains("v") || kind.isStream();
        boolean async = form.contains("a");
        Traits traits = new Traits(
                label,
                pure,
                pure || !vectorised,
                vectorised,
                false,
                !vectorised && !async,
                async ? 64 : 0,
                async,
                true,
                form.contains("c"),
                timeout);
        plans.add(plan);
        callers.add(new Caller(world, kind, plan, traits));
        return callers.get(callers.size() - 1);
    }

    private <T> T anyOf(List<T> choices) {
        return choices.get(world.random.nextInt(choices.size()));
    }

    private void every(long period, long until, Runnable action) {
        world.after(world.between(0, 2 * period), () -> {
            if (world.now < until) {
                action.run();
                every(period, until, action);
            }
        });
    }

    private Fate fate(double poison) {
        return world.chance(poison) ? anyOf(List.of(Fate.HANGS, Fate.HANGS_IN_NATIVE_CODE, Fate.CRASHES)) : Fate.FINE;
    }

    @Test
    void everyPromiseHoldsAmidEveryFault() {
        long events = 0;
        for (long seed = SEED == null ? 1 : SEED;
                events < (SEED == null ? Long.getLong("simulation.events", 1_500_000) : 1);
                seed++) {
            storm(seed);
            events += world.events;
        }
        assertThat(callers).anyMatch(caller -> caller.longestWait > 0);
    }

    private void storm(long seed) {
        open(new World(seed, 1 + (int) (seed % 4), seed % 5 == 0 ? 2000 : Long.MAX_VALUE, seed % 3 == 0, false));
        long end = world.now + 20 * SECOND;
        List<Caller> methods = new ArrayList<>();
        for (String form : List.of("", "p", "pv", "v", "a", "pa")) {
            methods.add(caller(Kind.CALLS, form, world.chance(0.3) ? 3 * SECOND : 0));
        }
        every(15 * MS, end, () -> burst(anyOf(methods), 5000));
        Caller trivial = caller(Kind.CALLS, "p", 0);
        every(100 * MS, end, () -> burst(trivial, 100));
        every(700 * MS, end, this::batches);
        every(1500 * MS, end, this::streams);
        every(SECOND, end, this::generator);
        every(SECOND, end, () -> create(methods));
        every(6 * SECOND, end, this::mishap);

        // No wait may outlast the hangs, shortages and back-offs that can be left when the traffic stops.
        world.runFor(140 * SECOND);
        callers.forEach(caller -> caller.inputs.forEach(Rows::checkAllEnded));
        world.check(world.awaited.isEmpty(), () -> "a load or a reload never ended: " + world.awaited.keySet());
        plans.forEach(plan -> world.tell(() -> "release " + plan, scheduler -> scheduler.release(plan)));
        world.runFor(30 * SECOND);
        Health health = world.scheduler.health();
        world.check(
                health.isHealthy()
                        && health.busy() == 0
                        && world.workers.size() == world.size + (world.preloads ? 1 : 0),
                () -> "it did not settle: " + health);
        world.workers
                .values()
                .forEach(worker ->
                        world.check(worker.knows.equals(Set.of(code)), () -> worker + " still has " + worker.knows));
        world.tell(() -> "close", Scheduler::close);
        world.runFor(5 * SECOND);
        world.check(world.scheduler.isOver(), () -> "it did not close");
    }

    private void burst(Caller method, long usualNanos) {
        int calls = world.chance(0.03) ? 300 : 1 + world.random.nextInt(3);
        for (int i = 0; i < calls; i++) {
            Fate fate = fate(0.0005);
            long nanos =
                    method.traits.awaits() ? world.between(0, 200 * MS) : world.chance(0.002) ? 60 * MS : usualNanos;
            Rows.Row row = method.call(fate, nanos);
            if (fate != Fate.FINE || world.chance(0.01)) {
                world.after(world.between(0, fate == Fate.FINE ? 30 * MS : 3 * SECOND), () -> row.cancelled = true);
            }
        }
    }

    private void batches() {
        Caller caller = caller(
                anyOf(List.of(Kind.BATCHES, Kind.BULK)),
                anyOf(List.of("", "p", "pv", "v", "a")),
                world.chance(0.3) ? 4 * SECOND : 0);
        long nanos = anyOf(List.of(2000L, 50_000L, MS));
        caller.batches(1 + world.random.nextInt(4), 1 + world.random.nextInt(200), () -> fate(0.0003), () -> nanos);
        abandonIfStuck(caller);
    }

    private void streams() {
        int calls = 1 + world.random.nextInt(3);
        Caller caller = caller(calls > 1 ? Kind.JOINT_STREAMS : Kind.STREAMS, "", world.chance(0.3) ? 4 * SECOND : 0);
        caller.streams(
                calls,
                1 + world.random.nextInt(5),
                () -> fate(0.01),
                world.between(0, 40 * MS),
                world.between(0, 200 * MS));
        abandonIfStuck(caller);
    }

    /** An object with the same methods, which is used for a few seconds and then closed, perhaps with calls waiting. */
    private void create(List<Caller> methods) {
        Created object =
                new Created(world, methods.stream().map(each -> each.plan).toList());
        List<Caller> own = methods.stream()
                .map(each -> new Caller(world, Kind.CALLS, each.plan, each.traits, object))
                .toList();
        callers.addAll(own);
        world.awaited.put(object.thing, failure -> {
            long life = failure == null ? world.between(0, 4 * SECOND) : 0;
            every(50 * MS, world.now + life, () -> {
                for (int i = 0; i < 3; i++) {
                    anyOf(own).call(Fate.FINE, world.between(0, 5 * MS));
                }
            });
            world.after(life, () -> world.tell(() -> "close " + object.thing, each -> each.release(object.thing)));
        });
        world.tell(() -> "create " + object.thing, scheduler -> scheduler.define(object.thing));
    }

    private void generator() {
        Caller caller = caller(Kind.GENERATOR, world.chance(0.7) ? "a" : "", world.chance(0.3) ? 4 * SECOND : 0);
        caller.streams(
                1,
                1 + world.random.nextInt(8),
                () -> fate(0.01),
                world.between(0, 90 * MS),
                world.between(0, 200 * MS));
        abandonIfStuck(caller);
    }

    private List<Caller> generators(int count, String form, int steps, long nanos, long thinking) {
        List<Caller> started = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            started.add(caller(Kind.GENERATOR, form, 0));
            started.get(i).streams(1, steps, () -> Fate.FINE, nanos, thinking);
        }
        return started;
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void asyncGeneratorsShareTheWorkersWithQuickCalls(int size) {
        open(size, size, Long.MAX_VALUE);
        Caller quick = caller(Kind.CALLS, "", 0);
        List<Caller> generators = generators(300, "a", 4, 500 * MS, 300 * MS);
        every(5 * MS, world.now + 3 * SECOND, () -> quick.call(Fate.FINE, 50_000));
        world.runFor(5 * SECOND);
        assertThat(generators)
                .allSatisfy(each -> assertThat(each.inputs).hasSize(4).allSatisfy(Rows::checkAllEnded));
        assertThat(quick.longestWait).isBetween(1L, 50 * MS);
        assertThat(world.workers).hasSize(size);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void endlessSyncGeneratorsAllGetAProcessAndShortOnesShare(int size) {
        open(size, size, Long.MAX_VALUE);
        List<Caller> brief = generators(20, "", 1, 50 * MS, 0);
        world.runFor(2 * SECOND);
        brief.forEach(each -> each.inputs.forEach(Rows::checkAllEnded));
        assertThat(world.workers).hasSize(size);

        generators(size, "a", 1, 1000 * SECOND, 0);
        List<Caller> endless = generators(20, "", 1, 1000 * SECOND, 0);
        world.runFor(15 * SECOND);
        assertThat(endless).allMatch(each -> each.inputs.get(0).rows.get(0).starts == 1);
        assertThat(world.workers).hasSizeBetween(21, size + 20);
    }

    private void abandonIfStuck(Caller caller) {
        if (world.chance(0.15)) {
            world.after(world.between(0, SECOND), caller::giveUp);
        }
        every(2 * SECOND, world.now + 100 * SECOND, () -> {
            if (caller.poisoned) {
                caller.giveUp();
            }
        });
    }

    private void mishap() {
        List<FakeWorker> alive = List.copyOf(world.workers.values());
        switch (world.random.nextInt(7)) {
            case 0, 1 ->
                alive.stream()
                        .skip(world.random.nextInt(alive.size() + 1))
                        .limit(1)
                        .forEach(worker -> worker.die("is killed from outside", true));
            case 2 ->
                alive.stream().filter(worker -> world.chance(0.3)).limit(1).forEach(worker -> worker.suspended = true);
            case 3 -> world.shortageEnds = world.now + world.between(0, 3 * SECOND);
            case 4 -> world.outageEnds = world.now + world.between(0, 3 * SECOND);
            case 5 -> {
                if (world.awaited.isEmpty()) {
                    String version = "v" + world.now;
                    world.awaited.put(version, failure -> {});
                    world.tell(() -> "reload " + version, scheduler -> scheduler.reload(version));
                }
            }
            default -> {
                if (world.awaited.isEmpty()) {
                    Thing model = new Thing("model " + world.now, Definition.Kind.LOAD, List.of(), null);
                    world.awaited.put(
                            model,
                            failure -> world.after(
                                    SECOND, () -> world.tell(() -> "release " + model, each -> each.release(model))));
                    world.tell(() -> "define " + model, scheduler -> scheduler.define(model));
                }
            }
        }
    }

    static List<Arguments> neighbours() {
        return List.of(
                neighbour(
                        "a pure bulk call of 10 ms a row",
                        test -> test.caller(Kind.BULK, "pv", 0).batches(1, 2000, () -> Fate.FINE, () -> 10 * MS)),
                neighbour("rows that suddenly get slow", test -> {
                    int[] count = {0};
                    test.caller(Kind.BULK, "", 0)
                            .batches(1, 24_000, () -> Fate.FINE, () -> count[0]++ < 20_000 ? 0 : MS);
                }),
                neighbour("batches that cannot be cut", test -> {
                    for (int i = 0; i < 6; i++) {
                        test.caller(Kind.BATCHES, "v", 0).batches(2, 100, () -> Fate.FINE, () -> 8 * MS);
                    }
                }),
                neighbour("streams", test -> {
                    for (int i = 0; i < 6; i++) {
                        test.caller(Kind.STREAMS, "", 0).streams(1, 4, () -> Fate.FINE, 300 * MS, 300 * MS);
                    }
                }),
                neighbour("sleeping async calls", test -> {
                    Caller sleeper = test.caller(Kind.CALLS, "a", 0);
                    test.every(100 * MS, test.world.now + 5 * SECOND, () -> sleeper.call(Fate.FINE, 3 * SECOND));
                }));
    }

    private static Arguments neighbour(String name, Consumer<SimulationTest> start) {
        return Arguments.of(Named.of(name, start));
    }

    @ParameterizedTest
    @MethodSource("neighbours")
    void aQuickCallNeverWaitsForLongWork(Consumer<SimulationTest> neighbour) {
        for (int size = 2; size <= 4; size++) {
            open(size, size, Long.MAX_VALUE);
            Caller quick = caller(Kind.CALLS, "", 0);
            every(5 * MS, world.now + 20 * SECOND, () -> quick.call(Fate.FINE, 50_000));
            world.runFor(SECOND);
            neighbour.accept(this);
            world.runFor(40 * SECOND);
            callers.forEach(caller -> caller.inputs.forEach(Rows::checkAllEnded));
            assertThat(quick.longestWait).as("with %d workers", size).isBetween(1L, 50 * MS);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "p", "pv"})
    void oneCallThatHangsForEverHoldsUpNoOther(String form) {
        open(1, 2, Long.MAX_VALUE);
        Caller method = caller(Kind.CALLS, form, 0);
        List<Rows.Row> rows = new ArrayList<>();
        for (int i = 0; i < 5000; i++) {
            rows.add(method.call(i == 4000 ? Fate.HANGS_IN_NATIVE_CODE : Fate.FINE, 100));
        }
        world.runFor(4 * SECOND);
        assertThat(rows.stream().filter(row -> !row.ended)).containsExactly(rows.get(4000));

        Caller stream = caller(Kind.STREAMS, "", 0);
        stream.streams(1, 3, () -> Fate.FINE, MS, MS);
        world.runFor(2 * SECOND);
        assertThat(stream.inputs).hasSize(3).allSatisfy(Rows::checkAllEnded);
    }

    @ParameterizedTest
    @ValueSource(strings = {"HANGS", "HANGS_IN_NATIVE_CODE", "CRASHES"})
    void trivialPureCallsSkipTheJournalUntilOneMisbehaves(Fate fate) {
        // There is a worker for each of the culprit's runs and one more, so that no call has to wait for a restart.
        open(1, fate == Fate.CRASHES ? 4 : 3, Long.MAX_VALUE);
        Caller method = caller(Kind.CALLS, "p", 0);
        List<Rows.Row> rows = new ArrayList<>();
        for (int i = 0; i < 10_000; i++) {
            rows.add(method.call(i == 9000 ? fate : Fate.FINE, 100));
        }
        world.runFor(SECOND);
        Rows.Row culprit = rows.remove(9000);
        assertThat(rows).allMatch(row -> row.ended);
        assertThat(culprit.starts)
                .as("once without the journal, once with it, and after a crash once more")
                .isEqualTo(fate == Fate.CRASHES ? 3 : 2);
        assertThat(method.longestWait).isLessThan(100 * MS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"p", "pv"})
    void aPureCallOutlivesTheHangingCallThatItWasMergedWith(String form) {
        open(1, 1, Long.MAX_VALUE);
        Caller method = caller(Kind.CALLS, form, SECOND);
        for (int i = 0; i < 2000; i++) {
            method.call(Fate.FINE, 100);
        }
        world.runFor(SECOND);
        // The two leave together, just before the first one's deadline.
        method.gathersUntil = world.now + 990 * MS;
        method.call(Fate.HANGS, 100);
        world.runFor(900 * MS);
        Rows.Row bystander = method.call(Fate.FINE, 100);
        world.runFor(900 * MS);
        assertThat(bystander.ended).isTrue();
        assertThat(bystander.finishes).isPositive();
    }

    /** The seed 7 gives workers that have no journal. */
    @ParameterizedTest
    @CsvSource({"1, p, CRASHES", "1, pv, CRASHES", "1, pv, HANGS", "7, p, CRASHES", "7, p, HANGS"})
    void aPureCallKeepsItsRetryWhateverItsNeighbourDoes(long seed, String form, Fate neighbour) {
        open(seed, 2, Long.MAX_VALUE);
        Caller method = caller(Kind.CALLS, form, 0);
        for (int i = 0; i < 10_000; i++) {
            method.call(Fate.FINE, 100);
        }
        world.runFor(SECOND);
        method.gathersUntil = world.now + 5 * MS;
        Rows.Row bystander = method.call(Fate.FINE, 100);
        bystander.killedAtStart = 2;
        method.call(neighbour, 100);
        for (int i = 0; i < 10; i++) {
            method.call(Fate.FINE, 100);
        }
        world.runFor(20 * SECOND);
        assertThat(bystander.succeeded).isTrue();
        assertThat(bystander.starts)
                .as("beside its neighbour, as its worker is killed, and once more")
                .isEqualTo(3);
    }

    @Test
    void aChunkThatIsGatheringHoldsUpNoOtherMethod() {
        open(1, 1, Long.MAX_VALUE);
        Caller method = caller(Kind.CALLS, "", 0);
        Caller other = caller(Kind.CALLS, "", 0);
        world.runFor(SECOND);
        method.gathersUntil = world.now + 5 * MS;
        Rows.Row first = method.call(Fate.FINE, 5000);
        Rows.Row stranger = other.call(Fate.FINE, 5000);
        world.runFor(4 * MS);
        assertThat(stranger.ended).isTrue();
        assertThat(first.starts).isZero();

        method.call(Fate.FINE, 5000);
        world.runFor(20 * MS);
        assertThat(method.inputs).singleElement().satisfies(Rows::checkAllEnded);
    }

    @Test
    void theGeneratorsOfObjectsLeaveTurnsForCallsAndForClosing() {
        open(1, 1, Long.MAX_VALUE);
        Caller method = caller(Kind.CALLS, "", 0);
        Caller generator = caller(Kind.GENERATOR, "", 0);
        List<Created> objects = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            Created object = new Created(world, List.of(method.plan, generator.plan));
            objects.add(object);
            world.tell(() -> "create", scheduler -> scheduler.define(object.thing));
            world.runFor(100 * MS);
        }
        for (Created object : objects.subList(0, 3)) {
            new Caller(world, Kind.GENERATOR, generator.plan, generator.traits, object)
                    .streams(1, 200, () -> Fate.FINE, 20 * MS, 0);
        }
        Created last = objects.get(3);
        Caller quick = new Caller(world, Kind.CALLS, method.plan, method.traits, last);
        every(200 * MS, world.now + 3 * SECOND, () -> quick.call(Fate.FINE, MS));
        world.runFor(4 * SECOND);
        world.tell(() -> "close", scheduler -> scheduler.release(last.thing));
        world.runFor(100 * MS);
        assertThat(last.isLost()).isTrue();
        assertThat(quick.longestWait).isBetween(1L, 250 * MS);
        world.runFor(20 * SECOND);
        assertThat(objects.get(0).inputs).hasSize(200).allSatisfy(Rows::checkAllEnded);
    }

    @Test
    void objectsSpreadAndOutliveAReloadThatDoesNotWaitForThem() {
        open(1, 3, Long.MAX_VALUE);
        Caller method = caller(Kind.CALLS, "", 0);
        List<Created> objects = new ArrayList<>();
        for (int i = 0; i < 30; i++) {
            world.runFor(10 * MS);
            Created object = new Created(world, List.of(method.plan));
            objects.add(object);
            world.tell(() -> "create", scheduler -> scheduler.define(object.thing));
        }
        world.runFor(SECOND);
        assertThat(world.workers.keySet())
                .allSatisfy(worker -> assertThat(worker.objects).hasSize(10));

        world.awaited.put("v2", failure -> assertThat(failure).isNull());
        world.tell(() -> "reload", scheduler -> scheduler.reload("v2"));
        world.runFor(20 * SECOND);
        assertThat(world.awaited).isEmpty();
        for (Created object : objects) {
            Rows.Row row = new Caller(world, Kind.CALLS, method.plan, method.traits, object).call(Fate.FINE, MS);
            world.tell(() -> "close", scheduler -> scheduler.release(object.thing));
            world.runFor(10 * MS);
            assertThat(row.finishes).isOne();
        }
        world.runFor(SECOND);
        assertThat(world.workers.keySet()).hasSize(3).allMatch(worker -> worker.version.equals("v2"));
    }

    @Test
    void callersThatWaitForTheOldCodeDoNotHoldUpOneOfTheNew() {
        open(1, 2, Long.MAX_VALUE);
        Caller fresh = caller(Kind.BATCHES, "v", 0);
        for (int i = 0; i < 20; i++) {
            new Caller(world, Kind.BATCHES, fresh.plan, fresh.traits).batches(100, 1, () -> Fate.FINE, () -> 200 * MS);
        }
        world.runFor(5 * SECOND);
        world.awaited.put("v2", failure -> assertThat(failure).isNull());
        world.tell(() -> "reload", scheduler -> scheduler.reload("v2"));
        world.runFor(10 * SECOND);

        fresh.batches(1, 1, () -> Fate.FINE, () -> MS);
        world.runFor(5 * SECOND);
        assertThat(fresh.longestWait).isBetween(1L, 50 * MS);
    }

    /** Makes a call whose callback calls the next method and waits for it, and so on. Every input is added to a list. */
    private Rows nest(List<Caller> methods, Job within, List<Rows> made) {
        Caller method = methods.get(0);
        Caller caller =
                within == null ? method : new Caller(world, Kind.CALLS, method.plan, method.traits, method.object);
        caller.within = within;
        Rows.Row row = caller.call(Fate.FINE, MS);
        if (methods.size() > 1) {
            row.callback = (job, done) -> world.after(world.between(0, 3 * MS), () -> {
                Rows inner = nest(methods.subList(1, methods.size()), job, made);
                inner.onEnd = () -> world.after(0, done);
            });
        }
        made.add(caller.inputs.get(caller.inputs.size() - 1));
        return made.get(made.size() - 1);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void nestedCallsAllEndOnFewProcessesUnlessTheyNestWithoutEnd(int size) {
        open(size, size, Long.MAX_VALUE);
        Caller method = caller(Kind.CALLS, "c", 0);
        List<Rows> made = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            nest(Collections.nCopies(3, method), null, made);
        }
        world.runFor(9 * SECOND);
        assertThat(made).hasSize(600).allSatisfy(Rows::checkAllEnded).allMatch(each -> each.refusal == null);
        assertThat(world.workers).hasSizeLessThanOrEqualTo(3 * size + 1);

        nest(Collections.nCopies(100, method), null, made);
        world.runFor(60 * SECOND);
        assertThat(made).allSatisfy(Rows::checkAllEnded);
        assertThat(made.get(made.size() - 1).refusal).hasMessageContaining("Nest fewer calls");
        assertThat(world.workers).hasSize(size);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void objectsThatCallEachOtherAtRandomNeverDeadlock(int size) {
        open(size, size, Long.MAX_VALUE);
        Caller method = caller(Kind.CALLS, "c", 0);
        List<Caller> objects = new ArrayList<>();
        for (int i = 0; i < 12; i++) {
            world.runFor(10 * MS);
            Created object = new Created(world, List.of(method.plan));
            objects.add(new Caller(world, Kind.CALLS, method.plan, method.traits, object));
            world.tell(() -> "create", scheduler -> scheduler.define(object.thing));
        }
        world.runFor(SECOND);
        List<Rows> made = new ArrayList<>();
        every(
                5 * MS,
                world.now + 3 * SECOND,
                () -> nest(List.of(anyOf(objects), anyOf(objects), anyOf(objects)), null, made));
        world.runFor(60 * SECOND);
        assertThat(made).allSatisfy(Rows::checkAllEnded);
        assertThat(made.stream().filter(each -> each.refusal != null))
                .isNotEmpty()
                .allSatisfy(each -> assertThat(each.refusal).hasMessageContaining("would deadlock"));
    }

    @Test
    void aCallForNewCodeFailsIfNoWorkerCanBeForkedWithIt() {
        open(new World(1, 2, Long.MAX_VALUE, true, false));
        Caller old = caller(Kind.CALLS, "", 0);
        world.shortageEnds = world.now + 10 * SECOND;
        code = new Thing("new code", Definition.Kind.LOAD, List.of(), null);
        List<PyFerryException> outcomes = new ArrayList<>();
        world.awaited.put(code, outcomes::add);
        world.tell(() -> "load", scheduler -> scheduler.define(code));
        world.runFor(SECOND / 5);
        List<Rows.Row> rows = List.of(caller(Kind.CALLS, "", 0).call(Fate.FINE, MS), old.call(Fate.FINE, MS));
        rows.get(0).excuses++;
        world.runFor(5 * SECOND);
        assertThat(rows).allMatch(row -> row.ended);
        assertThat(outcomes).singleElement().asString().contains("shortage");

        world.runFor(20 * SECOND);
        assertThat(world.workers.values()).hasSize(3).allMatch(worker -> worker.knows.contains(code));
    }

    @Test
    void aLoadFailsIfEveryWorkerDiesBeforeItBeginsIt() {
        world = new World(1, 2, Long.MAX_VALUE, false, false);
        world.diesOnConnecting = true;
        Thing load = new Thing("code", Definition.Kind.LOAD, List.of(), null);
        List<PyFerryException> outcomes = new ArrayList<>();
        world.awaited.put(load, outcomes::add);
        world.tell(() -> "load", scheduler -> scheduler.define(load));
        world.runFor(10 * SECOND);
        assertThat(outcomes).singleElement().isInstanceOf(WorkerCrashedException.class);
    }

    @Test
    void aWorkerAtABreakpointIsLeftAlone() {
        open(new World(1, 1, Long.MAX_VALUE, false, true));
        List<Long> pids = world.scheduler.health().pids();
        Caller method = caller(Kind.CALLS, "", SECOND);
        Rows.Row stopped = method.call(Fate.HANGS_IN_NATIVE_CODE, MS);
        world.runFor(300 * SECOND);
        assertThat(stopped.ended).isFalse();

        stopped.cancelled = true;
        world.runFor(300 * SECOND);
        assertThat(world.scheduler.health().pids()).isEqualTo(pids);
        world.tell(() -> "close", Scheduler::close);
        world.runFor(5 * SECOND);
        assertThat(world.scheduler.isOver()).isTrue();
    }

    @Test
    void extraProcessesEndEvenUnderFullLoad() {
        open(1, 2, Long.MAX_VALUE);
        caller(Kind.JOINT_STREAMS, "", 0).streams(6, 2, () -> Fate.FINE, MS, MS);
        world.runFor(5 * SECOND);
        assertThat(world.workers).hasSize(6);
        caller(Kind.BATCHES, "", 0).batches(100, 1000, () -> Fate.FINE, () -> MS);
        world.runFor(15 * SECOND);
        assertThat(world.workers).hasSize(2);
    }

    @Test
    void oneSlowCallDoesNotMakeTheNextOneLongWork() {
        open(1, 2, Long.MAX_VALUE);
        Caller method = caller(Kind.CALLS, "", 0);
        for (long nanos : new long[] {25 * MS, 25 * MS, 300 * MS}) {
            method.call(Fate.FINE, nanos);
            world.runFor(SECOND);
        }
        for (int i = 0; i < 2; i++) {
            caller(Kind.BULK, "v", 0).batches(1, 1, () -> Fate.FINE, () -> 5 * SECOND);
        }
        world.runFor(10 * MS);
        Rows.Row next = method.call(Fate.FINE, 25 * MS);
        world.runFor(30 * MS);
        assertThat(next.ended).isTrue();
    }

    @Test
    void aCallThatHangsKeepsAwayFromThoseThatAwait() {
        open(1, 2, Long.MAX_VALUE);
        Caller plain = caller(Kind.CALLS, "", 0);
        Caller async = caller(Kind.CALLS, "a", 0);
        plain.call(Fate.FINE, MS);
        every(10 * MS, world.now + SECOND, () -> async.call(Fate.FINE, 300 * MS));
        world.runFor(500 * MS);
        plain.call(Fate.HANGS_IN_NATIVE_CODE, 0);
        world.runFor(SECOND);
        async.inputs.forEach(Rows::checkAllEnded);
    }

    @Test
    void aWorkerThatCannotLoadTakesNoCallAndReplacesNoGoodOne() {
        open(1, 2, 10);
        Caller method = caller(Kind.CALLS, "", 0);
        List<Long> good = world.scheduler.health().pids();
        world.outageEnds = world.now + 10 * SECOND;
        every(10 * MS, world.now + 20 * SECOND, () -> method.call(Fate.FINE, MS));
        world.runFor(3 * SECOND);
        assertThat(world.scheduler.health().pids()).isEqualTo(good);

        world.workers.values().iterator().next().die("is killed from outside", true);
        world.runFor(6 * SECOND);
        assertThat(world.scheduler.health()).matches(health -> health.isReady() && !health.isHealthy());
        assertThat(world.scheduler.health().startFailure().orElseThrow()).hasMessage("outage");
        world.runFor(30 * SECOND);
        assertThat(world.scheduler.health().isHealthy()).isTrue();
        method.inputs.forEach(Rows::checkAllEnded);
    }
}
