package dev.pyferry.project.manual;

import static dev.pyferry.project.manual.Checkout.ROOT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.PythonPool;
import dev.pyferry.Source;
import dev.pyferry.project.manual.Checkout.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the examples of the manual, taking them from the pages themselves. The module's README has the rules. */
@Execution(ExecutionMode.CONCURRENT)
class ManualTest {
    private static final Path CONTEXTS = ROOT.resolve("project-tests/src/test/pages");
    private static final Pattern LINK = Pattern.compile("\\]\\((?!\\w+:)([^)#]*)(?:#([^)]*))?\\)");

    static List<String> pages() throws IOException {
        try (Stream<Path> files = Files.walk(ROOT, 3)) {
            return files.map(file -> ROOT.relativize(file).toString())
                    .filter(name -> name.matches("docs/[^/]*\\.md|(\\w[^/]*/)*README\\.md"))
                    .filter(name -> name.contains(System.getProperty("page", "")))
                    .sorted()
                    .toList();
        }
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("pages")
    void theExamplesWork(String page, @TempDir Path directory) throws Exception {
        List<String> excused = excused();
        List<Block> blocks = Block.readAll(Files.readString(ROOT.resolve(page))).stream()
                .filter(block -> block.language().equals("sh") || !excused.contains(firstLine(block.text())))
                .toList();
        assertThat(blocks)
                .as("Blocks of %s that nothing checks. See project-tests/README.md", page)
                .allMatch(block -> !block.file().isEmpty() || block.language().matches("java|sql|sh|text"));

        Checkout checkout = Checkout.create(directory);
        checkout.copy(CONTEXTS.resolve(page.replaceAll("^docs/|\\.md$", "")), "");
        for (Block block : blocks) {
            if (!block.file().isEmpty()) {
                checkout.append(block.file(), block.text());
            }
        }
        importPython(blocks, directory);
        runCommands(blocks, checkout, excused);
        runJava(blocks, checkout);
    }

    @Test
    @DisabledIfSystemProperty(named = "page", matches = ".+")
    void everyExcuseIsNeeded() throws IOException {
        List<String> starts = new ArrayList<>();
        for (String page : pages()) {
            for (Block block : Block.readAll(Files.readString(ROOT.resolve(page)))) {
                (block.language().equals("sh") ? block.commands() : List.of(block.text()))
                        .forEach(text -> starts.add(firstLine(text)));
            }
        }
        assertThat(excused()).isSubsetOf(starts);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("pages")
    void theLinksLeadSomewhere(String page) throws IOException {
        Path file = ROOT.resolve(page);
        for (var link : LINK.matcher(Files.readString(file)).results().toList()) {
            Path target = link.group(1).isEmpty() ? file : file.resolveSibling(link.group(1));
            assertThat(target).as(page).exists();
            if (link.group(2) != null) {
                assertThat(Files.readAllLines(target).stream()
                                .filter(line -> line.startsWith("#"))
                                .map(line ->
                                        line.replaceAll("^#+ |[^\\w -]", "").replace(' ', '-')))
                        .as("%s: %s", page, link.group())
                        .anyMatch(link.group(2)::equalsIgnoreCase);
            }
        }
    }

    private static List<String> excused() throws IOException {
        return Files.readAllLines(CONTEXTS.resolve("not-run.txt")).stream()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .toList();
    }

    private static String firstLine(String text) {
        return text.lines().findFirst().orElse("");
    }

    /** In a worker, since that is where {@code pyferry} and {@code pyspark} are found. */
    private static void importPython(List<Block> blocks, Path directory) {
        List<String> modules = blocks.stream()
                .map(Block::file)
                .filter(file -> file.endsWith(".py"))
                .toList();
        if (!modules.isEmpty()) {
            try (PythonPool pool =
                    PythonPool.builder().python(Checkout.PYTHON).workers(1).build()) {
                modules.forEach(module -> pool.udfs(Source.file(directory.resolve(module))));
            }
        }
    }

    private static void runCommands(List<Block> blocks, Checkout checkout, List<String> excused) throws Exception {
        for (Block block : blocks) {
            if (block.language().equals("sh")) {
                List<String> commands = block.commands().stream()
                        .filter(command -> !excused.contains(firstLine(command)))
                        .toList();
                assertThat(commands)
                        .as("Commands that are not pyferry's belong in not-run.txt")
                        .allMatch(command -> command.startsWith("./pyferry "));
                String script = String.join("\n", commands);
                judge(script, checkout.run(script), outputOf(block, blocks));
            }
        }
    }

    private static void runJava(List<Block> blocks, Checkout checkout) throws Exception {
        List<Block> code = blocks.stream()
                .filter(block ->
                        block.language().matches("java|sql") && block.file().isEmpty())
                .toList();
        if (!code.isEmpty() || Files.exists(checkout.directory().resolve(Program.FILE))) {
            Outcome outcome = checkout.run(Program.compile(checkout, code));
            assertThat(outcome.status()).as(outcome.output()).isZero();
            for (Block block : code) {
                outputOf(block, blocks)
                        .forEach(shown -> assertThat(outcome.output()).containsPattern(shown.asOutput()));
            }
        }
    }

    /** The next block, if that shows what this one prints. */
    private static List<Block> outputOf(Block block, List<Block> blocks) {
        return blocks.stream()
                .skip(blocks.indexOf(block) + 1)
                .limit(1)
                .filter(Block::showsOutput)
                .toList();
    }

    private static void judge(String script, Outcome outcome, List<Block> shown) {
        assertThat(outcome.status() != 0)
                .as("Whether this fails: %s%n%s", script, outcome.output())
                .isEqualTo(shown.stream().anyMatch(block -> block.label().equals("failure")));
        shown.forEach(block -> assertThat(outcome.output()).as(script).matches(block.asOutput()));
    }
}
