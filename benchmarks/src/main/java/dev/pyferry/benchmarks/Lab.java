package dev.pyferry.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the sides run in: Python environments, which are cached, and a directory that lasts for one run. */
public final class Lab implements AutoCloseable {
    private static final List<String> LIBRARIES = List.of("numpy", "pandas", "pyarrow");
    private static final List<String> WITH_POLARS = words(LIBRARIES, "polars");

    private final Path home;
    private final Path python;
    private final List<String> versions;
    private final Path scratch;
    private final Thread cleanUpOnInterrupt = new Thread(this::deleteScratch);
    private final Map<List<String>, Path> environments = new HashMap<>();
    private final Set<String> built = new HashSet<>();
    private @Nullable Side inputs;

    /** Builds the environment of pyferry and the floor, if the checkout does not have it yet. */
    static Lab open(Path home) throws IOException {
        return new Lab(home, environment(home, WITH_POLARS), WITH_POLARS);
    }

    public Lab(Path home, Path python) throws IOException {
        this(home, python, LIBRARIES);
    }

    private Lab(Path home, Path python, List<String> libraries) throws IOException {
        this.home = home;
        this.python = python;
        versions = List.of(runScript("versions.py", libraries).split(" "));
        scratch = Files.createTempDirectory("pyferry-bench");
        Runtime.getRuntime().addShutdownHook(cleanUpOnInterrupt);
    }

    /** The interpreter of pyferry and the floor. */
    public Path python() {
        return python;
    }

    /** The version of Python, and then a requirement for each library. */
    public List<String> versions() {
        return versions;
    }

    /** Installs a peer, and gives its interpreter. */
    Path install(String peer) throws IOException {
        return install(List.of(peer));
    }

    /** The same, with the very libraries that pyferry's functions run on. */
    public Path installWithLibraries(String peer) throws IOException {
        return pythonWith(List.of(peer));
    }

    /** The interpreter for a function that imports these packages too. */
    Path pythonWith(List<String> packages) throws IOException {
        return packages.isEmpty() ? python : install(words(packages, versions.subList(1, versions.size())));
    }

    /** A requirement for the version that {@link #pythonWith} has of each of the packages. */
    List<String> pinned(List<String> packages) throws IOException {
        String found = run(command(pythonWith(packages), script("versions.py"), packages));
        return Stream.of(found.split(" ")).skip(1).toList();
    }

    private Path install(List<String> packages) throws IOException {
        Path interpreter = environments.get(packages);
        if (interpreter == null) {
            interpreter = environment(home, packages);
            environments.put(packages, interpreter);
        }
        return interpreter;
    }

    /** Packages a module that the launcher leaves out, and gives its target directory. */
    Path build(String module) throws IOException {
        if (!built.contains(module)) {
            run(command("mvn", "-B", "-q", "-Dquick", "-Psidecars", "-f", home, "-pl", module, "-am", "package"));
            built.add(module);
        }
        return home.resolve(module).resolve("target");
    }

    public Path script(String name) {
        return home.resolve("benchmarks/python").resolve(name);
    }

    public Path file(String name) {
        return scratch.resolve(name);
    }

    /** Replaces the last input. The columns are of the kinds in columns.py. */
    public Path writeInput(int rows, List<String> columns) throws IOException {
        return Path.of(askInputs("generate", file("input.arrows").toString(), rows, columns));
    }

    /** Copies an input to so many Parquet files. */
    List<String> partition(Path input, int count) throws IOException {
        List<String> files = IntStream.range(0, count)
                .mapToObj(index -> input + "." + index + ".parquet")
                .toList();
        askInputs("partition", input.toString(), files);
        return files;
    }

    private String askInputs(String request, Object... arguments) throws IOException {
        if (inputs == null || inputs.hasEnded()) {
            inputs = start(command(python, script("inputs.py")));
        }
        return inputs.ask(request, Request.JSON.writeValueAsString(arguments));
    }

    /** Returns what the script prints. */
    public String runScript(String name, Object... arguments) throws IOException {
        return run(command(python, script(name), words(arguments)));
    }

    /** A command in which each list stands for its elements. */
    public ProcessBuilder command(Object... words) {
        ProcessBuilder command = new ProcessBuilder(words(words));
        command.environment().put("JAVA_HOME", System.getProperty("java.home"));
        command.environment().put("PYTHONPATH", script("").toString());
        command.environment().put(Pools.PYTHON, python.toString());
        command.environment().put(Pools.FUNCTIONS, script("").toString());
        return command;
    }

    /** A JVM with default settings, apart from the given options and what Arrow's file readers need. */
    ProcessBuilder java(List<String> options, List<Path> jars, String mainClass, Object... arguments) {
        return command(
                Path.of(System.getProperty("java.home"), "bin", "java"),
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                options,
                "-cp",
                String.join(File.pathSeparator, words(jars, System.getProperty("java.class.path"))),
                Lab.class.getPackageName() + "." + mainClass,
                List.of(arguments));
    }

    public Side start(ProcessBuilder command) throws IOException {
        return new Side(command, Files.createTempFile(scratch, "side", ".log"));
    }

    @Override
    public void close() throws IOException {
        Runtime.getRuntime().removeShutdownHook(cleanUpOnInterrupt);
        if (inputs != null) {
            inputs.close();
        }
        deleteScratch();
    }

    private void deleteScratch() {
        try (Stream<Path> files = Files.walk(scratch)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static Path environment(Path home, List<String> packages) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(words(
                "python3",
                "-I",
                home.resolve("worker-python/src/pyferry/environment.py"),
                home.resolve(".pyferry/environments"),
                packages.stream().map(name -> "--package=" + name).toList()));
        // Jep is compiled against a JDK as it is installed.
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        try {
            return Path.of(run(builder));
        } catch (BenchException failure) {
            throw new BenchException(String.join(", ", packages) + " could not be installed");
        }
    }

    /** Returns what the command prints. */
    static String run(ProcessBuilder command) throws IOException {
        Process process = command.redirectError(ProcessBuilder.Redirect.INHERIT).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw new BenchException("this command failed: " + String.join(" ", command.command()) + "\n" + output);
        }
        return output.strip();
    }

    private static List<String> words(Object... parts) {
        List<String> words = new ArrayList<>();
        for (Object part : parts) {
            (part instanceof List<?> list ? list : List.of(part)).forEach(word -> words.add(word.toString()));
        }
        return words;
    }
}
