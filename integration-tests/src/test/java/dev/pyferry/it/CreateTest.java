package dev.pyferry.it;

import static dev.pyferry.it.Support.eventually;
import static dev.pyferry.it.Support.pool;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.BindingException;
import dev.pyferry.Bulk;
import dev.pyferry.CallTimeoutException;
import dev.pyferry.Pure;
import dev.pyferry.PythonPool;
import dev.pyferry.Timeout;
import dev.pyferry.WorkerCrashedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Objects that live on one worker until they are closed. */
class CreateTest {
    private static final PythonPool ONE = pool(1).build();
    private static final PythonPool TWO = pool(2).build();

    interface Chat extends AutoCloseable {
        CompletableFuture<Integer> say(String line);

        CompletableFuture<Integer> saySlowly(String line);

        @Bulk("say")
        CompletableFuture<List<Integer>> sayAll(List<String> lines);

        Stream<String> tokens();

        Stream<String> lookedUp(int count, IntFunction<String> lookUp);

        List<String> history();

        long pid();

        int timesClosed(String user);

        @Timeout(millis = 200)
        void sleep(double seconds);

        @Pure
        CompletableFuture<Integer> crash();

        @Override
        void close();
    }

    @AfterAll
    static void close() {
        ONE.close();
        TWO.close();
    }

    private static Object timesClosed(String user) {
        return ONE.udf("chats:times_closed").call(user);
    }

    @Test
    void aThousandObjectsSpreadAndKeepTheirOwnState() {
        List<Chat> chats = IntStream.range(0, 1000)
                .mapToObj(i -> TWO.create(Chat.class, "chats:Chat", "same"))
                .toList();
        for (int i = 0; i < chats.size(); i++) {
            var unused = chats.get(i).say("line " + i);
        }
        for (int i = 0; i < chats.size(); i++) {
            assertThat(chats.get(i).history()).containsExactly("line " + i);
        }
        assertThat(chats.stream()
                        .collect(Collectors.groupingBy(Chat::pid, Collectors.counting()))
                        .values())
                .hasSize(2)
                .allMatch(count -> count > 400);
        chats.forEach(Chat::close);
    }

    @Test
    void callsOfEveryFormRunInTheOrderInWhichTheyWereMade() {
        try (Chat chat = TWO.create(Chat.class, "chats:open_chat", "ann")) {
            List<String> said = new ArrayList<>();
            for (int i = 0; i < 50; i++) {
                List<String> lines = IntStream.range(0, 24)
                        .mapToObj(n -> "line " + (said.size() + n))
                        .toList();
                said.addAll(lines);
                var unused = List.of(
                        chat.say(lines.get(0)),
                        chat.saySlowly(lines.get(1)),
                        chat.say(lines.get(2)),
                        chat.sayAll(lines.subList(3, 23)),
                        chat.say(lines.get(23)));
            }
            assertThat(chat.history()).isEqualTo(said);
        }
    }

    @Test
    void closingLetsEarlierCallsEndAndThenClosesTheObjectOnce() {
        Chat chat = ONE.create(Chat.class, "chats:Chat", "bob");
        CompletableFuture<Integer> earlier = chat.saySlowly("hello");
        chat.close();
        chat.close();
        assertThat(earlier.join()).isOne();
        assertThat(timesClosed("bob")).isEqualTo(1L);
        assertThatThrownBy(chat::history).hasMessageContaining("its object has been closed");
    }

    @Test
    void anUnreachableObjectIsClosed() {
        assertThat(ONE.create(Chat.class, "chats:Chat", "cy").history()).isEmpty();
        eventually("the object is closed", () -> {
            System.gc();
            return timesClosed("cy").equals(1L);
        });
    }

    @Test
    void aTimeoutKeepsTheState() {
        try (Chat chat = ONE.create(Chat.class, "chats:Chat", "di")) {
            chat.say("kept").join();
            assertThatThrownBy(() -> chat.sleep(60)).isInstanceOf(CallTimeoutException.class);
            assertThat(chat.history()).containsExactly("kept");
        }
    }

    @Test
    void aDeathLosesTheObjectsOfThatWorkerAndRetriesNothing() {
        try (PythonPool pool = pool(2).build();
                Chat doomed = pool.create(Chat.class, "chats:Chat", "a");
                Chat spared = pool.create(Chat.class, "chats:Chat", "b")) {
            for (CompletableFuture<Integer> call : List.of(doomed.crash(), doomed.say("queued"))) {
                assertThatThrownBy(call::join)
                        .cause()
                        .isInstanceOf(WorkerCrashedException.class)
                        .hasMessageContainingAll("state is lost", "chats:Chat.crash");
            }
            assertThatThrownBy(doomed::history).hasMessageContaining("state is lost");
            assertThat(spared.say("still here").join()).isOne();
            assertThat(pool.create(Chat.class, "chats:Chat", "a").history()).isEmpty();
            assertThat(pool.health().crashes()).isOne();
        }
    }

    @Test
    void endlessGeneratorsShareTheirWorkerWithOtherObjects() {
        try (PythonPool pool = pool(1).build()) {
            List<Chat> chats = Stream.of("a", "b", "c", "d")
                    .map(user -> pool.create(Chat.class, "chats:Chat", user))
                    .toList();
            AtomicInteger tokens = new AtomicInteger();
            AtomicBoolean enough = new AtomicBoolean();
            List<CompletableFuture<Void>> readers = chats.subList(0, 2).stream()
                    .map(chat -> CompletableFuture.runAsync(
                            () -> {
                                try (Stream<String> stream = chat.tokens()) {
                                    stream.takeWhile(token -> !enough.get()).forEach(token -> tokens.incrementAndGet());
                                }
                            },
                            task -> new Thread(task).start()))
                    .toList();
            eventually("both are under way", () -> tokens.get() > 4);
            int before = tokens.get();
            chats.get(3).close();
            for (int i = 1; i <= 5; i++) {
                assertThat(chats.get(2).say("line").join()).isEqualTo(i);
            }
            assertThat(tokens.get() - before).isLessThan(40);
            assertThat(chats.get(2).timesClosed("d")).isOne();
            enough.set(true);
            readers.forEach(CompletableFuture::join);
        }
    }

    @Test
    void aGeneratorMayCallBackAndThatMayCallAnotherObject() {
        try (Chat chat = ONE.create(Chat.class, "chats:Chat", "e");
                Chat other = ONE.create(Chat.class, "chats:Chat", "f")) {
            assertThat(chat.lookedUp(40, i -> "" + other.say("line").join()))
                    .isEqualTo(
                            IntStream.rangeClosed(1, 40).mapToObj(i -> "" + i).toList());
            RuntimeException own = new IllegalStateException("no");
            assertThatThrownBy(() -> chat.lookedUp(1, i -> {
                                throw own;
                            })
                            .toList())
                    .cause()
                    .isSameAs(own);
        }
    }

    interface Counter extends AutoCloseable {
        long next();

        @Override
        void close();
    }

    @Test
    void anObjectOutlivesRecyclingAndAReload(@TempDir Path directory) throws IOException {
        String code = """
                import os
                class Counter:
                    count = 0
                    def next(self) -> int:
                        self.count += %d
                        return self.count
                """;
        Path file = Files.writeString(directory.resolve("counter.py"), code.formatted(1));
        try (PythonPool pool = pool(1).maxCallsPerWorker(3).build()) {
            long first = pool.health().pids().get(0);
            Counter old = pool.create(Counter.class, file + ":Counter");
            assertThat(List.of(old.next(), old.next(), old.next())).containsExactly(1L, 2L, 3L);
            eventually("the worker is recycled", () -> !pool.health().pids().contains(first));
            Files.writeString(file, code.formatted(100));
            pool.reload();
            assertThat(pool.create(Counter.class, file + ":Counter").next()).isEqualTo(100);
            assertThat(old.next()).isEqualTo(4);
            old.close();
            eventually("the old worker exits", () -> !Support.isRunning(first));
        }
    }

    @Test
    void mistakesAreNamed() {
        assertThatThrownBy(() -> ONE.create(Chat.class, "chats")).hasMessageContaining("names no class");
        assertThatThrownBy(() -> ONE.create(Chat.class, "chats:Chit")).hasMessageContainingAll("Chit", "It has");
        assertThatThrownBy(() -> ONE.create(Chat.class, "os:getpid")).hasMessageContaining("neither a class");
        assertThatThrownBy(() -> ONE.create(Counter.class, "chats:Chat", "a"))
                .hasMessageContainingAll("Chat has no function 'next'", "history");
        assertThatThrownBy(() -> ONE.create(Chat.class, "chats:Chat")).hasMessageContaining("'user'");
        assertThatThrownBy(() -> ONE.create(Chat.class, "chats:Chat", ""))
                .isInstanceOf(BindingException.class)
                .hasMessageContainingAll("Cannot create chats:Chat", "a chat needs a user");
        assertThat(ONE.health().isHealthy()).isTrue();
    }
}
