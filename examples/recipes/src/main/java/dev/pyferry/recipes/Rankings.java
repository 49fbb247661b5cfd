package dev.pyferry.recipes;

import dev.pyferry.Groups;
import dev.pyferry.PythonPool;
import dev.pyferry.Records;
import dev.pyferry.Udf;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Ranks the rows of each group, and then reduces each group to one value. */
public final class Rankings {
    record Sale(String store, String seller, double amount) {}

    record Ranked(String store, String seller, double amount, int place) {}

    record Summary(String store, double median) {}

    private static final List<Sale> SALES = List.of(
            new Sale("north", "Ada", 120),
            new Sale("south", "Bo", 80),
            new Sale("north", "Cy", 300),
            new Sale("north", "Di", 100),
            new Sale("south", "Eve", 95),
            new Sale("north", "Flo", 100));

    private Rankings() {}

    public static void main(String[] arguments) {
        try (PythonPool pool = PythonPool.builder().path(Path.of("python")).build()) {
            Groups byStore = Groups.by("store");
            ArrowReader ranked = pool.udf("rankings:rank").mapGroups(Records.of(Sale.class, SALES), byStore);
            Records.stream(Ranked.class, ranked).forEach(System.out::println);

            Udf median = pool.udf("rankings:median");
            ArrowReader summaries = pool.aggregate(
                    Records.of(Sale.class, SALES), byStore, median.of("amount").as("median"));
            Records.stream(Summary.class, summaries).forEach(System.out::println);
        }
    }
}
