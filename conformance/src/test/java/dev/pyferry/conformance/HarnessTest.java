package dev.pyferry.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Element;
import picocli.CommandLine;

class HarnessTest {
    @TempDir
    Path directory;

    private static String conform(int status, String... arguments) {
        StringWriter out = new StringWriter();
        String[] all = Stream.concat(Stream.of("--cases", Workers.CASES.toString()), Stream.of(arguments))
                .toArray(String[]::new);
        int actual = new CommandLine(new ConformCommand())
                .setOverwrittenOptionsAllowed(true)
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(out))
                .execute(all);
        assertThat(actual).as(out.toString()).isEqualTo(status);
        return out.toString();
    }

    /** The teaching worker, with one mistake. */
    private String broken(String right, String wrong) throws IOException {
        String source = Files.readString(Workers.TEACHING);
        assertThat(source).contains(right);
        return Workers.shell(
                Workers.python(Files.writeString(directory.resolve("broken.py"), source.replace(right, wrong))));
    }

    @Test
    void theTeachingWorkerPassesWhatItDeclares() {
        assertThat(conform(0, "--worker", Workers.shell(Workers.python(Workers.TEACHING)), "--timeout", "120"))
                .contains(
                        "ok   errors/isolated/pickle",
                        "skip types/date/pickle: needs date",
                        "skip functions/chain/pickle: needs chains",
                        "skip functions/broadcast/pickle: needs broadcasts",
                        "skip calls/large/arrow: needs arrow")
                .doesNotContain("skip frames/", "skip requests/");
    }

    @Test
    void theJavaWorkerPassesWhatItDeclares() {
        assertThat(conform(0, "--worker", Workers.shell(Workers.java()), "--timeout", "120"))
                .contains("ok   types/struct/arrow", "skip types/struct/pickle: needs pickle")
                .contains("skip functions/bound/arrow: needs bound values")
                .doesNotContain("skip frames/", "skip requests/");
    }

    @ParameterizedTest(name = "{0}: {2}")
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            connection/handshake; "protocol": 1; "protocol": 2; HELLO with protocol 1; protocol 2
            connection/handshake; "secret": secret; "secret": "x"; HELLO with the value of PYFERRY_SECRET; another secret
            connection/handshake; import json; raise SystemExit(3); HELLO; the end of the connection
            connection/handshake; <IBBHQ; >IBBHQ; HELLO; a breach of the protocol: a payload of
            connection/tcp; (host, int(port)); (host, None / 0); HELLO; the end of the connection
            requests/missing-function; "problem"; "trouble"; a REPLY like; {"functions":[{"name":"nothing","trouble"
            calls/two-columns/pickle; [[value]]; [[value + 1]]; 3 values [11, 22, 33]; 3 values [12, 23, 34]
            calls/two-columns/pickle; in range(rows); in range(rows - 1); 3 values; 2 values
            calls/two-columns/pickle; [[value]]; [[str(value)]]; DONE for call; a breach of the protocol
            calls/credit; CREDIT, call, NUMBER.pack(1); CREDIT, call, NUMBER.pack(5); CREDIT for no more DATA; 3 more
            calls/no-data; self.send(DONE, call); self.send(DONE, call) or self.send(DONE, call); the REPLY; a breach of the protocol: DONE is not allowed
            calls/cancel-at-once; in (END, CANCEL); == END; DONE for call; ERROR
            errors/exception/pickle; {"row": 0}; {"row": 1}; the errors; [{"kind":"exception"
            errors/exception/pickle; else rows - row; else 1; answers for 3 rows; for 2
            errors/isolated/pickle; plan.get("isolate"); False; the errors; [{"kind":"exception"
            types/double/pickle; function(*arguments); function(*arguments) or arguments[0] and 0.0 or 0.0; 5 values [0.1, -0.0; 5 values [0.1, 0.0
            functions/null-on-error/pickle; in ("null", "value"); in (); no FAILURE; [{"kind":"exception"
            frames/unknown-type; self.refuse(f"a frame of type {kind} has a bad header"); self.send(DONE, 9); the end of the connection; a breach
            """)
    void aBrokenWorkerFailsForTheRightReason(String name, String right, String wrong, String wanted, String actual)
            throws IOException {
        assertThat(conform(1, "--worker", broken(right, wrong), "--filter", name, "--timeout", "120"))
                .contains("FAIL " + name, "wanted: " + wanted, "actual: " + actual, "0 passed, 1 failed");
    }

    /** The teaching worker has none of these capabilities, so a case that cannot fail would show here. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = ';', textBlock = """
            interrupts; interrupts/a-running-call; DONE for call
            interrupts; interrupts/a-probe; a stack that names held
            logs; logs/origins; the line
            counters; counters/; no FAILURE
            remedies; remedies/add-to-path; a REPLY like
            fork; forks/has-the-loads; the REPLY to a fork request
            fork; forks/a-thread; a REPLY like
            """)
    void aWorkerThatDeclaresMoreThanItHasFails(String capability, String name, String wanted) throws IOException {
        String worker = broken("\"scalar\", ", "\"scalar\", \"" + capability + "\", ");
        // The first three wait in vain, and so take as long as they are allowed.
        String seconds = capability.matches("interrupts|logs") ? "3" : "120";
        assertThat(conform(1, "--worker", worker, "--filter", name, "--timeout", seconds))
                .contains("FAIL " + name, "wanted: " + wanted);
    }

    @Test
    void aFailureShowsTheTraceAndTheNextCaseHasAFreshWorker() throws IOException {
        String worker = broken("[[value]]", "[[value if value != 22 else sys.exit('gave up')]]");
        assertThat(conform(1, "--worker", worker, "--filter", "two-columns/pickle,calls/poll", "--timeout", "120"))
                .contains("secret: (hidden)", "[1, 2, 3] [10, 20, 30]", "<- RESULT", "gave up", "ok   calls/poll");
    }

    @Test
    void aWorkerThatNeverAnswersOrNeverExitsMeetsTheTimeLimit() throws IOException {
        String sleep = "__import__('time').sleep(600)";
        assertThat(conform(
                        1, "--worker", broken("self.send(DONE, call)", sleep), "--filter", "no-data", "--timeout", "1"))
                .contains("actual: nothing within the time limit of 1 s");
        assertThat(conform(
                        1, "--worker", broken("sys.exit(0)", sleep), "--filter", "truncated-header", "--timeout", "1"))
                .contains("actual: nothing within the time limit of 1 s");
        assertThat(conform(1, "--worker", "sleep 600", "--start-timeout", "1"))
                .contains("wanted: HELLO", "no other case was run");
    }

    @Test
    void whatAWorkerSaysStaysTextInTheReport() throws Exception {
        Path file = directory.resolve("report.xml");
        String worker = broken("[[value]]", "[[sys.exit(']]></failure><b>&\\x00\\x1b[2J\\uffff')]]");
        String out = conform(
                1,
                "--worker",
                worker,
                "--filter",
                "two-columns,requests/load",
                "--junit",
                file.toString(),
                "--timeout",
                "120");
        Element suite = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(file.toFile())
                .getDocumentElement();
        assertThat(Stream.of("tests", "failures", "skipped").map(suite::getAttribute))
                .containsExactly("4", "1", "2");
        assertThat(suite.getElementsByTagName("failure").item(0).getTextContent())
                .contains("]]></failure><b>&\\u0000\\u001b[2J");
        assertThat(out).doesNotContain("\033");
    }

    @Test
    void mistakesOfUseAreNamed() throws IOException {
        assertThat(conform(2, "--filter", "nonsense")).contains("No case has 'nonsense' in its name");
        assertThat(conform(2, "--timeout", "0")).contains("at least 1 second");
        Files.writeString(directory.resolve("bad.json"), "{");
        assertThat(conform(2, "--cases", directory.toString())).contains("bad.json is not a file of cases");
    }
}
