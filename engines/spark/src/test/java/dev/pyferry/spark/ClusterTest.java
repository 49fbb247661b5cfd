package dev.pyferry.spark;

import static dev.pyferry.spark.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.PythonPool;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Jobs on a real cluster, submitted as docs/spark.md says, so with Spark's own Netty, Arrow and class loaders. */
@EnabledIfSystemProperty(named = "spark.python", matches = ".+")
class ClusterTest {
    private static final Path ROOT = Path.of(System.getProperty("repository.root"));

    @TempDir
    static Path directory;

    private static Cluster cluster;

    @BeforeAll
    static void start() throws Exception {
        cluster = new Cluster(directory);
        cluster.start();
        jar(location(SparkPython.class), "pyferry-spark-0.1.0.jar");
        jar(location(PythonPool.class), "pyferry-runtime-0.1.0.jar");
        jar(location(Class.forName("dev.pyferry.internal.protocol.Frame")), "pyferry-protocol-0.1.0.jar");
        Files.writeString(Files.createDirectory(directory.resolve("udfs")).resolve("weather.py"), block("python"));
        tool("jar", "cf", directory.resolve("job.jar"), "-C", location(ClusterJob.class), "dev");
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void theManualsJavaJobRuns() throws Exception {
        Path source = Files.writeString(directory.resolve("Weather.java"), block("java"));
        Path classes = directory.resolve("classes");
        tool("javac", "-proc:none", "-cp", System.getProperty("java.class.path"), "-d", classes, source);
        jar(classes, "weather.jar");

        assertThat(cluster.run(block("sh")).finish()).contains("|spread(celsius)|", "|Oslo|           10.0|");
    }

    @Test
    void theManualsScalaRunsInTheShell() throws Exception {
        Files.writeString(directory.resolve("example.scala"), block("scala"));
        String shell = block("sh")
                .replace("spark-submit", "spark-shell")
                .replace("--class Weather", "")
                .replace("weather.jar", "< example.scala");

        assertThat(cluster.run(shell).finish()).contains("|celsius(f)|", "|     100.0|");
    }

    /** The interpreter comes from PYSPARK_PYTHON here, which only the driver has. */
    @Test
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    void windowsCogroupsTableFunctionsAndPipelinesGivePySparksAnswers() throws Exception {
        String resources = "'" + location(ComparedJob.class) + "'";
        String variable = "PYSPARK_PYTHON=\"$PYTHON\" ";
        String submit = submit(ComparedJob.class)
                .replace("--conf spark.pyspark.python=\"$PYTHON\"", "")
                .strip();
        Cluster.Command judge = cluster.run(variable + "\"$PYTHON\" -B " + resources + "/judge.py");
        String output = cluster.run(variable + submit + " " + resources).finish();

        List<String> expected = answers(judge.finish());
        assertThat(expected).hasSize(24).noneMatch(answer -> answer.endsWith("[]"));
        assertThat(answers(output)).hasSameElementsAs(expected);
        assertThat(output)
                .contains("counters {rows=60}", "ui number of input rows: 60\n", "ui number of output rows: 60\n")
                .containsPattern("ui data sent to Python: [1-9]")
                .containsPattern("ui data received from Python: [1-9]")
                .containsPattern("ui time in the Python function: [\\d.]+ m?s");
    }

    @Test
    @Tag("tooling")
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    void executorsRunAFunctionFromAnInstalledPackage() throws Exception {
        assertThat(cluster.run(submit(PackagesJob.class)).finish()).contains("= motto [installed, installed]");
    }

    @Test
    void theManualsSqlIsAmongTheComparedQueries() throws Exception {
        assertThat(Files.readAllLines(location(ComparedJob.class).resolve("compared.sql")))
                .containsAll(block("sql").lines().toList());
    }

    private static List<String> answers(String output) {
        return output.lines().filter(line -> line.startsWith("= ")).toList();
    }

    private static String submit(Class<?> job) throws IOException {
        return block("sh").replace("Weather", job.getName()).replace("weather.jar", "job.jar");
    }

    @Test
    void aJobSurvivesTheDeathOfAWorkerAndOfAnExecutorAndStopsWhenCancelled() throws Exception {
        FileUtils.copyDirectory(
                location(ClusterJob.class).resolve("udfs").toFile(),
                directory.resolve("own").toFile());
        Cluster.Command job = cluster.run(submit(ClusterJob.class));

        assertThat(answer(job, "scalar")).isEqualTo("[100.0]");
        assertThat(answer(job, "map")).isEqualTo("[500]");
        assertThat(answer(job, "groups")).isEqualTo("[500.0]");
        assertThat(answer(job, "aggregate")).isEqualTo("[0 499.0, 1 500.0]");
        assertThat(answer(job, "stream")).isEqualTo("[0, 8]");
        assertThat(places(answer(job, "places")))
                .as("one worker on each of two executors, for batch jobs and streams alike")
                .hasSize(2)
                .extracting(Place::executor)
                .doesNotHaveDuplicates();

        String cubes = "[1000 " + 499_500L * 499_500L + "]";
        Place first = running(job, "worker");
        cluster.member(first.worker).destroyForcibly();
        assertThat(answer(job, "worker")).isEqualTo(cubes);
        assertThat(job.output()).contains("WorkerCrashedException");
        assertThat(isRunning(first.executor)).isTrue();

        Place second = running(job, "executor");
        cluster.member(second.executor).destroyForcibly();
        assertThat(answer(job, "executor")).isEqualTo(cubes);
        assertThat(job.output()).contains("ExecutorLostFailure");
        await(() -> !isRunning(second.worker));

        Place third = running(job, "cancel");
        proceed(job);
        assertThat(answer(job, "cancelled")).isEqualTo("true");
        await(() -> directory.resolve("cancel").toFile().list().length == 0);
        assertThat(isRunning(third.worker)).as("the call ends, not its worker").isTrue();

        proceed(job);
        List<Place> last = places(answer(job, "after"));
        job.finish();
        await(() -> last.stream().noneMatch(place -> isRunning(place.worker)));
    }

    private record Place(long worker, long executor) {}

    private static List<Place> places(String text) {
        return Pattern.compile("(\\d+)-(\\d+)")
                .matcher(text)
                .results()
                .map(found -> new Place(Long.parseLong(found.group(1)), Long.parseLong(found.group(2))))
                .toList();
    }

    /** Waits until a function has left its sign in the named directory. */
    private static Place running(Cluster.Command job, String name) throws InterruptedException, IOException {
        File signals = directory.resolve(name).toFile();
        await(() -> (signals.exists() && signals.list().length > 0)
                || !job.process().isAlive());
        assertThat(job.process().isAlive()).as(job.output()).isTrue();
        return places(signals.list()[0]).get(0);
    }

    /** An orphan that has ended has no command, but keeps its id where nobody reaps it, as in some containers. */
    private static boolean isRunning(long pid) {
        return ProcessHandle.of(pid)
                .flatMap(process -> process.info().command())
                .isPresent();
    }

    private static String answer(Cluster.Command job, String name) throws IOException, InterruptedException {
        return job.await("= " + name + " (.*)\n");
    }

    private static void proceed(Cluster.Command job) throws IOException {
        job.process().getOutputStream().write('\n');
        job.process().getOutputStream().flush();
    }

    private static String block(String language) throws IOException {
        Matcher block = Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(Files.readString(ROOT.resolve("docs/spark.md")));
        assertThat(block.find()).isTrue();
        return block.group(1);
    }

    private static Path location(Class<?> type) throws Exception {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }

    private static void jar(Path classes, String name) throws IOException {
        if (Files.isDirectory(classes)) {
            tool("jar", "cf", directory.resolve(name), "-C", classes, ".");
        } else {
            Files.copy(classes, directory.resolve(name));
        }
    }

    private static void tool(String name, Object... arguments) {
        String[] words = Stream.of(arguments).map(Object::toString).toArray(String[]::new);
        assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, words))
                .isZero();
    }
}
