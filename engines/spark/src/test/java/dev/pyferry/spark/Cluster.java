package dev.pyferry.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A standalone cluster on loopback, with room for two executors of one core. It ends all that it has started. */
final class Cluster implements AutoCloseable {
    private static final String QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

    private final String python = System.getProperty("spark.python");
    private final Path directory;
    private final List<Process> started = new ArrayList<>();
    private String home;
    private String master = "";

    Cluster(Path directory) {
        this.directory = directory;
    }

    /** A shell command, and the file that has all of its output. */
    record Command(Process process, Path log) {
        String output() throws IOException {
            return new String(Files.readAllBytes(log), UTF_8);
        }

        String finish() throws IOException, InterruptedException {
            int status = process.waitFor();
            assertThat(status).as(output()).isZero();
            return output();
        }

        /** Waits for the output to match, and returns the first group. */
        String await(String regex) throws IOException, InterruptedException {
            while (true) {
                boolean alive = process.isAlive();
                Matcher found = Pattern.compile(regex).matcher(output());
                if (found.find()) {
                    return found.group(1);
                }
                assertThat(alive).as("It ended before %s:%n%s", regex, output()).isTrue();
                Thread.sleep(50);
            }
        }
    }

    void start() throws IOException, InterruptedException {
        Process locate = new ProcessBuilder(python, "-c", "import pyspark; print(pyspark.__path__[0])").start();
        home = new String(locate.getInputStream().readAllBytes(), UTF_8).strip();
        Files.writeString(Files.createDirectory(directory.resolve("conf")).resolve("spark-defaults.conf"), """
                spark.master.rest.enabled false
                spark.ui.enabled false
                spark.ui.showConsoleProgress false
                spark.executor.cores 1
                spark.executor.memory 512m
                spark.cores.max 2
                spark.scheduler.minRegisteredResourcesRatio 1
                spark.scheduler.maxRegisteredResourcesWaitingTime 2m
                spark.shuffle.io.maxRetries 0
                spark.sql.shuffle.partitions 4
                """);
        String daemon = "exec spark-class org.apache.spark.deploy.%s --host 127.0.0.1 --port 0 --webui-port 0 %s";
        master = run(daemon.formatted("master.Master", "")).await("Starting Spark master at (\\S+)\n");
        run(daemon.formatted("worker.Worker", "--cores 2 --memory 1g --work-dir work $MASTER"))
                .await("(Successfully registered)");
    }

    /** Starts a command in the cluster's directory, with Spark on its path and $MASTER and $PYTHON set. */
    Command run(String line) throws IOException {
        Path log = directory.resolve(started.size() + ".log");
        ProcessBuilder builder = new ProcessBuilder("bash", "-c", line)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment()
                .putAll(Map.of(
                        "PATH",
                        home + "/bin:" + System.getenv("PATH"),
                        "JAVA_HOME",
                        System.getProperty("java.home"),
                        "JAVA_TOOL_OPTIONS",
                        QUICK_JVM,
                        "SPARK_HOME",
                        home,
                        "SPARK_CONF_DIR",
                        directory.resolve("conf").toString(),
                        "SPARK_LOCAL_DIRS",
                        directory.resolve("scratch").toString(),
                        "SPARK_LOCAL_IP",
                        "127.0.0.1",
                        "SPARK_SCALA_VERSION",
                        "2.13",
                        "MASTER",
                        master,
                        "PYTHON",
                        python));
        Process process = builder.start();
        started.add(process);
        return new Command(process, log);
    }

    /** A running process that the cluster has started, directly or not. */
    ProcessHandle member(long pid) {
        return family().filter(process -> process.pid() == pid).findFirst().orElseThrow();
    }

    private Stream<ProcessHandle> family() {
        return started.stream().flatMap(process -> Stream.concat(Stream.of(process.toHandle()), process.descendants()));
    }

    @Override
    public void close() {
        List<ProcessHandle> family = family().toList();
        family.forEach(ProcessHandle::destroyForcibly);
        started.forEach(process -> process.onExit().join());
    }
}
