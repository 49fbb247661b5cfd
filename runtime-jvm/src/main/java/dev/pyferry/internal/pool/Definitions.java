package dev.pyferry.internal.pool;

import dev.pyferry.internal.protocol.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * The loads and plans that every worker must know, in order. A worker takes no call while it owes a reply, so a call
 * never meets a worker that lacks its plan, and never spends its own worker time on an import.
 */
final class Definitions {
    /** @param check throws if the reply of a worker with new code will not do for the callers that exist */
    record Definition(Json request, String activity, Consumer<Json> check) {}

    private final Dispatcher dispatcher;
    private final List<Definition> all = new ArrayList<>();

    Definitions(Dispatcher dispatcher) {
        this.dispatcher = dispatcher;
    }

    /** Tells every worker, present and future, without waiting. One that fails says so when the function is called. */
    void add(Definition definition) {
        tellAll(definition, () -> all.add(definition));
    }

    void remove(Json request, Definition undo) {
        tellAll(undo, () -> all.removeIf(definition -> definition.request.equals(request)));
    }

    private void tellAll(Definition definition, Runnable change) {
        List<Runnable> flushes = new ArrayList<>();
        synchronized (dispatcher) {
            change.run();
            for (Worker worker : dispatcher.workers) {
                Call call = ask(worker, definition);
                flushes.add(() -> worker.flush(call));
            }
        }
        flushes.forEach(Runnable::run);
    }

    /** Adds a new worker to the pool, and completes when it has caught up. */
    CompletableFuture<Void> enrol(Worker worker, boolean newCode) {
        List<Call.Request> calls = new ArrayList<>();
        List<CompletableFuture<?>> replies = new ArrayList<>();
        synchronized (dispatcher) {
            dispatcher.workers.add(worker);
            for (Definition definition : all) {
                Call.Request call = ask(worker, definition);
                calls.add(call);
                replies.add(call.reply.thenAccept(reply -> {
                    worker.code.learn(reply);
                    if (newCode) {
                        definition.check.accept(reply);
                    }
                }));
            }
        }
        calls.forEach(worker::flush);
        return CompletableFuture.allOf(replies.toArray(CompletableFuture[]::new));
    }

    private static Call.Request ask(Worker worker, Definition definition) {
        return worker.ask(worker.code.pin(definition.request), definition.activity);
    }
}
