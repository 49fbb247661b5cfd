package dev.pyferry.it.environments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.BindingException;
import dev.pyferry.Environment;
import dev.pyferry.PoolBuilder;
import dev.pyferry.PyFerryException;
import dev.pyferry.PythonPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(QuietCleanup.class)
@Tag("tooling")
class BuildTest {
    private static final String PYTHON = System.getProperty("test.python");
    private static final String SCRIPT = """
            # /// script
            # requires-python = ">=3.10"
            # dependencies = ["greeting<2"]
            # ///
            import greeting

            def version() -> str:
                return greeting.VERSION
            """;

    private Path root;
    private Path work;
    private Wheels wheels;

    @BeforeEach
    void publishTwoVersions(@TempDir Path directory) throws IOException {
        root = directory.toRealPath();
        work = root.resolve("work directory");
        wheels = new Wheels(root.resolve("wheels"));
        wheels.add("1.0");
        wheels.add("2.0");
    }

    private PoolBuilder pool() {
        PoolBuilder builder =
                PythonPool.builder().python(Path.of(PYTHON)).workers(1).workDirectory(work);
        wheels.variables().forEach(builder::env);
        return builder;
    }

    private String versionIn(Environment environment) {
        try (PythonPool pool = pool().environment(environment).build()) {
            return Application.probe(pool).version();
        }
    }

    private List<Path> environments() throws IOException {
        try (Stream<Path> entries = Files.list(work.resolve("environments"))) {
            return entries.filter(Files::isDirectory).toList();
        }
    }

    @Test
    void aPackageListIsBuiltOnceAndThenReused() throws IOException {
        assertThat(versionIn(Environment.packages("greeting"))).isEqualTo("2.0");
        wheels.add("3.0");

        assertThat(versionIn(Environment.packages("greeting"))).isEqualTo("2.0");
        assertThat(environments()).hasSize(1);
    }

    @Test
    void aChangeToAnIncludedRequirementsFileGivesANewEnvironment() throws IOException {
        Path file = Files.writeString(root.resolve("requirements.txt"), "\uFEFF# Saved on Windows\r\n-r pins.txt\r\n");
        Files.writeString(root.resolve("pins.txt"), "greeting==1.0\n");
        assertThat(versionIn(Environment.requirements(file))).isEqualTo("1.0");

        Files.writeString(root.resolve("pins.txt"), "greeting==2.0\n");

        assertThat(versionIn(Environment.requirements(file))).isEqualTo("2.0");
        assertThat(environments()).hasSize(2);
    }

    @Test
    void aScriptGetsItsInlineDependenciesAndKeepsThemWhenItsCodeChanges() throws IOException {
        Path script = Files.writeString(root.resolve("job.py"), SCRIPT);
        try (PythonPool pool = pool().environment(Environment.script(script)).build()) {
            assertThat(pool.udf(script + ":version").call()).isEqualTo("1.0");
        }

        Files.writeString(script, SCRIPT + "\nLIMIT = 3\n");

        assertThat(versionIn(Environment.script(script))).isEqualTo("1.0");
        assertThat(environments()).hasSize(1);
    }

    @Test
    void aPackageThatDoesNotExistIsNamedAndTheFailureIsNotCached() throws IOException {
        Environment unpublished = Environment.packages("greeting==3.0");

        assertThatThrownBy(() -> versionIn(unpublished))
                .isInstanceOf(PyFerryException.class)
                .hasMessageStartingWith("Could not build the Python environment")
                .hasMessageContaining("Installing greeting==3.0 failed")
                .hasMessageNotContaining("Traceback");
        assertThat(environments()).isEmpty();

        wheels.add("3.0");
        assertThat(versionIn(unpublished)).isEqualTo("3.0");
    }

    @Test
    void aFileThatDoesNotExistIsNamed() {
        Path missing = root.resolve("missing.txt");

        for (Environment environment : List.of(Environment.requirements(missing), Environment.script(missing))) {
            assertThatThrownBy(() -> versionIn(environment))
                    .isInstanceOf(PyFerryException.class)
                    .hasMessageContainingAll("No such file", missing.toString())
                    .hasMessageNotContaining("Traceback");
        }
    }

    @Test
    void anInterruptedBuildIsStartedAgain() throws IOException {
        versionIn(Environment.packages("greeting"));
        Path home = environments().get(0);
        Files.delete(home.resolve("complete"));
        Files.delete(home.resolve("bin/python"));

        assertThat(versionIn(Environment.packages("greeting"))).isEqualTo("2.0");
    }

    @Test
    void aPackageOnThePythonPathOfTheFirstPoolIsInstalledAllTheSame() throws IOException {
        Environment environment = Environment.packages("greeting");
        Path elsewhere = root.resolve("elsewhere");
        Files.writeString(
                Files.createDirectories(elsewhere.resolve("greeting-0.1.dist-info"))
                        .resolve("METADATA"),
                "Metadata-Version: 2.1\nName: greeting\nVersion: 0.1\n");
        pool().env("PYTHONPATH", elsewhere.toString())
                .environment(environment)
                .build()
                .close();

        assertThat(versionIn(environment)).isEqualTo("2.0");
    }

    @Test
    void twoJvmsThatAskAtOnceShareOneBuild() throws Exception {
        Path python = Files.writeString(root.resolve("python"), """
                #!/bin/sh
                # Holds each JVM's builder until the other's has come too.
                echo >> arrived
                for try in $(seq 600); do [ $(wc -l < arrived) -ge 2 ] && break; sleep 0.1; done
                exec "$REAL_PYTHON" "$@" 2>> builders.log
                """);
        assertThat(python.toFile().setExecutable(true)).isTrue();
        String[] settings = {"python", python.toString(), "REAL_PYTHON", PYTHON, "package", "greeting"};

        Application first = new Application(root, wheels.variables(), settings);
        Application second = new Application(root, wheels.variables(), settings);

        assertThat(first.prefix()).isEqualTo(second.prefix()).hasParent(root.resolve(".cache/pyferry/environments"));
        assertThat(Files.readAllLines(root.resolve("builders.log")))
                .filteredOn(line -> line.startsWith("Preparing a Python environment"))
                .hasSize(1);
    }

    @Test
    void aBuildWritesOnlyToTheWorkDirectory() throws Exception {
        Path outside = Files.createDirectory(root.resolve("outside"));
        FileTime untouched = FileTime.fromMillis(0);
        Files.setLastModifiedTime(outside, untouched);
        Map<String, String> variables = new HashMap<>(wheels.variables());
        variables.put("TMPDIR", outside.toString());

        Path prefix = new Application(
                        outside, variables, "python", PYTHON, "workDirectory", work.toString(), "package", "greeting")
                .prefix();

        assertThat(prefix).startsWith(work);
        // Unlike a listing, this also tells of a file that was deleted again.
        assertThat(Files.getLastModifiedTime(outside)).isEqualTo(untouched);
    }

    @Test
    void nothingIsInstalledUnlessAsked() throws IOException {
        Path script = Files.writeString(root.resolve("job.py"), SCRIPT);
        Files.writeString(root.resolve("requirements.txt"), "greeting\n");

        try (PythonPool pool = pool().path(root).build()) {
            assertThatThrownBy(() -> pool.udf(script + ":version"))
                    .isInstanceOf(BindingException.class)
                    .hasMessageContaining("pip install greeting");
        }

        assertThat(work).isEmptyDirectory();
    }
}
