package dev.pyferry.spark;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;

/** A job whose function comes from a package that has to be installed first. {@link ClusterTest} submits it. */
public final class PackagesJob {
    private PackagesJob() {}

    public static void main(String[] arguments) throws IOException {
        Path here = Path.of("").toAbsolutePath();
        try (SparkSession spark = SparkSession.builder().getOrCreate()) {
            SparkPython python = SparkPython.builder(spark)
                    .packages(Wheels.motto(here).toString())
                    .workDirectory(here.resolve("environments"))
                    .build();
            ClusterJob.print(
                    "motto",
                    spark.range(0, 2, 1, 2).select(python.udf("motto:motto").apply()));
        }
    }
}
