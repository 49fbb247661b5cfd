package dev.pyferry.internal.plan;

import dev.pyferry.internal.protocol.Json;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The keyword arguments that every call of a function gets. While it is reachable, so are its broadcasts. */
public final class BoundValues {
    public static final BoundValues NONE = new BoundValues(Json.EMPTY, List.of());

    /** For each name, a pickled value or the id of a broadcast. */
    final Json values;

    final List<Library.Hold> broadcasts;
    final Plans plans = new Plans();

    private BoundValues(Json values, List<Library.Hold> broadcasts) {
        this.values = values;
        this.broadcasts = broadcasts;
    }

    public BoundValues with(String keyword, Value value) {
        return new BoundValues(values.with(keyword, value.toJson()), broadcasts);
    }

    public BoundValues with(String keyword, Library.Hold broadcast) {
        return new BoundValues(
                values.with(keyword, Json.EMPTY.with("broadcast", broadcast.request.id())),
                Stream.concat(broadcasts.stream(), Stream.of(broadcast)).toList());
    }

    Set<String> keywords() {
        return values.fields().keySet();
    }
}
