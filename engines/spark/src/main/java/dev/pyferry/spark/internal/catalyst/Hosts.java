package dev.pyferry.spark.internal.catalyst;

import dev.pyferry.spark.internal.pools.Host;
import dev.pyferry.spark.internal.pools.Pools;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.SparkEnv;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.util.Utils;

/** The driver or executor that this JVM is. */
final class Hosts {
    private static final Set<SparkContext> WATCHED = Collections.newSetFromMap(new WeakHashMap<>());

    private Hosts() {}

    static Host current() {
        SparkConf conf = SparkEnv.get().conf();
        String python = conf.get("spark.pyspark.python", null);
        int cores = conf.getInt("spark.executor.cores", Runtime.getRuntime().availableProcessors());
        if (SparkEnv.get().executorId().equals(SparkContext$.MODULE$.DRIVER_IDENTIFIER())) {
            python = conf.get("spark.pyspark.driver.python", python);
            cores = Utils.isLocalMaster(conf)
                    ? SparkContext$.MODULE$.numDriverCores(conf.get("spark.master"), conf)
                    : 0;
        }
        int tasks = (int) Math.ceil(cores / conf.getDouble("spark.task.cpus", 1));
        return new Host(tasks, python, Path.of(Utils.getLocalDir(conf)));
    }

    /** A driver, unlike an executor, may live on after its application, whose end removes the pools' files. */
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
