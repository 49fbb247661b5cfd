package com.example.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Runs the fat jar in a process of its own, and talks to it over HTTP. */
@Timeout(120)
@SuppressWarnings("NullAway.Init")
class SearchServiceIT {
    private static final Path LOG = Path.of("target/service.log");
    private static final Pattern PORT = Pattern.compile("Tomcat started on port (\\d+)");
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final List<String> QUERIES =
            List.of("I cannot log in", "How do I get my money back?", "When does the store close?");
    private static final List<String> ANSWERS = List.of("password", "refund", "hours");

    private static Process service;
    private static String address;

    @BeforeAll
    static void start() throws IOException {
        service = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-jar",
                        "target/search-service.jar",
                        "--server.port=0",
                        "--pyferry.timeout=1m",
                        "--pyferry.work-directory=" + System.getProperty("work", "work"))
                .redirectErrorStream(true)
                .redirectOutput(LOG.toFile())
                .start();
        await().atMost(Duration.ofMinutes(15))
                .until(() -> !service.isAlive()
                        || PORT.matcher(Files.readString(LOG)).find());
        Matcher port = PORT.matcher(Files.readString(LOG));
        assertThat(port.find()).as(Files.readString(LOG)).isTrue();
        address = "http://127.0.0.1:" + port.group(1);
    }

    @AfterAll
    static void stop() throws InterruptedException {
        List<ProcessHandle> workers = service.children().toList();
        service.destroy();
        service.waitFor();
        assertThat(workers).noneMatch(ProcessHandle::isAlive);
    }

    @BeforeEach
    void indexTheDocuments() throws Exception {
        assertThat(events(Files.readString(Path.of("documents.json"))))
                .containsExactlyElementsOf(IntStream.rangeClosed(1, 5)
                        .mapToObj(done -> "data: {\"done\":" + done + ",\"total\":5}")
                        .toList());
    }

    private static HttpRequest.Builder to(String path) {
        return HttpRequest.newBuilder(URI.create(address + path));
    }

    private static HttpRequest.Builder reindex(String documents) {
        return to("/index")
                .header("Content-Type", "application/json")
                .PUT(HttpRequest.BodyPublishers.ofString(documents));
    }

    private static Stream<String> events(String documents) throws Exception {
        var response = CLIENT.send(reindex(documents).build(), HttpResponse.BodyHandlers.ofLines());
        assertThat(response.headers().firstValue("Content-Type")).hasValue("text/event-stream");
        return response.body().filter(line -> !line.isEmpty());
    }

    private static CompletableFuture<JsonNode> send(HttpRequest.Builder request, int status) {
        return CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .thenApply(response -> {
                    assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
                    return JsonMapper.shared().readTree(response.body());
                });
    }

    private static CompletableFuture<JsonNode> best(String query) {
        return send(to("/search?query=" + URLEncoder.encode(query, StandardCharsets.UTF_8)), 200)
                .thenApply(hits -> hits.path(0));
    }

    private static double metric(String name) {
        return send(to("/actuator/metrics/" + name), 200)
                .join()
                .at("/measurements/0/value")
                .asDouble();
    }

    @Test
    void concurrentSearchesShareBatchesAndGetTheirOwnHits() {
        List<Double> alone = QUERIES.stream()
                .map(query -> best(query).join().path("score").asDouble())
                .toList();
        String batchesMeter = "pyferry.function.batches?tag=function:search:Embedder.embed";
        double batches = metric(batchesMeter);
        double calls = metric("pyferry.call?tag=method:embed");

        var hits =
                IntStream.range(0, 300).mapToObj(i -> best(QUERIES.get(i % 3))).toList();

        for (int i = 0; i < hits.size(); i++) {
            JsonNode hit = hits.get(i).join();
            assertThat(hit.path("id").asString()).isEqualTo(ANSWERS.get(i % 3));
            assertThat(hit.path("score").asDouble()).isCloseTo(alone.get(i % 3), within(1e-4));
        }
        assertThat(metric("pyferry.call?tag=method:embed") - calls).isEqualTo(300);
        assertThat(metric(batchesMeter) - batches).isBetween(1.0, 299.0);
    }

    @Test
    void aLongReindexReportsAtOnceServesTheOldIndexAndStopsWhenItsClientLeaves() throws Exception {
        List<Document> many = IntStream.range(0, 10_000)
                .mapToObj(i -> new Document("d" + i, "one of many words ".repeat(30)))
                .toList();
        double ended = metric("pyferry.call?tag=method:embedDocuments");
        try (Stream<String> events = events(JsonMapper.shared().writeValueAsString(many))) {
            assertThat(events.findFirst()).hasValue("data: {\"done\":1,\"total\":10000}");
            assertThat(best(QUERIES.get(0)).join().path("id").asString()).isEqualTo(ANSWERS.get(0));
        }

        await().atMost(Duration.ofSeconds(30))
                .until(() -> metric("pyferry.call?tag=method:embedDocuments") == ended + 1
                        && metric("pyferry.workers.busy") == 0);
        assertThat(best(QUERIES.get(0)).join().path("id").asString()).isEqualTo(ANSWERS.get(0));
        assertThat(LOG).content().containsPattern("dev.pyferry.python.search +: Embedding 10000 documents");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            [{"id": "a", "text": " "}] | Document a needs a text
            [{"text": "Who am I?"}]    | A document needs an id
            [null]                     | cannot be null
            {"id": "a", "text": "b"}   | from Object value
            """)
    void badDocumentsAreRefusedWithTheReason(String body, String reason) {
        assertThat(send(reindex(body), 400).join().path("detail").asString()).contains(reason);
    }

    @ParameterizedTest
    @CsvSource({"'', query", "query=%20, query", "query=a&limit=0, limit", "query=a&limit=all, limit"})
    void aBadSearchIsRefusedWithTheReason(String parameters, String reason) {
        assertThat(send(to("/search?" + parameters), 400).join().path("detail").asString())
                .contains(reason);
    }

    @Test
    void theServiceAndItsIndexOutliveTheWorkers() {
        double crashes = metric("pyferry.workers.crashes");
        service.children().forEach(ProcessHandle::destroyForcibly);
        await().until(() -> metric("pyferry.workers.crashes") == crashes + 2);

        assertThat(best(QUERIES.get(1)).join().path("id").asString()).isEqualTo(ANSWERS.get(1));

        await().atMost(Duration.ofMinutes(1)).until(() -> metric("pyferry.workers.up") == 2);
        assertThat(send(to("/actuator/health/python"), 200)
                        .join()
                        .path("status")
                        .asString())
                .isEqualTo("UP");
        assertThat(send(to("/actuator/health/readiness"), 200)
                        .join()
                        .path("status")
                        .asString())
                .isEqualTo("UP");
    }
}
