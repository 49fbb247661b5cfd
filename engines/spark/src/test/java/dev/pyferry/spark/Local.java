package dev.pyferry.spark;

import static dev.pyferry.spark.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.BindingException;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.util.ArrowUtils;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;

/** One Spark in this JVM for all the tests, since it takes seconds to start. Each test gets a session of its own. */
abstract class Local {
    static final Path UDFS = Path.of(System.getProperty("repository.root"), "engines/spark/src/test/resources/udfs");

    private static final SparkSession SHARED = SparkSession.builder()
            .master("local[2]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.sql.shuffle.partitions", 2)
            .config("spark.sql.session.timeZone", "UTC")
            .config("spark.sql.warehouse.dir", new File("target/warehouse").getAbsolutePath())
            .config("spark.pyspark.python", System.getProperty("test.python"))
            .getOrCreate();

    final SparkSession spark = SHARED.newSession();
    final SparkPython python = SparkPython.builder(spark).path(UDFS).build();

    @AfterEach
    void nothingLeaks() throws InterruptedException {
        // A job that fails does not wait for its other tasks.
        await(() -> ArrowUtils.rootAllocator().getChildAllocators().isEmpty());
        assertThat(ArrowUtils.rootAllocator().getAllocatedMemory()).isZero();
    }

    static List<String> text(Dataset<Row> rows) {
        return rows.collectAsList().stream().map(row -> row.mkString(" ")).toList();
    }

    static void refused(ThrowingCallable call, String cause) {
        assertThatThrownBy(call).isInstanceOf(BindingException.class).hasMessageContaining(cause);
    }
}
