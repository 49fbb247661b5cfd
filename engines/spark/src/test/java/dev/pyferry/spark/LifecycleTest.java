package dev.pyferry.spark;

import static dev.pyferry.spark.Waits.await;
import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.spark.internal.pools.Pools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LifecycleTest extends Local {
    @TempDir
    Path directory;

    private String value(SparkUdf udf) {
        return text(spark.range(1).select(udf.apply())).get(0);
    }

    @Test
    void allTasksJobsAndSessionsShareOnePool() {
        Set<String> pids = new HashSet<>();
        for (int job = 0; job < 2; job++) {
            var session = spark.newSession();
            SparkUdf pid = SparkPython.builder(session).path(UDFS).build().udf("trouble:place");
            pids.addAll(text(session.range(0, 8, 1, 8).select(pid.apply(col("id")))));
        }

        assertThat(pids).hasSizeBetween(1, 2);
    }

    @Test
    void anotherReleaseOfSparkIsRefusedByName() {
        refused(
                () -> SparkPython.checkVersion("3.5.6"),
                "Spark 3.5.6, but this release of pyferry-spark runs only on Spark 4.3");
        refused(() -> SparkPython.checkVersion("4.30.0"), "Spark 4.30.0");
    }

    @Test
    @Tag("tooling")
    void packagesAreInstalledForTheDriverAndTheTasks() throws IOException {
        SparkPython installing = SparkPython.builder(spark)
                .packages(Wheels.motto(directory).toString())
                .workDirectory(directory.resolve("work"))
                .build();

        try {
            assertThat(value(installing.udf("motto:motto"))).isEqualTo("installed");
        } finally {
            Pools.closeIdle(0);
        }
        refused(() -> python.udf("motto:motto"), "motto");
    }

    @Test
    void changedFilesRunInANewPoolAndOldPoolsEnd() throws IOException {
        Files.writeString(directory.resolve("version.py"), """
                import os, pathlib
                def version() -> str:
                    return f"{pathlib.Path(__file__).with_name('version.txt').read_text()} {os.getpid()} {__file__}"
                """);
        SparkPython changing =
                SparkPython.builder(spark).path(directory).workers(1).build();
        List<SparkUdf> udfs = new ArrayList<>();
        List<String[]> answers = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            Files.writeString(directory.resolve("version.txt"), "v" + i);
            udfs.add(changing.udf("version:version"));
            answers.add(value(udfs.get(i)).split(" ", 3));
        }

        assertThat(answers).extracting(answer -> answer[0]).containsExactly("v0", "v1", "v2", "v3", "v4");
        assertThat(answers)
                .extracting(
                        answer -> ProcessHandle.of(Long.parseLong(answer[1])).isPresent())
                .containsExactly(false, false, true, true, true);
        assertThat(answers)
                .extracting(answer -> Files.exists(Path.of(answer[2])))
                .containsExactly(false, false, true, true, true);
        assertThat(value(udfs.get(0))).as("a function keeps its version").startsWith("v0 ");
    }

    @Test
    void resourcesAndVariablesTravelButHiddenDirectoriesDoNot() throws IOException {
        Files.createFile(Files.createDirectory(directory.resolve(".venv")).resolve("large"));
        Files.writeString(directory.resolve("look.py"), """
                import os, trouble
                def look() -> str:
                    return f"{os.listdir(os.path.dirname(__file__))} {trouble.invert(2)} {os.environ['COLOUR']}"
                """);
        SparkPython looking = SparkPython.builder(spark)
                .path(directory)
                .resource(getClass(), "/udfs/trouble.py")
                .env("COLOUR", "red")
                .workers(1)
                .build();

        assertThat(value(looking.udf("look:look"))).isEqualTo("['look.py'] 0.5 red");
    }

    @Test
    void badSettingsAreRejected() {
        SparkPythonBuilder builder = SparkPython.builder(spark);

        assertThatThrownBy(() -> builder.path(directory.resolve("absent"))).hasMessageContaining("not a directory");
        assertThatThrownBy(() -> builder.workers(0)).hasMessageContaining("workers");
        refused(() -> builder.resource(getClass(), "absent.py"), "no resource");
        assertThatThrownBy(() -> builder.python(Path.of("/no/python")).build().udf("os:getpid"))
                .hasMessageContaining("/no/python");
    }

    @ParameterizedTest
    @ValueSource(strings = {"trouble:forever", "trouble:forever_in_a_generator"})
    void aCancelledJobStopsItsPythonEvenIfSparkDoesNotInterruptIt(String function) throws InterruptedException {
        SparkUdf forever = python.udf(function).with("signals", directory.toString());
        CompletableFuture<?> job = CompletableFuture.runAsync(
                () -> {
                    spark.sparkContext().setJobGroup("doomed", "", false);
                    text(spark.range(0, 1, 1, 1).select(forever.apply(col("id"))));
                },
                task -> new Thread(task).start());
        await(() -> directory.toFile().list().length == 1 || job.isDone());
        spark.sparkContext().cancelJobGroup("doomed");

        assertThatThrownBy(job::join).hasMessageContaining("cancelled");
        await(() -> directory.toFile().list().length == 0);
    }

    @Test
    void aTaskThatStopsReadingEndsItsStream() {
        SparkUdf total = python.udf("shapes:running_total");

        assertThat(spark.range(0, Long.MAX_VALUE, 1, 1)
                        .select(total.apply(col("id")).as("total"))
                        .filter("total > 2")
                        .head()
                        .getLong(0))
                .isEqualTo(3);
    }
}
