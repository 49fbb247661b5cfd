package dev.pyferry.internal.pool;

import dev.pyferry.PyFerryException;
import dev.pyferry.internal.system.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.slf4j.event.Level;

/** Finds the Python that a pool runs, building an environment if the user asked for one. */
final class Interpreter {
    private static final String BUILDER = "environment.py";

    private Interpreter() {}

    static String resolve(Settings settings, WorkDirectory work) {
        String base = settings.python() != null ? settings.python().toString() : discover(settings);
        return settings.environmentArguments().isEmpty() ? base : build(base, settings, work);
    }

    private static String discover(Settings settings) {
        Stream<Path> active = Stream.of("VIRTUAL_ENV", "CONDA_PREFIX")
                .map(name -> settings.env().getOrDefault(name, Objects.requireNonNullElse(System.getenv(name), "")))
                .filter(home -> !home.isEmpty())
                .map(Path::of);
        return Stream.concat(active, Stream.of(Path.of(".venv")))
                .flatMap(home -> Platform.interpreters(home.toAbsolutePath()).stream())
                .filter(Files::isExecutable)
                .map(Path::toString)
                .findFirst()
                .orElse(Platform.PYTHON);
    }

    private static String build(String base, Settings settings, WorkDirectory work) {
        Path given = settings.workDirectory();
        Path cache = (given != null ? given : Path.of(System.getProperty("user.home"), ".cache", "pyferry"))
                .toAbsolutePath();
        Path scratch = work.create(BUILDER);
        // The script writes the interpreter's path to a file, since a sitecustomize module may print anything to
        // stdout.
        Path answer = scratch.resolve("answer");
        List<String> command = new ArrayList<>(List.of(
                base,
                "-I",
                "-B",
                scratch.resolve(BUILDER).toString(),
                cache.resolve("environments").toString(),
                "--answer",
                answer.toString()));
        command.addAll(settings.environmentArguments());
        ProcessBuilder builder = new ProcessBuilder(command).redirectOutput(ProcessBuilder.Redirect.DISCARD);
        Map<String, String> env = builder.environment();
        if (given != null) {
            // The installers would write to the temporary and home directories, which may be read-only.
            env.put("TMPDIR", scratch.toString());
            env.putIfAbsent("PIP_CACHE_DIR", cache.resolve("downloads/pip").toString());
            env.putIfAbsent("UV_CACHE_DIR", cache.resolve("downloads/uv").toString());
        }
        env.putAll(settings.env());
        Process process = WorkerProcess.start(builder);
        Output log = new Output(process.getErrorStream(), "environment", Level.INFO, new LogContexts());
        try {
            if (process.waitFor() != 0) {
                throw new PyFerryException("Could not build the Python environment:\n" + log.finish());
            }
            return Files.readString(answer);
        } catch (InterruptedException e) {
            process.descendants().forEach(ProcessHandle::destroy);
            throw Threads.interrupted(e);
        } catch (IOException e) {
            throw new PyFerryException("Could not build the Python environment: " + e, e);
        } finally {
            process.destroy();
        }
    }
}
