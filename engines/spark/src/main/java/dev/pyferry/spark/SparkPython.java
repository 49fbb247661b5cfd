package dev.pyferry.spark;

import dev.pyferry.BindingException;
import dev.pyferry.spark.internal.catalyst.Queries;
import dev.pyferry.spark.internal.pools.Code;
import dev.pyferry.spark.internal.pools.Counts;
import dev.pyferry.spark.internal.pools.Definition;
import dev.pyferry.spark.internal.pools.PoolSettings;
import dev.pyferry.spark.internal.pools.Shipment;
import java.util.List;
import java.util.SortedMap;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * The Python code of a Spark job, and the settings of the pool that runs it on each executor. It lives on the driver, is
 * safe to share between threads, and needs no closing.
 *
 * <pre>{@code
 * SparkPython python = SparkPython.builder(spark).path(Path.of("udfs")).build();
 * SparkUdf celsius = python.udf("weather:celsius");
 * readings.withColumn("celsius", celsius.apply(col("fahrenheit"))).show();
 * }</pre>
 *
 * The driver starts one worker as well, to read hints and check calls, so it needs the same Python packages.
 */
public final class SparkPython {
    private static final String SUPPORTED = "4.3";

    private final SparkSession spark;
    private final Code code;
    private final PoolSettings settings;
    private final Counts counts = new Counts();
    private @Nullable Shipment shipped;

    SparkPython(SparkSession spark, Code code, PoolSettings settings) {
        this.spark = spark;
        this.code = code;
        this.settings = settings;
        spark.sparkContext().register(counts, "pyferry counters");
    }

    /** Starts the settings. Spark Connect has no executors within reach, so the session must be a classic one. */
    public static SparkPythonBuilder builder(SparkSession spark) {
        checkVersion(spark.version());
        Queries.adopt(spark);
        return new SparkPythonBuilder(spark);
    }

    /**
     * Must run before any use of Spark's planner, whose classes change with each minor release and may fail to link.
     */
    static void checkVersion(String version) {
        if (!version.startsWith(SUPPORTED + ".")) {
            throw new BindingException("This is Spark " + version
                    + ", but this release of pyferry-spark runs only on Spark " + SUPPORTED + ".");
        }
    }

    /**
     * Loads the function {@code "module:name"} from the files as they are now. The function keeps that version of them.
     *
     * @throws BindingException if it cannot be loaded
     */
    public SparkUdf udf(String reference) {
        if (reference.contains(".py:")) {
            throw new BindingException("\"" + reference + "\" names a file, which the executors may not have. Give its"
                    + " directory to path(...), and write module:name.");
        }
        return new SparkUdf(spark, new Definition(ship(), reference, List.of()));
    }

    /**
     * The sums of {@code pyferry.counter} over the tasks that have succeeded with these functions. As with any of Spark's
     * accumulators, a row counts again if Spark computes it again. What a module counts while a worker loads it belongs
     * to no task, and is left out.
     */
    public SortedMap<String, Long> counters() {
        return counts.value();
    }

    private synchronized Shipment ship() {
        byte[] archive = code.pack();
        String digest = Code.digest(archive);
        if (shipped == null || !shipped.digest().equals(digest)) {
            JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
            shipped = new Shipment(settings, digest, context.broadcast(archive), counts);
        }
        return shipped;
    }
}
