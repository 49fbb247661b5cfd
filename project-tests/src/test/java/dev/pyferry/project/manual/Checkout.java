package dev.pyferry.project.manual;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;

/** A directory that looks to an example like a clone that has been built, and in which it may write. */
record Checkout(Path directory) {
    static final Path ROOT = Path.of(System.getProperty("repository.root"));
    static final Path PYTHON = Path.of(System.getProperty("test.python"));
    static final String CLASS_PATH = System.getProperty("java.class.path");
    /** The start of a command. An example is too short to gain from the optimising compiler. */
    static final String JAVA = "java \"@$ROOT/cli/jvm.options\" -XX:TieredStopAtLevel=1 -cp '.:.pyferry/lib/*'";

    /** @param output standard output and error together, with no space at the ends of lines */
    record Outcome(int status, String output) {}

    static Checkout create(Path directory) throws IOException {
        Checkout checkout = new Checkout(directory);
        for (String shared : List.of("examples", "protocol")) {
            checkout.copy(ROOT.resolve(shared), shared);
        }
        checkout.append("pyferry", """
                #!/bin/sh
                exec %s "-Dpyferry.home=$ROOT" "-Dpyferry.python=$PYTHON" %s "$@"
                """.formatted(JAVA, Launcher.class.getName()));
        Files.setPosixFilePermissions(directory.resolve("pyferry"), PosixFilePermissions.fromString("rwx------"));

        // The launcher's directory of jars, as one jar that points to this build's classes.
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes()
                .put(
                        Attributes.Name.CLASS_PATH,
                        Stream.of(CLASS_PATH.split(File.pathSeparator))
                                .map(entry -> Path.of(entry).toUri().toString())
                                .collect(joining(" ")));
        Path lib = Files.createDirectories(directory.resolve(".pyferry/lib"));
        new JarOutputStream(Files.newOutputStream(lib.resolve("all.jar")), manifest).close();
        return checkout;
    }

    /** Copies what is there, without what a build or a run of an example left. */
    void copy(Path from, String name) throws IOException {
        if (Files.isDirectory(from)) {
            Files.createDirectories(directory.resolve(name));
            try (Stream<Path> children = Files.list(from)) {
                for (Path child : children.toList()) {
                    String file = child.getFileName().toString();
                    if (!file.equals("target") && !file.equals("work")) {
                        copy(child, Path.of(name, file).toString());
                    }
                }
            }
        } else if (Files.exists(from)) {
            Files.copy(from, directory.resolve(name));
        }
    }

    void append(String name, String text) throws IOException {
        Path file = directory.resolve(name);
        Files.createDirectories(file.getParent());
        Files.writeString(file, text, CREATE, APPEND);
    }

    Outcome run(String script) throws IOException, InterruptedException {
        Path log = directory.resolve(".pyferry/output");
        ProcessBuilder builder = new ProcessBuilder("bash", "-e", "-o", "pipefail", "-c", script)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        var env = builder.environment();
        env.put("ROOT", ROOT.toString());
        env.put("PYTHON", PYTHON.toString());
        env.put("VIRTUAL_ENV", PYTHON.getParent().getParent().toString());
        env.put("PATH", Path.of(System.getProperty("java.home"), "bin") + File.pathSeparator + env.get("PATH"));
        Process process = builder.start();
        try {
            int status = process.waitFor();
            return new Outcome(
                    status, Files.readString(log).replaceAll("(?m) +$", "").strip());
        } finally {
            process.descendants().forEach(ProcessHandle::destroy);
            process.destroy();
        }
    }
}
