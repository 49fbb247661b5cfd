package dev.pyferry.it.values;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.pyferry.BindingException;
import dev.pyferry.Broadcast;
import dev.pyferry.Bulk;
import dev.pyferry.ConversionException;
import dev.pyferry.Mode;
import dev.pyferry.PythonPool;
import dev.pyferry.Records;
import dev.pyferry.Source;
import dev.pyferry.Udf;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The classes that applications have: beans, sealed and recursive types and free-form values, against models.py. */
@SuppressWarnings({"ArrayRecordComponent", "UnusedMethod", "UnusedVariable", "EffectivelyPrivate"})
class ModelTest {
    private static final PythonPool POOL = Fixture.pool().build();
    private static final PythonPool ARROW = Fixture.pool().mode(Mode.ARROW).build();
    private static final UUID ID = new UUID(0, 1);

    enum Size {
        SMALL,
        BIG
    }

    record Ticket(int seatCount, Size size, Set<String> tags) {}

    record Seat(int row, double price) {}

    record Report(List<Long> scores, List<Seat> seats) {}

    record Node(String name, List<Node> children) {}

    record Renamed(@JsonProperty("ID") long id, @JsonIgnore int secret) {}

    sealed interface Shape {}

    record Circle(double radius) implements Shape {}

    record Square(double side) implements Shape {}

    record Group(List<Shape> parts, Optional<Instant> drawnAt, int[] layers, Size size) implements Shape {}

    sealed interface Result<T> {}

    record Ok<T>(T value) implements Result<T> {}

    record Missing<T>() implements Result<T> {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
    @JsonSubTypes({
        @JsonSubTypes.Type(value = Hound.class, name = "dog"),
        @JsonSubTypes.Type(value = Cat.class, name = "cat")
    })
    interface Pet {}

    record Hound(String name) implements Pet {}

    record Cat(String name) implements Pet {}

    static class Entity<K> {
        public K id;
    }

    static class Account extends Entity<Long> {
        private String ownerName;
        private int xPosition;

        public String getOwnerName() {
            return ownerName;
        }

        public void setOwnerName(String ownerName) {
            this.ownerName = ownerName;
        }

        public int getXPosition() {
            return xPosition;
        }

        public void setXPosition(int xPosition) {
            this.xPosition = xPosition;
        }

        public boolean isNamed() {
            return ownerName != null;
        }
    }

    /** As Lombok's @Value and Kotlin's data classes are compiled: no parameter has a name. */
    static final class Name {
        private final String first;
        private final String last;
        private final boolean isKnown;

        Name(String first, String last, boolean isKnown) {
            this.first = first;
            this.last = last;
            this.isKnown = isKnown;
        }

        public String getFirst() {
            return first;
        }

        public String getLast() {
            return last;
        }

        public boolean isKnown() {
            return isKnown;
        }
    }

    static final class Swapped {
        public final String first;
        public final String last;

        Swapped(String last, String first) {
            this.first = first;
            this.last = last;
        }
    }

    static final class Created {
        public final String first;
        public final String last;

        @JsonCreator
        Created(@JsonProperty("last") String last, @JsonProperty("first") String first) {
            this.first = first;
            this.last = last;
        }
    }

    static final class Built {
        public final int size;

        private Built(Builder builder) {
            size = builder.size;
        }

        public static Builder builder() {
            return new Builder();
        }

        static final class Builder {
            private int size;

            public Builder size(int size) {
                this.size = size;
                return this;
            }

            public Built build() {
                return new Built(this);
            }
        }
    }

    static final class Unbuildable {
        public final int size;

        Unbuildable(String text) {
            size = text.length();
        }
    }

    record Beans(Account account, Name name, Created created, Built built, Renamed renamed) {}

    record Containers(Set<Size> set, Collection<Long> collection, SortedMap<String, Long> sorted, ByteBuffer bytes) {}

    interface Echo<T> {
        T echo(T value);

        @Bulk("echo")
        CompletableFuture<List<T>> all(Collection<T> values);

        @Bulk("echo_column")
        List<T> inPandas(List<T> values);
    }

    interface OfBeans extends Echo<Beans> {}

    interface OfContainers extends Echo<Containers> {}

    interface Shapes extends Echo<Shape> {}

    interface Results extends Echo<Result<Long>> {}

    interface Nodes extends Echo<Node> {}

    interface Anything extends Echo<Object> {}

    interface Maps extends Echo<Map<String, Object>> {}

    interface Trees extends Echo<JsonNode> {}

    interface Models {
        @Bulk("double")
        List<Ticket> doubled(List<Ticket> tickets);

        Shape grow(Shape shape);

        Pet adopt(Pet pet);

        Node mirror(Node node);

        Report best(Report report);

        String search(String query, int limit);

        String search(String query, int limit, boolean exact);

        List<Seat> top(List<Seat> seats, int count);

        float[] scale(double[] values);

        float[][] scale(int[][] values);
    }

    interface Made {
        @Bulk("make")
        List<Shape> shapes(List<String> code);

        @Bulk("make")
        List<Swapped> swapped(List<String> code);

        @Bulk("make")
        List<Set<Long>> sets(List<String> code);

        @Bulk("make")
        List<Size> sizes(List<String> code);

        @Bulk("make")
        List<Report> reports(List<String> code);
    }

    interface Wrong {
        int locked(String lock);

        Seat opaque(int x);

        Unbuildable echo(Unbuildable value);

        Seat mirror(Seat node);

        String search(String query, String limit);

        @Bulk("make")
        Set<Long> sets(List<String> code);

        @Bulk("double")
        List<Shape> shapes(List<Seat> tickets);
    }

    interface Taking<T> {
        String take(T value);
    }

    interface TakesAnything extends Taking<Object> {}

    interface Shop {
        String describe();
    }

    @AfterAll
    static void stop() {
        POOL.close();
        ARROW.close();
    }

    private static Beans beans() {
        Account account = new Account();
        account.id = 7L;
        account.setOwnerName("Ada");
        account.setXPosition(3);
        return new Beans(
                account,
                new Name("Ada", "King", true),
                new Created("King", "Ada"),
                Built.builder().size(2).build(),
                new Renamed(1, 0));
    }

    static Stream<Arguments> values() {
        List<Object> awkward = Arrays.asList(
                null,
                true,
                -1,
                Long.MIN_VALUE,
                BigInteger.TWO.pow(64),
                BigInteger.TEN.pow(5000).negate(),
                Double.NaN,
                Double.NEGATIVE_INFINITY,
                -0.0,
                1e22,
                "\"\0é😀",
                new BigDecimal("1.10"),
                new byte[] {-1},
                ID,
                LocalDate.of(1, 1, 1),
                LocalTime.NOON,
                LocalDateTime.parse("2024-02-29T00:00:00.000001"),
                Instant.EPOCH,
                ZonedDateTime.parse("2021-11-07T01:30-05:00[America/New_York]"),
                Duration.ofNanos(-1000),
                Map.of("$", List.of("decimal", "1")),
                Map.of(1, Map.of()));
        JsonNodeFactory nodes = JsonNodeFactory.instance;
        JsonNode tree = nodes.objectNode()
                .put("nan", Double.NaN)
                .put("big", BigInteger.TWO.pow(64))
                .put("exact", new BigDecimal("1.10"))
                .putNull("none")
                .set("list", nodes.arrayNode().add(1).add("a").add(new byte[] {1}));
        Shape group = new Group(List.of(new Circle(Double.NaN)), Optional.of(Instant.EPOCH), new int[] {1}, Size.BIG);
        ByteBuffer bytes = ByteBuffer.wrap(new byte[] {1, 2});
        return Stream.of(
                arguments(OfBeans.class, List.of(beans(), new Beans(null, null, null, null, null))),
                arguments(
                        OfContainers.class,
                        List.of(new Containers(
                                Set.of(Size.BIG), List.of(1L, 1L), new TreeMap<>(Map.of("a", 1L)), bytes))),
                arguments(Shapes.class, Arrays.asList(new Square(1), null, group)),
                arguments(Results.class, List.of(new Ok<>(1L), new Missing<>())),
                arguments(Nodes.class, List.of(chain(50), new Node(null, null))),
                arguments(Anything.class, List.of(awkward, "text", 1, Map.of())),
                arguments(Maps.class, List.of(Map.of("all", awkward, "one", 1.5), Map.of())),
                arguments(Trees.class, List.of(tree, nodes.textNode("null"))));
    }

    private static Node chain(int depth) {
        return new Node("n" + depth, depth == 0 ? List.of() : List.of(chain(depth - 1)));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("values")
    <T> void comeBackUnchanged(Class<Echo<T>> type, List<T> values) {
        for (PythonPool pool : List.of(POOL, ARROW)) {
            Echo<T> echo = pool.bind(type, "models");
            for (List<T> back : List.of(
                    values.stream().map(echo::echo).toList(), echo.all(values).join(), echo.inPandas(values))) {
                assertThat(back)
                        .usingRecursiveComparison()
                        .withComparatorForType(Double::compare, Double.class)
                        .withEqualsForType(JsonNode::equals, JsonNode.class)
                        .isEqualTo(values);
            }
        }
    }

    @Test
    void beansHaveJacksonsNames() {
        assertThat((String) POOL.udf("models:show").call(beans()))
                .contains(
                        "'id': 7",
                        "'owner_name': 'Ada'",
                        "'x_position': 3",
                        "'named': True",
                        "{'first': 'Ada', 'last': 'King', 'known': True}",
                        "'renamed': {'ID': 1}");
    }

    static Stream<Arguments> hints() {
        Ticket ticket = new Ticket(1, Size.BIG, Set.of("a"));
        String model = "Ticket(seat_count=1, size=<Size.BIG: 'b'>, tags={'a'})";
        return Stream.of(
                arguments("Ticket", ticket, model),
                arguments("Ticket", Map.of("seatCount", 1, "size", "b", "tags", List.of("a")), model),
                arguments("dict[str, list[Ticket]]", Map.of("k", List.of(ticket)), "{'k': [" + model + "]}"),
                arguments("Seat", new Seat(1, 2), "Seat(_row=1, price=2.0)"),
                arguments("Sizes", List.of(Size.BIG), "Sizes(root=[<Size.BIG: 'b'>])"),
                arguments("User", Map.of("login", "ada"), "name='ada'"),
                arguments("Level", Size.BIG, "<Level.BIG: 2>"),
                arguments("Level | None", 1, "<Level.SMALL: 1>"),
                arguments("Tone", "low", "<Tone.LOW: 'low'>"),
                arguments("Access", 2, "<Access.WRITE: 2>"),
                arguments("uuid.UUID", ID.toString(), "UUID('" + ID + "')"),
                arguments("tuple[int, ...]", new int[] {1, 2}, "(1, 2)"),
                arguments("tuple[int, float]", new Seat(1, 2), "(1, 2.0)"),
                arguments("tuple[Size, int]", List.of("BIG", 1), "(<Size.BIG: 'b'>, 1)"),
                arguments("frozenset[int]", Set.of(1), "frozenset({1})"),
                arguments("bytes", ByteBuffer.wrap(new byte[] {1, 2}).position(1), "b'\\x02'"),
                arguments("Circle | Square", new Square(1), "Square(side=1.0)"),
                arguments(
                        "list[Circle | Square]",
                        List.of(new Circle(1), new Square(2)),
                        "[Circle(radius=1.0), Square(side=2.0)]"),
                arguments("list[NDArray[np.float32]]", List.of(List.of(1)), "[array([1.], dtype=float32)]"),
                arguments("list[pd.Series]", List.of(Arrays.asList(1L, null)), "[0       1\n1    <NA>\ndtype: Int64]"),
                arguments("list[pd.DataFrame]", List.of(List.of(new Seat(1, 2))), "[   row  price\n0    1    2.0]"),
                arguments("list[pl.DataFrame]", List.of(List.of(new Seat(1, 2))), "shape: (1, 2)"),
                arguments("list[pa.Table]", List.of(List.of(new Seat(1, 2))), "price: [[2]]"));
    }

    private static String take(String hint, Object value, boolean freeForm) {
        return freeForm
                ? POOL.bind(TakesAnything.class, "models:Hinted", hint).take(value)
                : (String) POOL.udf(Source.text("from models import *\ntake = taking('" + hint + "')"), "take")
                        .call(value);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("hints")
    void aValueArrivesAsItIsHinted(String hint, Object value, String seen) {
        assertThat(take(hint, value, false)).contains(seen);
        assertThat(take(hint, value, true)).contains(seen);
    }

    static Stream<Arguments> unfit() {
        return Stream.of(
                arguments("Ticket", new Ticket(0, Size.BIG, Set.of()), "greater than 0"),
                arguments("Seat", new Seat(1, -1), "'price' must be > 0"),
                arguments("Level", 3, "3 is not a valid Level"),
                arguments("uuid.UUID", "x", "UUID refuses that"),
                arguments("set[int]", List.of(1, 1), "cannot hold an item twice"),
                arguments("tuple[int, int]", List.of(1), "a tuple of 2"),
                arguments("Circle | Square", new Hound("Rex"), "fits none of Circle, Square"),
                arguments("list[NDArray[np.int8]]", List.of(List.of(128)), "int8, which cannot hold that"),
                arguments("list[pd.DataFrame]", List.of(List.of(1)), "is made of records"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("unfit")
    void aValueThatDoesNotFitItsHintFails(String hint, Object value, String message) {
        for (boolean freeForm : new boolean[] {false, true}) {
            assertThatThrownBy(() -> take(hint, value, freeForm))
                    .isInstanceOf(ConversionException.class)
                    .hasMessageContaining(message);
        }
    }

    static Stream<Arguments> returned() {
        return Stream.of(
                arguments(
                        "Ticket",
                        "Ticket(seatCount=1, size='b', tags='b a'.split())",
                        Map.of("seatCount", 1L, "size", "b", "tags", Set.of("a", "b"))),
                arguments("Seat", "Seat(1)", Map.of("row", 1L, "price", 1.0)),
                arguments("Sizes", "Sizes(['b'])", List.of("b")),
                arguments("int | float", "1", 1.0),
                arguments("list[Any]", "[User(login='ada')]", List.of(Map.of("login", "ada"))),
                arguments("pydantic.PastDate", "np.datetime64('2024-02-29')", LocalDate.of(2024, 2, 29)),
                arguments("pydantic.AwareDatetime", "pd.Timestamp(0, tz='UTC')", Instant.EPOCH),
                arguments("list[Any]", "[pd.Series([7, 7], name='n').value_counts()]", List.of(Map.of(7, 2))),
                arguments("list[Any]", "[pd.Series([7, 8])[1:]]", List.of(List.of(8))),
                arguments("list[Any]", "[np.datetime64('2024-02-29')]", List.of(LocalDate.of(2024, 2, 29))),
                arguments("Tone", "Tone.LOW", "low"),
                arguments("Level", "Level.BIG", 2L),
                arguments("Access", "Access.READ | Access.WRITE", 3L),
                arguments("uuid.UUID", "uuid.UUID(int=1)", ID),
                arguments("tuple[int, str]", "1, 'a'", Map.of("_1", 1L, "_2", "a")),
                arguments("NDArray[np.float32]", "np.ones(1, np.float32)", List.of(1f)),
                arguments("Circle | Square", "Square(1.0)", Map.of("side", 1.0)),
                arguments(
                        "dict",
                        "{'a': (np.int8(1), {Size.BIG}, Seat(1))}",
                        Map.of("a", List.of(1, List.of("b"), Map.of("row", 1, "price", 1.0)))));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("returned")
    void aReturnHintNamesTheType(String hint, String code, Object expected) {
        String source = "from models import *\ngive = giving('" + hint + "', \"" + code + "\")";
        assertThat(POOL.udf(Source.text(source), "give").call()).isEqualTo(expected);
    }

    @Test
    void classesOnBothSidesMeet() {
        Models models = POOL.bind(Models.class, "models");
        assertThat(models.doubled(List.of(new Ticket(1, Size.BIG, Set.of("a")))))
                .containsExactly(new Ticket(2, Size.BIG, Set.of("a")));
        assertThat(models.grow(new Circle(1))).isEqualTo(new Square(2));
        assertThat(models.adopt(new Hound("Rex"))).isEqualTo(new Cat("Rex"));
        assertThat(models.mirror(new Node("a", List.of(chain(1), chain(0)))))
                .isEqualTo(new Node("a", List.of(chain(0), chain(1))));
        List<Seat> seats = List.of(new Seat(1, 5), new Seat(2, 9));
        assertThat(models.best(new Report(List.of(1L, 2L), seats)))
                .isEqualTo(new Report(List.of(2L), seats.subList(1, 2)));
        assertThat(models.scale(new double[] {1.5})).containsExactly(3f);
        assertThat(models.scale(new int[][] {{1}, {2}})).isDeepEqualTo(new float[][] {{2}, {4}});
    }

    @Test
    void theyAreRowsOfATableToo() {
        List<Group> groups = List.of(new Group(List.of(new Circle(1)), Optional.empty(), null, Size.BIG));
        assertThat(Records.list(Group.class, Records.of(Group.class, groups))).isEqualTo(groups);
        assertThat(Records.list(Object.class, Records.of(String.class, List.of("1"))))
                .containsExactly("1");
        assertThatThrownBy(() -> Records.list(String.class, Records.of(Object.class, List.of("a"))))
                .hasMessageContaining("is of json");
    }

    @Test
    void theLastArgumentsGoToKeywordOnlyParameters() {
        Models models = POOL.bind(Models.class, "models");
        assertThat(models.search("q", 3)).isEqualTo("q 3 False");
        assertThat(models.search("q", 3, true)).isEqualTo("q 3 True");
        assertThat(models.top(List.of(new Seat(1, 5), new Seat(2, 9)), 1)).containsExactly(new Seat(2, 9));
        assertThat(POOL.udf("models:search").with("limit", 3).call("q", true)).isEqualTo("q 3 True");
    }

    @Test
    void boundValuesArriveAsHintedAndNoCallCanChangeThem() {
        Ticket ticket = new Ticket(1, Size.BIG, Set.of("a"));
        List<Seat> seats = List.of(new Seat(1, 5));
        try (Broadcast sharedTicket = POOL.broadcast(ticket);
                Broadcast sharedSeats = POOL.broadcast(seats)) {
            for (Object each : List.of(ticket, sharedTicket)) {
                assertThat(POOL.udf("models:sell")
                                .with("ticket", each)
                                .with("seat", seats.get(0))
                                .call(1))
                        .isEqualTo(
                                "3 {\"seat_count\":1,\"size\":\"b\",\"tags\":[\"a\"]} ['a', 'own'] Seat(_row=1, price=5.0)");
            }
            for (Object each : List.of(seats, sharedSeats)) {
                Udf price = POOL.udf("models:price").with("table", each);
                assertThat(List.of(price.call(1), price.call(1))).containsExactly(10.0, 10.0);
            }
        }
        assertThat(POOL.bind(Shop.class, "models:Shop", ticket, Map.of("a", 1, "b", "x"))
                        .describe())
                .isEqualTo("Ticket(seat_count=1, size=<Size.BIG: 'b'>, tags={'a'}) [('a', 1), ('b', 'x')]");
    }

    @Test
    void aResultThatWouldChangeIsRefused() {
        Made made = POOL.bind(Made.class, "models");
        assertThat(made.shapes(List.of("{'type': 'Circle', 'radius': 1}"))).containsExactly(new Circle(1));
        assertThat(made.sizes(List.of("Level.BIG", "Size.SMALL"))).containsExactly(Size.BIG, Size.SMALL);
        String group = "{'type': 'Group', 'layers': [%s]}";
        Map.of(
                        "{'radius': 1}",
                        "one of [Circle, Square, Group]",
                        "{'type': 'Circle'}",
                        "Java expects double",
                        "{'type': 'Circle', 'side': 1}",
                        "no field \"side\"",
                        "Circle('1')",
                        "Java expects double",
                        "Circle(10**400)",
                        "Java expects double",
                        group.formatted("2**31"),
                        "Java expects int",
                        group.formatted("1.5"),
                        "Java expects int",
                        group.formatted("True"),
                        "Java expects int")
                .forEach((code, message) -> assertThatThrownBy(() -> made.shapes(List.of(code)))
                        .isInstanceOf(ConversionException.class)
                        .hasMessageContaining(message));
        assertThatThrownBy(() -> made.reports(List.of("Report([], pd.DataFrame({'price': [1]}))")))
                .hasMessageContaining("Add the column 'row'");
        assertThatThrownBy(() -> made.sets(List.of("[1, 1]"))).hasMessageContaining("twice in one list");
        assertThatThrownBy(() -> made.swapped(List.of("{'first': 'a', 'last': 'b'}")))
                .hasMessageContaining("order of its parameters is in doubt");
        Map.of(
                        "object()", "no Java value stands for that",
                        "pd.DataFrame({'k': [1], 'v': [2]}).groupby('k').sum()", "Call reset_index()",
                        "chr(0xd800)", "lone surrogate",
                        "(a := [], a.append(a))", "contains itself",
                        "pd.Timedelta(1)", "finer than that")
                .forEach((code, message) -> assertThatThrownBy(
                                () -> POOL.udf("models:evaluate").call(code))
                        .isInstanceOf(ConversionException.class)
                        .hasMessageContaining(message));
    }

    @Test
    void anArgumentThatWouldChangeIsRefused() {
        Anything anything = POOL.bind(Anything.class, "models");
        List<Object> circular = new ArrayList<>();
        circular.add(List.of(circular));
        assertThatThrownBy(() -> anything.echo(circular)).hasMessageContaining("contains itself");
        assertThatThrownBy(() -> anything.echo(List.of(new Object()))).hasMessageContaining("no form for that class");
        assertThatThrownBy(() -> anything.echo(Map.of(1, "a", 1L, "b"))).hasMessageContaining("a key twice");
        assertThatThrownBy(() -> anything.echo("\ud800")).hasMessageContaining("surrogate");
        assertThatThrownBy(() -> anything.echo(LocalDate.MAX)).isInstanceOf(ConversionException.class);
    }

    @Test
    void bindingReportsEveryMismatchAndNamesAnUnusableHint() {
        assertThatThrownBy(() -> POOL.bind(Wrong.class, "models"))
                .isInstanceOf(BindingException.class)
                .hasMessageContainingAll(
                        "models:locked hints Event for \"lock\"",
                        "models:opaque hints Event for its result",
                        "echo: pyferry cannot build a Unbuildable",
                        "models:mirror takes struct<name: string> for \"node\", but Java passes Seat",
                        "models:mirror returns struct<name: string, children: array<json>>, but Java expects Seat",
                        "models:search takes long for \"limit\", but Java passes String",
                        "sets: A bulk method returns a List or an array",
                        "for \"ticket\", but Java passes Seat");
        assertThatThrownBy(() -> POOL.udf("models:opaque").call(1)).hasMessageContaining("its hint Event names none");
        assertThatThrownBy(() -> POOL.udf("models:locked").call(1)).hasMessageContaining("hints Event");
    }
}
