package dev.pyferry.spark.internal.catalyst;

import dev.pyferry.spark.internal.pools.Host;
import dev.pyferry.spark.internal.pools.Pools;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.SparkEnv;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.util.Utils;

/** Asks Spark about the driver or executor that runs in this JVM. */
final class Hosts {
    private static final Pattern CORES = Pattern.compile(" --cores (\\d+)");
    private static final Set<SparkContext> WATCHED = Collections.newSetFromMap(new WeakHashMap<>());

    private Hosts() {}

    static Host current() {
        SparkConf conf = SparkEnv.get().conf();
        String python = conf.get("spark.pyspark.python", null);
        int cores = executorCores(System.getProperty("sun.java.command", ""));
        if (SparkEnv.get().executorId().equals(SparkContext$.MODULE$.DRIVER_IDENTIFIER())) {
            python = conf.get("spark.pyspark.driver.python", python);
            cores = Utils.isLocalMaster(conf)
                    ? SparkContext$.MODULE$.numDriverCores(conf.get("spark.master"), conf)
                    : 0;
        }
        int tasks = (int) Math.ceil(cores / conf.getDouble("spark.task.cpus", 1));
        return new Host(tasks, python, Path.of(Utils.getLocalDir(conf)));
    }

    /**
     * Standalone, YARN and Kubernetes all tell an executor its cores on its command line. Spark's settings have them only
     * if the job chose them, and the machine's own may be shared with many other executors.
     */
    static int executorCores(String command) {
        Matcher given = CORES.matcher(command);
        return given.find() ? Integer.parseInt(given.group(1)) : 1;
    }

    /**
     * Closes the idle pools when the application ends. Spark removes their files at that point, and a driver's JVM,
     * unlike an executor's, may go on to run another application.
     */
    static synchronized void closePoolsWith(SparkContext context) {
        if (WATCHED.add(context)) {
            context.addSparkListener(new SparkListener() {
                @Override
                public void onApplicationEnd(SparkListenerApplicationEnd end) {
                    Pools.closeIdle(0);
                }
            });
        }
    }
}
