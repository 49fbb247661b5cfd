package dev.pyferry.internal.scheduler;

import dev.pyferry.PyFerryException;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The rules of a pool that preloads. A template is a process that is told loads and gets no job. Every worker is forked
 * from the template of its version of the code, and has the loads that the template had at that moment.
 *
 * <p>A worker is never told a load. One that lacks a load is stale, so {@link Fleet} replaces it as it would for a
 * reload. So is one whose template has died or is worn out, since it shares no memory with the forks of the next.
 *
 * <p>A fork is a request like any other, so it waits for the template's loads, and has the same deadline.
 */
final class Templates {
    private final State state;
    private final Catalog catalog;
    private final Fleet fleet;
    private final Supplier<Definition> forks;

    Templates(State state, Catalog catalog, Fleet fleet, Supplier<Definition> forks) {
        this.state = state;
        this.catalog = catalog;
        this.fleet = fleet;
        this.forks = forks;
    }

    static boolean isOutdated(Worker worker) {
        Worker template = worker.template;
        return template != null
                && (!isUsable(template) || worker.untold.stream().anyMatch(Templates::isProvenLoad));
    }

    /** Whether the worker can never run a plan, since it was forked before the plan's code was loaded. */
    static boolean cameBefore(Worker worker, Definition plan) {
        return worker.template != null
                && worker.untold.stream().anyMatch(each -> isProvenLoad(each) && plan.dependsOn(each));
    }

    private static boolean isProvenLoad(Definition definition) {
        return definition.kind == Definition.Kind.LOAD && definition.proven;
    }

    private static boolean isUsable(Worker worker) {
        return worker.isTemplate && !worker.wornOut && worker.state != Worker.State.STOPPING;
    }

    private static boolean waitsForFork(Worker worker) {
        return worker.state == Worker.State.LAUNCHING && !worker.isTemplate && worker.template == null;
    }

    private List<Worker> waiting(Object version) {
        return state.workers.stream()
                .filter(worker -> waitsForFork(worker) && worker.version.equals(version))
                .toList();
    }

    /** Starts the templates that new workers need, asks them for forks, and stops those that nobody needs. */
    void advance() {
        // By index, since a new template joins the list.
        for (int i = 0; i < state.workers.size(); i++) {
            Worker worker = state.workers.get(i);
            if (waitsForFork(worker)) {
                fork(worker);
            } else if (worker.state == Worker.State.TEMPLATE
                    && (worker.wornOut || !worker.version.equals(state.version))) {
                retire(worker);
            }
        }
    }

    private void fork(Worker worker) {
        Worker template = state.workers.stream()
                .filter(each -> isUsable(each) && each.version.equals(worker.version))
                .findFirst()
                .orElseGet(() -> fleet.launch(new Worker(worker.version, worker.trial, true)));
        if (template.state == Worker.State.TEMPLATE && catalog.hasToldAll(template)) {
            template.admitted = true;
            worker.template = template;
            worker.fork = forks.get();
            worker.told.addAll(template.told);
            worker.untold.removeAll(template.told);
            catalog.ask(template, worker.fork);
        }
    }

    /**
     * Stops a template that is no longer needed, but only after its forks have ended, since it is the parent that has
     * to reap them.
     */
    private void retire(Worker template) {
        template.wornOut |= state.workers.stream()
                .noneMatch(worker -> !worker.isTemplate
                        && worker.version.equals(template.version)
                        && worker.state.compareTo(Worker.State.STARTING) <= 0);
        if (template.wornOut
                && template.asked == null
                && state.workers.stream().noneMatch(worker -> template.equals(worker.template))) {
            fleet.dismiss(template, null);
        }
    }

    void replied(Worker template, Definition definition, @Nullable PyFerryException failure) {
        Worker forked = forkedBy(definition);
        if (forked != null && failure == null) {
            state.emit(new Action.Start(forked));
        } else if (forked != null) {
            notForked(forked, Objects.requireNonNull(failure));
        } else {
            catalog.replied(template, definition, failure);
            // Only code that has loaded before leaves a defect. Workers forked without that code could not replace the
            // present ones, so this template is of no use.
            if (failure != null && !template.defects.isEmpty()) {
                fleet.dismiss(template, null);
                fleet.failed(template, failure);
                giveUp(template.version, failure);
            }
        }
    }

    /**
     * Fails the workers that waited for a template which has died or did not start. {@link Fleet} has counted that
     * failure already.
     */
    void lost(Worker template, PyFerryException cause) {
        Worker forked = template.asked == null ? null : forkedBy(template.asked);
        if (forked != null) {
            notForked(forked, cause);
        } else if (!template.admitted && !template.dismissed) {
            giveUp(template.version, cause);
        }
    }

    private @Nullable Worker forkedBy(Definition request) {
        return state.workers.stream()
                .filter(worker -> request.equals(worker.fork))
                .findFirst()
                .orElse(null);
    }

    private void notForked(Worker worker, PyFerryException failure) {
        state.workers.remove(worker);
        fleet.failed(worker, failure);
    }

    /** Drops the workers that waited for a failed template. They do not count as failed starts of their own. */
    private void giveUp(Object version, PyFerryException failure) {
        for (Worker worker : waiting(version)) {
            state.workers.remove(worker);
            state.emit(new Action.Settle(worker.trial ? version : worker, true, failure));
        }
    }

    /** Drops the workers that have not been forked yet. They have no process whose death would remove them. */
    void close() {
        catalog.abortLoads(Scheduler.closed());
        state.workers.removeIf(Templates::waitsForFork);
    }
}
