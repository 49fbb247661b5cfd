package dev.pyferry.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.protocol.FrameType;
import dev.pyferry.internal.protocol.FrameType.Sender;
import dev.pyferry.internal.protocol.Json;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

/**
 * Runs every case against pyferry's own worker, and compares what went over the socket with the tables of SPEC.md. So a new
 * frame, flag, request or capability fails here until it has a case.
 */
class CoverageTest {
    /** The worker declares these only where the operating system allows them. */
    private static final Set<String> OF_SOME_SYSTEMS =
            System.getProperty("os.name").equals("Linux") ? Set.of() : Set.of("fork", "sharedMemory");

    private static final Set<String> frames = new HashSet<>();
    private static final Set<String> requests = new HashSet<>();
    private static final Set<String> declared = new HashSet<>();
    private static final Set<String> welcomed = new HashSet<>();
    private static final StringWriter report = new StringWriter();
    private static String spec;
    private static int status;

    @BeforeAll
    static void runEveryCase() throws IOException {
        spec = Files.readString(Workers.CASES.resolveSibling("SPEC.md")).replace("\r", "");
        ConformCommand command = new ConformCommand();
        command.observer = CoverageTest::note;
        status = new CommandLine(command)
                .setOut(new PrintWriter(report))
                .setErr(new PrintWriter(report))
                .execute("--cases", Workers.CASES.toString(), "--python", Workers.PYTHON, "--timeout", "120");
    }

    private static void note(Sender sender, Frame frame) {
        frames.add(frame.type() + " from " + sender.name().toLowerCase(Locale.ROOT));
        int flags = Wire.bytes(frame)[5];
        for (int bit = 1; bit <= flags; bit *= 2) {
            if ((flags & bit) != 0) {
                frames.add(frame.type() + " with " + bit);
            }
        }
        if (frame instanceof Frame.Message message) {
            switch (message.type()) {
                case REQUEST -> requests.add(message.fields().text("op"));
                case HELLO -> declared.addAll(message.fields().list("capabilities", String.class));
                case WELCOME -> welcomed.addAll(message.fields().fields().keySet());
                default -> {}
            }
        }
    }

    @Test
    void ourWorkerPassesEveryCase() {
        assertThat(status).as("%s", report).isZero();
        assertThat(report.toString().lines().filter(line -> line.startsWith("skip")))
                .filteredOn(line -> !line.endsWith("needs a memory file")) // On Linux, the host reads /proc.
                .allMatch(line -> OF_SOME_SYSTEMS.stream().anyMatch(need -> line.endsWith("needs " + need)));
    }

    @Test
    void everyFrameIsSentFromEachEndAndWithEachFlagThatItMayHave() {
        List<String> wanted = new ArrayList<>();
        for (List<String> row : table("Type")) {
            String name = row.get(1);
            (row.get(2).equals("either") ? List.of("host", "worker") : List.of(row.get(2)))
                    .forEach(end -> wanted.add(name + " from " + end));
            words(row.get(4)).forEach(flag -> wanted.add(name + " with " + bit(flag)));
        }
        assertThat(frames).containsAll(wanted);
        assertThat(table("Type").stream().map(row -> FrameType.valueOf(row.get(1))))
                .containsExactly(FrameType.values());
    }

    @Test
    void everyRequestIsSent() {
        List<String> described = Pattern.compile("\\*\\*`(\\w+)`\\*\\*")
                .matcher(spec)
                .results()
                .map(found -> found.group(1))
                .filter(op -> !OF_SOME_SYSTEMS.contains(op))
                .toList();
        assertThat(described).contains("load", "plan");
        assertThat(requests).containsAll(described);
    }

    @Test
    void everyFieldOfWelcomeIsSent() {
        assertThat(welcomed).containsAll(names("WELCOME"));
    }

    @Test
    void everyCapabilityIsNeededBySomeCaseAndOurWorkerDeclaresNoOther() throws IOException {
        assertThat(needsOfAllCases(Json.EMPTY)).containsAll(names("Capability"));
        assertThat(names("Capability")).containsAll(declared);
    }

    @Test
    void everyKindOfTypeIsNeededBySomeCase() throws IOException {
        List<String> kinds = spec.substring(spec.indexOf("\n## Types"))
                .lines()
                .dropWhile(line -> !line.startsWith("|---"))
                .takeWhile(line -> line.startsWith("|"))
                .skip(1)
                .flatMap(line -> words(line.split("\\|", -1)[1].replace(" to ", " ")).stream())
                .toList();
        assertThat(kinds).contains("null", "struct");
        assertThat(needsOfAllCases(Json.EMPTY.with("kinds", List.of()))).containsAll(kinds);
    }

    /** A case needs what it would be skipped for, if the worker declared nothing. */
    private static List<String> needsOfAllCases(Json hello) throws IOException {
        return Case.readAll(Workers.CASES).stream()
                .flatMap(test -> test.lacking(hello).stream())
                .distinct()
                .toList();
    }

    private static String bit(String flag) {
        List<String> row = table("Flag").stream()
                .filter(each -> words(each.get(0)).contains(flag))
                .findFirst()
                .orElseThrow();
        return words(row.get(1)).get(words(row.get(0)).indexOf(flag));
    }

    private static List<String> names(String heading) {
        return table(heading).stream()
                .flatMap(row -> words(row.get(0)).stream())
                .toList();
    }

    /** Returns the cells of the table in SPEC.md whose first column has this heading. */
    private static List<List<String>> table(String heading) {
        List<List<String>> rows = spec.lines()
                .dropWhile(line -> !line.startsWith("| " + heading + " |"))
                .takeWhile(line -> line.startsWith("|"))
                .skip(2)
                .map(line -> Stream.of(line.substring(1).split("\\|", -1))
                        .map(String::strip)
                        .toList())
                .toList();
        assertThat(rows).as("The table %s", heading).isNotEmpty();
        return rows;
    }

    private static List<String> words(String cell) {
        return Stream.of(cell.split("\\W+")).filter(word -> !word.isEmpty()).toList();
    }
}
