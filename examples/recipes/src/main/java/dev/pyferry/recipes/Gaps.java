package dev.pyferry.recipes;

import dev.pyferry.Groups;
import dev.pyferry.PythonPool;
import dev.pyferry.Records;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** Fills missing values group by group. The rows may come in any order. */
public final class Gaps {
    record Reading(String sensor, int hour, @Nullable Double celsius) {}

    private static final List<Reading> READINGS = List.of(
            new Reading("attic", 4, 18.0),
            new Reading("cellar", 0, null),
            new Reading("attic", 0, 10.0),
            new Reading("cellar", 1, 8.0),
            new Reading("attic", 1, null),
            new Reading("cellar", 2, null),
            new Reading("cellar", 3, 7.0));

    private Gaps() {}

    public static void main(String[] arguments) {
        try (PythonPool pool = PythonPool.builder().path(Path.of("python")).build()) {
            Groups bySensor = Groups.by("sensor").orderBy("hour");
            ArrowReader filled = pool.udf("gaps:fill").mapGroups(Records.of(Reading.class, READINGS), bySensor);
            Records.stream(Reading.class, filled).forEach(System.out::println);
        }
    }
}
