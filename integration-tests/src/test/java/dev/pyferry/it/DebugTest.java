package dev.pyferry.it;

import static dev.pyferry.it.Support.eventually;
import static dev.pyferry.it.Support.pool;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.pyferry.PythonPool;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Plays an editor's part in the Debug Adapter Protocol, against the real debugpy. */
class DebugTest {
    private static final String CODE = """
            def price(n: int) -> int:
                doubled = 2 * n
                return doubled + %d
            """;

    interface Shop {
        CompletableFuture<Long> price(long n);
    }

    private static final class Editor implements AutoCloseable {
        private final ObjectMapper json = new ObjectMapper();
        private final List<JsonNode> unread = new ArrayList<>();
        private final Socket socket;
        private int sequence;

        Editor(int port, Path file, int line) throws IOException {
            socket = new Socket(InetAddress.getLoopbackAddress(), port);
            socket.setSoTimeout(60_000);
            ask("initialize", Map.of("adapterID", "debugpy", "pathFormat", "path"));
            int attach = send("attach", Map.of("justMyCode", true));
            event("initialized");
            ask(
                    "setBreakpoints",
                    Map.of("source", Map.of("path", file.toString()), "breakpoints", List.of(Map.of("line", line))));
            ask("configurationDone", Map.of());
            answer(attach);
        }

        int send(String command, Map<String, ?> arguments) throws IOException {
            byte[] body = json.writeValueAsBytes(
                    Map.of("seq", ++sequence, "type", "request", "command", command, "arguments", arguments));
            socket.getOutputStream().write(("Content-Length: " + body.length + "\r\n\r\n").getBytes(UTF_8));
            socket.getOutputStream().write(body);
            return sequence;
        }

        JsonNode ask(String command, Map<String, ?> arguments) throws IOException {
            return answer(send(command, arguments));
        }

        JsonNode answer(int request) throws IOException {
            JsonNode response = next(message -> message.path("request_seq").asInt() == request);
            assertThat(response.path("success").asBoolean()).as("%s", response).isTrue();
            return response.path("body");
        }

        JsonNode event(String name) throws IOException {
            return next(message -> message.path("event").asText().equals(name)).path("body");
        }

        private JsonNode next(Predicate<JsonNode> wanted) throws IOException {
            InputStream in = socket.getInputStream();
            while (unread.stream().noneMatch(wanted)) {
                StringBuilder header = new StringBuilder();
                while (header.indexOf("\r\n\r\n") < 0) {
                    int next = in.read();
                    assertThat(next).as("the debugger is still there").isNotNegative();
                    header.append((char) next);
                }
                unread.add(json.readTree(
                        in.readNBytes(Integer.parseInt(header.toString().replaceAll("\\D", "")))));
            }
            JsonNode message = unread.stream().filter(wanted).findFirst().orElseThrow();
            unread.remove(message);
            return message;
        }

        int awaitStop() throws IOException {
            return event("stopped").path("threadId").asInt();
        }

        String evaluate(int thread, String expression) throws IOException {
            int frame = ask("stackTrace", Map.of("threadId", thread))
                    .at("/stackFrames/0/id")
                    .asInt();
            return ask("evaluate", Map.of("expression", expression, "frameId", frame))
                    .path("result")
                    .asText();
        }

        @Override
        public void close() throws IOException {
            socket.close();
        }
    }

    @TempDir
    Path directory;

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    @Test
    void aWorkerStandsAtABreakpointPastEveryLimit() throws Exception {
        Path file = Files.writeString(directory.resolve("shop.py"), CODE.formatted(1))
                .toRealPath();
        int port = freePort();
        Duration brief = Duration.ofMillis(50);
        try (Log log = new Log();
                PythonPool pool = pool(4).timeout(brief)
                        .grace(brief)
                        .stuckAfter(brief)
                        .debug(port)
                        .build()) {
            Shop shop = pool.bind(Shop.class, file.toString());
            try (Editor editor = new Editor(port, file, 3)) {
                CompletableFuture<Long> first = shop.price(20);
                int thread = editor.awaitStop();
                CompletableFuture<Long> second = shop.price(30);
                CompletableFuture<Long> third = shop.price(40);
                Thread.sleep(10 * brief.toMillis());
                assertThat(editor.evaluate(thread, "doubled")).isEqualTo("40");
                editor.ask("continue", Map.of("threadId", thread));
                assertThat(first.join()).isEqualTo(41);

                // A caller that gives up must not pull the worker away from under the debugger.
                editor.awaitStop();
                second.cancel(true);
                Thread.sleep(10 * brief.toMillis());
                assertThat(editor.evaluate(thread, "doubled")).isEqualTo("60");
                editor.ask("continue", Map.of("threadId", thread));

                assertThat(editor.evaluate(editor.awaitStop(), "doubled")).isEqualTo("80");
                editor.ask("continue", Map.of("threadId", thread));
                assertThat(third.join()).isEqualTo(81);
            }

            Files.writeString(file, CODE.formatted(2));
            pool.reload();
            eventually(
                    "the new worker has the port",
                    () -> log.with("A debugger can attach to").size() == 2);
            try (Editor editor = new Editor(port, file, 3)) {
                CompletableFuture<Long> price = shop.price(5);
                editor.ask("continue", Map.of("threadId", editor.awaitStop()));
                assertThat(price.join()).isEqualTo(12);
            }
            assertThat(pool.health().crashes()).isZero();
            assertThat(log.with("has no timeout")).isEmpty();
        }
        eventually("debugpy's adapter has let go of the port", () -> isFree(port));
    }

    private static boolean isFree(int port) {
        try {
            new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    @Test
    void aMissingDebugpyIsNamed() throws IOException {
        Files.writeString(directory.resolve("sitecustomize.py"), "import sys\nsys.modules['debugpy'] = None");
        assertThatThrownBy(pool(1).env("PYTHONPATH", directory.toString()).debug(freePort())::build)
                .hasMessageContaining("pip install debugpy");
    }

    @Test
    void aBadPortIsRejected() {
        assertThatThrownBy(() -> pool(1).debug(0)).hasMessageContaining("from 1 to 65535");
    }
}
