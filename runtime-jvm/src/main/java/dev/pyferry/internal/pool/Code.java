package dev.pyferry.internal.pool;

import dev.pyferry.internal.protocol.Json;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One version of the user's code, as the notes that workers have made of it. A reload starts a new version.
 *
 * <p>The host does not read the notes. It keeps the first for each key, and sends all of them with every load. In them
 * pyferry's worker keeps the source of each file and the target of each link, so that later workers need no disk. A
 * new load must therefore go to one worker, and its reply be learnt, before it goes to the others.
 */
final class Code {
    private final Map<String, Object> notes = new ConcurrentHashMap<>();

    Json pin(Json request) {
        return request.text("op").equals("load") ? request.with("files", new Json(Map.copyOf(notes))) : request;
    }

    void learn(Json reply) {
        reply.object("files").fields().forEach(notes::putIfAbsent);
        reply.list("forgotten", String.class).forEach(notes::remove);
    }
}
