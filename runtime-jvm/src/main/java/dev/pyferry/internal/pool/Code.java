package dev.pyferry.internal.pool;

import dev.pyferry.internal.protocol.Json;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One version of the user's code, as the notes that workers have made of it. A reload starts a new version.
 *
 * <p>Only a {@link Watcher} reads the notes. The host keeps the first for each key, and sends all of them with every load. In them
 * pyferry's worker keeps the source of each file and the target of each link, so that later workers need no disk. A
 * new load must therefore go to one worker, and its reply be learnt, before it goes to the others.
 */
final class Code {
    private static final String SOURCE = "source:";

    private final Map<String, Object> notes = new ConcurrentHashMap<>();

    Json pin(Json load) {
        return load.with("files", new Json(Map.copyOf(notes)));
    }

    /** The source of each pinned file, compressed and in Base64. */
    Map<Path, String> sources() {
        Map<Path, String> sources = new HashMap<>();
        notes.forEach((key, note) -> {
            if (key.startsWith(SOURCE)) {
                sources.put(Path.of(key.substring(SOURCE.length())), note.toString());
            }
        });
        return sources;
    }

    void learn(Json reply) {
        reply.object("files").fields().forEach(notes::putIfAbsent);
        reply.list("forgotten", String.class).forEach(notes::remove);
    }
}
