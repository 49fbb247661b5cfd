package dev.pyferry.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.BindingException;
import dev.pyferry.ConversionException;
import dev.pyferry.Groups;
import dev.pyferry.PythonException;
import dev.pyferry.PythonPool;
import dev.pyferry.Records;
import dev.pyferry.Shape;
import dev.pyferry.Source;
import dev.pyferry.Types;
import dev.pyferry.Udf;
import dev.pyferry.View;
import dev.pyferry.Window;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every shape, from Java objects to Java objects. An input closes its own allocator, which fails on any leak. */
class RecordsTest {
    private static final Source MODULE = Source.text("""
            import datetime, decimal
            from collections.abc import Iterator
            from typing import NamedTuple
            import pandas as pd

            class Word(NamedTuple):
                position: int
                word: str

            def same(x): return x
            def kind(x) -> str: return type(x).__name__
            def double(x: int) -> int: return 2 * x
            def invert(x: int) -> float: return 1 / x
            def first(text: str) -> Word: return Word(0, text.split()[0])
            def scaled(x: float, *, by: float) -> float: return x * by
            def later(at: datetime.datetime) -> datetime.datetime: return at + datetime.timedelta(hours=1)
            def evaluate(code: str): return eval(code)
            def words(text: str) -> Iterator[Word]: yield from map(Word._make, enumerate(text.split()))
            def negate(batches: Iterator[pd.Series]) -> Iterator[pd.Series]: yield from (-each for each in batches)
            def large(sales: pd.DataFrame) -> pd.DataFrame: return sales[sales.unit_price > 2]
            def head(sales: pd.DataFrame) -> pd.DataFrame: return sales.head(1)
            def both(left: pd.DataFrame, right: pd.DataFrame) -> pd.DataFrame: return pd.concat([left, right])
            def count(values: pd.Series) -> int: return len(values)
            def total(prices: pd.Series) -> float: return prices.sum()
            """);

    @AutoClose
    private static final PythonPool POOL = Support.pool(1).build();

    record Sale(String store, int unitPrice) {}

    record Held(Object value) {}

    record Word(int position, String word) {}

    record Total(String store, double result) {}

    enum Size {
        SMALL,
        LARGE
    }

    record Rich(
            BigDecimal amount,
            BigInteger count,
            UUID id,
            Size size,
            ZonedDateTime zoned,
            Instant instant,
            LocalDate day,
            Optional<String> note,
            List<Sale> lastSales,
            Map<String, Integer> stock,
            @Nullable Sale best) {}

    private static final List<Sale> SALES = List.of(new Sale("a b", 3), new Sale("c", 5), new Sale("a b", 1));
    private static final Groups BY_STORE = Groups.by("store");
    private static final Rich RICH = new Rich(
            new BigDecimal("1.50"),
            BigInteger.TEN.pow(30),
            new UUID(1, 2),
            Size.LARGE,
            ZonedDateTime.parse("2024-03-01T10:00+01:00[Europe/Paris]"),
            Instant.parse("2024-03-01T10:00:00.000001Z"),
            LocalDate.of(2024, 2, 29),
            Optional.empty(),
            SALES,
            Map.of("tea", 2),
            null);

    private final AtomicInteger closes = new AtomicInteger();

    private static Udf udf(String name) {
        return POOL.udf(MODULE, name);
    }

    private static ArrowReader sales() {
        return Records.of(Sale.class, SALES);
    }

    private ArrowReader numbers(LongStream numbers) {
        return Records.of(Long.class, numbers.boxed().onClose(closes::incrementAndGet));
    }

    @Test
    void scalarsAndIterators() {
        record Doubled(String store, short twice) {}
        assertThat(Records.list(Doubled.class, udf("double").append(sales(), "twice", "unit_price")))
                .startsWith(new Doubled("a b", (short) 6), new Doubled("c", (short) 10));
        assertThat(Records.list(Integer.class, udf("negate").returns(int.class).apply(sales(), "unit_price")))
                .containsExactly(-3, -5, -1);
        assertThat(Records.list(Word.class, udf("first").apply(sales(), "store")))
                .startsWith(new Word(0, "a"), new Word(0, "c"));
        record Wrapper(Word result) {}
        assertThat(Records.list(Wrapper.class, udf("first").apply(sales(), "store")))
                .startsWith(new Wrapper(new Word(0, "a")));
    }

    @Test
    void mapsAndTables() {
        assertThat(Records.list(Sale.class, udf("large").returns(Sale.class).map(sales())))
                .isEqualTo(SALES.subList(0, 2));
        assertThat(Records.list(Word.class, udf("words").flatMap(Records.of(String.class, List.of("x y")), "value")))
                .containsExactly(new Word(0, "x"), new Word(1, "y"));
        record Priced(int unitPrice, String word) {}
        assertThat(Records.list(Priced.class, udf("words").lateral(sales(), "store")))
                .startsWith(new Priced(3, "a"), new Priced(3, "b"), new Priced(5, "c"));
    }

    @Test
    void groupsAndWindows() {
        assertThat(Records.list(
                        Sale.class, udf("head").returns(Sale.class).mapGroups(sales(), BY_STORE.orderBy("unit_price"))))
                .containsExactly(SALES.get(2), SALES.get(1));
        assertThat(Records.list(Sale.class, udf("both").returns(Sale.class).cogroup(sales(), sales(), BY_STORE)))
                .extracting(Sale::unitPrice)
                .containsExactly(3, 1, 3, 1, 5, 5);
        assertThat(Records.list(Total.class, udf("total").aggregate(sales(), BY_STORE, "unit_price")))
                .containsExactly(new Total("a b", 4), new Total("c", 5));
        Window running = Window.over(BY_STORE).rows(Window.FIRST, 0);
        assertThat(Records.list(Total.class, udf("total").window(sales(), running, "result", "unit_price")))
                .extracting(Total::result)
                .containsExactly(3.0, 4.0, 5.0);
        assertThat(Records.list(
                        Total.class, udf("total").aggregate(Records.of(Sale.class, List.of()), BY_STORE, "unit_price")))
                .isEmpty();
    }

    @Test
    void everyJavaTypeCrossesAsATable() {
        Udf same = udf("same").view(View.PANDAS).returns(Rich.class);
        assertThat(Records.list(Rich.class, same.mapGroups(Records.of(Rich.class, List.of(RICH)), Groups.by("id"))))
                .containsExactly(RICH);
    }

    @ParameterizedTest
    @CsvSource({"amount,Decimal", "count,int", "id,UUID", "zoned,datetime", "day,date"})
    void pythonGetsWhatATypedCallWouldGiveIt(String column, String type) {
        assertThat(Records.list(String.class, udf("kind").apply(Records.of(Rich.class, List.of(RICH)), column)))
                .containsExactly(type);
    }

    public static final class Note {
        public String title = "";
        public Set<String> tags = Set.of();
        public Map<String, Object> extra = Map.of();
    }

    @Test
    void beansSetsAndFreeFormValuesCross() {
        Note note = new Note();
        note.tags = Set.of("a", "b");
        note.extra = Map.of("n", 1, "items", List.of("1", 2.5));
        Udf same = udf("same").view(View.PANDAS).returns(Note.class);
        assertThat(Records.list(Note.class, same.mapGroups(Records.of(Note.class, List.of(note)), Groups.by("title"))))
                .usingRecursiveFieldByFieldElementComparator()
                .containsExactly(note);
        assertThat(read(Object.class, "json", "{'a': [1, '2']}")).isEqualTo(Map.of("a", List.of(1, "2")));
        assertThat(read(Object.class, "string", "'1'")).isEqualTo("1");
        assertThatThrownBy(() -> read(String.class, "json", "'1'")).isInstanceOf(BindingException.class);
    }

    @Test
    void numbersAndTimesThatTravelAsTextAreOrderedByValue() {
        assertOrdered(
                BigDecimal.class,
                BigDecimal::new,
                "-1E+3 -10 -9.51 -9.5 -0.001 0.00 1E-9 0.09 0.1 9.5 9.51 10.0 1E+40");
        assertOrdered(BigInteger.class, BigInteger::new, "-256 -15 0 9 10 16 100000000000000000000");
        assertOrdered(
                ZonedDateTime.class,
                ZonedDateTime::parse,
                "1969-12-31T23:59:59.5Z 2024-03-01T10:00+09:00[Asia/Tokyo] 2024-03-01T02:00Z 2024-03-01T02:00:00.1Z");
    }

    private static <T> void assertOrdered(Class<T> type, Function<String, T> parse, String ascending) {
        List<T> expected = Stream.of(ascending.split(" ")).map(parse).toList();
        List<T> shuffled = new ArrayList<>(expected);
        Collections.shuffle(shuffled, new Random(1));
        Groups order = Groups.by().orderBy("value");
        for (Map.Entry<Groups, List<T>> input :
                Map.of(order, shuffled, order.sorted(), expected).entrySet()) {
            ArrowReader rows = Records.of(type, input.getValue());
            ArrowReader ordered = udf("count").window(rows, Window.over(input.getKey()), "n", "value");
            assertThat(Records.list(Held.class, ordered))
                    .map(row -> parse.apply(row.value().toString()))
                    .isEqualTo(expected);
        }
    }

    @Test
    void anEnumIsNoOrder() {
        ArrowReader input = Records.of(Rich.class, List.of(RICH));
        assertThatThrownBy(() -> udf("head")
                        .returns(Rich.class)
                        .mapGroups(input, Groups.by().orderBy("size")))
                .isInstanceOf(BindingException.class)
                .hasMessageContaining("cannot be ordered by \"size\"");
    }

    private static <T> T read(Class<T> type, String ddl, String code) {
        return Records.list(type, udf("evaluate").returns(ddl).apply(Records.of(String.class, List.of(code)), "value"))
                .get(0);
    }

    @Test
    void aColumnIsReadAsAnyTypeThatHoldsItsValues() {
        assertThat(read(Byte.class, "long", "-128")).isEqualTo((byte) -128);
        assertThat(read(Double.class, "long", "2**53")).isEqualTo(0x1p53);
        assertThat(read(BigInteger.class, "uint64", "2**64 - 1")).isEqualTo("18446744073709551615");
        assertThat(read(BigDecimal.class, "decimal(5,2)", "decimal.Decimal('1.5')"))
                .isEqualTo("1.50");
        assertThat(read(Size.class, "string", "'SMALL'")).isEqualTo(Size.SMALL);
        assertThat(read(float[].class, "array<double, 2>", "[0.5, 2]")).containsExactly(0.5f, 2f);
        String noon = "datetime.datetime(2024, 1, 1, 12, tzinfo=datetime.timezone.utc)";
        assertThat(read(Instant.class, "timestamp(3)", noon)).isEqualTo("2024-01-01T12:00:00Z");
        assertThat(read(OffsetDateTime.class, "timestamp(9, 'Asia/Tokyo')", noon))
                .hasToString("2024-01-01T21:00+09:00");
        assertThat(read(Long.class, "long", "None")).isNull();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "java.lang.Integer | long | 2**31 | 2147483648",
                "java.lang.Long | uint64 | 2**63 | 9223372036854775808",
                "java.lang.Double | long | 2**53 + 1 | 9007199254740993",
                "java.lang.Float | double | 1e300 | 1.0E300",
                "java.lang.Long | decimal(5,2) | decimal.Decimal(3) / 2 | 1.50",
                "int | long | None | cannot be null",
                "java.util.UUID | string | str(7) | that is no UUID"
            })
    void aValueThatWouldChangeIsRefused(Class<?> type, String ddl, String code, String message) {
        assertThatThrownBy(() -> read(type, ddl, code))
                .isInstanceOf(ConversionException.class)
                .hasMessageContainingAll("for row 0", message);
    }

    @Test
    void aRecordThatDoesNotFitIsRefusedBeforeAnyRow() {
        assertThatThrownBy(() -> Records.stream(Word.class, numbers(LongStream.of(1))))
                .isInstanceOf(BindingException.class)
                .hasMessage("Word needs \"position\", but there is only [value].");
        assertThatThrownBy(() -> Records.stream(Long.class, udf("invert").apply(numbers(LongStream.of(1)), "value")))
                .isInstanceOf(BindingException.class)
                .hasMessageStartingWith("Long needs a column of long, but \"result\" is of double.");
        assertThat(closes).hasValue(2);
        assertThatThrownBy(() -> Records.stream(String.class, sales())).hasMessageContaining("takes one column");
        assertThatThrownBy(() -> Records.list(Sale.class, Records.of(Sale.class, Arrays.asList(SALES.get(0), null))))
                .isInstanceOf(ConversionException.class)
                .hasMessageContaining("null for row 1");
    }

    @Test
    void aRefusedCallClosesItsRecords() {
        List<ThrowingCallable> refused = List.of(
                () -> udf("double").apply(numbers(LongStream.of(1)), "absent"),
                () -> udf("same").map(udf("double").apply(numbers(LongStream.of(1)), "value"), "absent"),
                () -> udf("both").cogroup(numbers(LongStream.of(1)), sales(), BY_STORE),
                () -> POOL.select(numbers(LongStream.of(1)), udf("double").of("absent")),
                () -> Records.of(Thread.class, Stream.<Thread>of().onClose(closes::incrementAndGet)));
        refused.forEach(call ->
                assertThatThrownBy(call).isInstanceOf(BindingException.class).hasNoSuppressedExceptions());
        assertThat(closes).hasValue(refused.size());
    }

    public static final class Shelf {
        public String store = "";

        public boolean isShared() {
            return store.contains(" ");
        }
    }

    @Test
    void aComputedPropertyNeedsNoColumn() {
        assertThat(Records.list(Shelf.class, sales()))
                .extracting(Shelf::isShared)
                .containsExactly(true, false, true);
    }

    @Test
    void anEndlessStreamIsReadOnlyALittleAhead() {
        AtomicLong made = new AtomicLong();
        ArrowReader input = numbers(LongStream.generate(made::getAndIncrement));
        try (Stream<Long> doubled = Records.stream(Long.class, udf("double").apply(input, "value"))) {
            assertThat(doubled.skip(200_000).findFirst()).hasValue(400_000L);
        }
        assertThat(made.get()).isLessThan(1_000_000);
        assertThat(closes).hasValue(1);
    }

    @Test
    void aStreamClosesItselfAtItsEndAndOnAnyFailure() {
        assertThat(Records.stream(Long.class, numbers(LongStream.range(0, 3))).toList())
                .hasSize(3);
        assertThatThrownBy(() -> Records.stream(Double.class, udf("invert").apply(numbers(LongStream.of(0)), "value"))
                        .toList())
                .isInstanceOf(PythonException.class)
                .hasNoSuppressedExceptions();
        ArrowReader broken = numbers(LongStream.range(0, 50_000).map(n -> 1 / (n - 40_000)));
        record Sum(long value, double result) {}
        assertThatThrownBy(() -> Records.stream(Sum.class, udf("total").aggregate(broken, Groups.by("value"), "value"))
                        .toList())
                .isInstanceOf(ArithmeticException.class)
                .hasNoSuppressedExceptions();
        assertThatThrownBy(() ->
                        Records.stream(Long.class, numbers(LongStream.of(1))).forEach(List.<Long>of()::add))
                .isInstanceOf(UnsupportedOperationException.class);
        assertThat(closes).hasValue(4);
    }

    @Test
    void theRowsBeforeABadOneArriveAndTheStreamNeverLooksFinished() {
        Iterator<Byte> bytes =
                Records.stream(Byte.class, numbers(LongStream.range(0, 200))).iterator();
        List<Byte> seen = new ArrayList<>();
        assertThatThrownBy(() -> bytes.forEachRemaining(seen::add)).hasMessageContaining("128 (Long) for row 128");
        assertThat(seen).hasSize(128);
        assertThatThrownBy(bytes::hasNext).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void anAsynchronousCallGivesEveryFailureThroughItsFuture() {
        assertThat(udf("double").callAsync(21).join()).isEqualTo(42L);
        assertThatThrownBy(udf("invert").callAsync(0)::join).hasCauseInstanceOf(PythonException.class);
        assertThatThrownBy(udf("double").callAsync(1, 2)::join).hasCauseInstanceOf(BindingException.class);
        assertThatThrownBy(udf("kind").callAsync("\ud800")::join).hasCauseInstanceOf(ConversionException.class);
    }

    @Test
    void aResultsTypeFollowsFromTheTypesOfTheArguments() {
        Field number = Types.parse("double");
        Field text = Types.parse("string");
        for (String ddl : List.of("timestamp", "timestamp_ntz")) {
            assertThat(udf("later").resultType(Types.parse(ddl)).getType())
                    .isEqualTo(Types.parse(ddl).getType());
        }
        assertThat(udf("scaled")
                        .resultType(Shape.SCALAR, List.of(number), Map.of("by", number))
                        .getType())
                .isEqualTo(number.getType());
        assertThat(udf("total")
                        .resultType(Shape.WINDOW, List.of(number), Map.of())
                        .getType())
                .isEqualTo(number.getType());
        assertThat(udf("words").resultType(Shape.TABLE, List.of(text), Map.of()).getChildren())
                .extracting(Field::getName)
                .containsExactly("position", "word");
        assertThatThrownBy(() -> udf("scaled").resultType(number)).hasMessageContaining("by");
        assertThatThrownBy(() -> udf("same").resultType(number)).hasMessageContaining("does not say what type");
        assertThatThrownBy(() -> udf("words").resultType(text)).hasMessageContaining("yields rows");
    }
}
