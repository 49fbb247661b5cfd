package dev.pyferry.it.values;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.pyferry.BindingException;
import dev.pyferry.Bulk;
import dev.pyferry.ConversionException;
import dev.pyferry.Mode;
import dev.pyferry.PythonPool;
import dev.pyferry.Udf;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every Java type, with its awkward values, through bound interfaces and untyped calls. */
@SuppressWarnings("ArrayRecordComponent")
class JavaTypesTest {
    enum Colour {
        RED,
        GREEN {}
    }

    record Person(String firstName, int age, Optional<Person.Pet> pet) {
        record Pet(Colour colour) {}

        Person {
            if (age < 0) {
                throw new IllegalArgumentException("not born yet");
            }
        }
    }

    record Primitives(boolean z, byte b, short s, char c, int i, long l, float f, double d) {}

    record PrimitiveArrays(boolean[] z, byte[] b, short[] s, char[] c, int[] i, long[] l, float[] f, double[] d) {}

    record Boxes(Boolean z, Byte b, Short s, Character c, Integer i, Long l, Float f, Double d) {}

    record Times(LocalDate date, LocalTime time, LocalDateTime local, Instant instant, Duration duration) {}

    record Zoned(ZonedDateTime zoned, OffsetDateTime offset) {}

    record Periods(Year y, YearMonth ym, MonthDay md, Period p, OffsetTime t, ZoneId zone, ZoneOffset offset) {}

    record Box<T>(T items) {}

    interface Echo<T> {
        T echo(T value);

        @Bulk("echo")
        List<T> all(List<T> values);
    }

    interface Strings extends Echo<String> {}

    interface Binaries extends Echo<byte[]> {}

    interface Longs extends Echo<Long> {}

    interface Decimals extends Echo<BigDecimal> {}

    interface Integers extends Echo<BigInteger> {}

    interface Uuids extends Echo<UUID> {}

    interface Colours extends Echo<Colour> {}

    interface Optionals extends Echo<Optional<String>> {}

    interface Lists extends Echo<List<List<Long>>> {}

    interface Maps extends Echo<Map<UUID, Box<List<BigDecimal>>>> {}

    interface Frames extends Echo<List<Person>> {}

    interface People extends Echo<Person> {}

    interface OfPrimitives extends Echo<Primitives> {}

    interface OfArrays extends Echo<PrimitiveArrays> {}

    interface OfBoxes extends Echo<Boxes> {}

    interface OfTimes extends Echo<Times> {}

    interface OfZoned extends Echo<Zoned> {}

    interface OfPeriods extends Echo<Periods> {}

    interface Columns {
        @Bulk("echo")
        long[] longs(long[] values);

        @Bulk("echo")
        double[] doubles(double[] values);
    }

    interface Results {
        Person evaluate(String code);

        @Bulk("evaluate")
        int[] ints(List<String> code);

        @Bulk("evaluate")
        List<Year> years(List<String> code);

        @Bulk("evaluate")
        List<BigInteger> integers(List<String> code);

        @Bulk("evaluate")
        List<BigDecimal> decimals(List<String> code);

        @Bulk("evaluate")
        List<Map<String, Long>> maps(List<String> code);
    }

    private static final UUID ID = new UUID(-1, 1);
    private static final Person ADA = new Person("Ada", 36, Optional.of(new Person.Pet(Colour.GREEN)));
    private static final ZonedDateTime FOLD = ZonedDateTime.parse("2021-11-07T01:30-04:00[America/New_York]");
    private static final Map<Mode, PythonPool> pools = new EnumMap<>(Mode.class);

    @BeforeAll
    static void start() {
        Fixture.MODES.forEach(mode -> pools.put(mode, Fixture.pool().mode(mode).build()));
    }

    @AfterAll
    static void stop() {
        pools.values().forEach(PythonPool::close);
    }

    static Stream<Arguments> values() {
        LocalDateTime first = LocalDateTime.parse("0001-01-01T00:00");
        LocalDateTime last = LocalDateTime.parse("9999-12-31T23:59:59.999999");
        return Stream.of(
                echoes(Strings.class, "", null, "a\0", "😀", "é".repeat(70_000)),
                echoes(Binaries.class, new byte[0], null, new byte[] {-1, 0}),
                echoes(Longs.class, Long.MIN_VALUE, null, (1L << 53) + 1),
                echoes(Decimals.class, new BigDecimal("1.10"), null, new BigDecimal("-1E+400"), new BigDecimal("0E-9")),
                echoes(
                        Integers.class,
                        BigInteger.ZERO,
                        null,
                        BigInteger.TEN.pow(5000).negate()),
                echoes(Uuids.class, ID, null),
                echoes(Colours.class, Colour.RED, null, Colour.GREEN),
                echoes(Optionals.class, Optional.of(""), Optional.empty()),
                echoes(
                        Lists.class,
                        List.of(),
                        null,
                        Arrays.asList(null, List.of(), Arrays.asList(Long.MAX_VALUE, null))),
                echoes(Maps.class, Map.of(), null, Map.of(ID, new Box<>(List.of(new BigDecimal("2.50"))))),
                echoes(Frames.class, List.of(ADA, new Person(null, 0, Optional.empty())), null, List.of()),
                echoes(People.class, ADA, null, new Person(null, 0, Optional.empty())),
                echoes(
                        OfPrimitives.class,
                        new Primitives(true, (byte) -128, (short) -32768, '\0', -1, Long.MAX_VALUE, 0.1f, -0.0),
                        null,
                        new Primitives(false, (byte) 127, (short) 1, '€', Integer.MIN_VALUE, 0, Float.NaN, Double.NaN)),
                echoes(
                        OfArrays.class,
                        new PrimitiveArrays(
                                new boolean[] {true, false},
                                new byte[] {-1},
                                new short[] {-1},
                                new char[] {'a'},
                                new int[] {Integer.MIN_VALUE},
                                new long[] {Long.MAX_VALUE},
                                new float[] {Float.MIN_VALUE, Float.NaN},
                                new double[] {-0.0, Double.NEGATIVE_INFINITY}),
                        new PrimitiveArrays(null, null, null, null, new int[0], null, null, new double[0])),
                echoes(
                        OfBoxes.class,
                        new Boxes(true, (byte) -1, (short) -1, 'a', -1, Long.MIN_VALUE, Float.MAX_VALUE, 4.9e-324),
                        new Boxes(null, null, null, null, null, null, null, null)),
                echoes(OfTimes.class, times(first, Duration.ofNanos(-1000)), times(last, Duration.ofDays(100_000_000))),
                echoes(
                        OfZoned.class,
                        new Zoned(FOLD, OffsetDateTime.parse("2024-02-29T12:00:00.000001+05:45")),
                        new Zoned(FOLD.plusHours(1), first.atOffset(ZoneOffset.ofTotalSeconds(1))),
                        new Zoned(last.atZone(ZoneId.of("UTC")), null),
                        new Zoned(first.atZone(ZoneOffset.UTC), null)),
                echoes(
                        OfPeriods.class,
                        new Periods(
                                Year.of(-1),
                                YearMonth.of(2024, 2),
                                MonthDay.of(2, 29),
                                Period.of(1, -2, 3),
                                OffsetTime.MAX,
                                ZoneId.of("Asia/Kolkata"),
                                ZoneOffset.MIN)));
    }

    private static Times times(LocalDateTime time, Duration duration) {
        return new Times(time.toLocalDate(), time.toLocalTime(), time, time.toInstant(ZoneOffset.UTC), duration);
    }

    private static Arguments echoes(Class<? extends Echo<?>> type, Object... values) {
        return arguments(type, Arrays.asList(values));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("values")
    <T> void comeBackUnchanged(Class<Echo<T>> type, List<T> values) {
        List<Echo<T>> echoes = new ArrayList<>();
        pools.values().forEach(pool -> echoes.add(pool.bind(type, "java_types:Values")));
        echoes.add(pools.get(Mode.ARROW).bind(type, "java_types:Pandas"));
        Supplier<Echo<T>> pyarrow = () -> pools.get(Mode.ARROW).bind(type, "java_types:Pyarrow");
        if (List.of(Decimals.class, Integers.class, Maps.class, OfZoned.class).contains(type)) {
            assertThatThrownBy(() -> pyarrow.get().all(values))
                    .isInstanceOf(BindingException.class)
                    .hasMessageContaining("pyarrow has no type for");
        } else {
            echoes.add(pyarrow.get());
        }
        for (Echo<T> echo : echoes) {
            assertSame(values.stream().map(echo::echo).toList(), values);
            assertSame(echo.all(values), values);
            assertThat(echo.all(List.of())).isEmpty();
        }
    }

    /** Looks into arrays, which a record's own equals does not. */
    private static void assertSame(Object actual, Object expected) {
        assertThat(actual)
                .usingRecursiveComparison()
                .withComparatorForType(Double::compare, Double.class)
                .withComparatorForType(Float::compare, Float.class)
                .isEqualTo(expected);
    }

    @Test
    void primitiveArraysAreColumns() {
        long[] longs = {Long.MIN_VALUE, 0, Long.MAX_VALUE};
        double[] doubles = {Double.NaN, -0.0, Double.MAX_VALUE};
        for (PythonPool pool : pools.values()) {
            Columns columns = pool.bind(Columns.class, "java_types:Values");
            assertThat(columns.longs(longs)).isEqualTo(longs);
            assertThat(columns.doubles(doubles)).isEqualTo(doubles);
        }
    }

    static Stream<Arguments> untyped() {
        return Stream.of(
                arguments(null, "None", "void"),
                arguments(true, "True", "boolean"),
                arguments((byte) -1, "-1", null),
                arguments('a', "'a'", null),
                arguments(-1, "-1", "int"),
                arguments(Long.MIN_VALUE, "-9223372036854775808", "long"),
                arguments(0.5f, "0.5", "float"),
                arguments(-0.0, "-0.0", "double"),
                arguments("é", "'é'", "string"),
                arguments(new byte[] {-1}, "b'\\xff'", "binary"),
                arguments(new BigDecimal("1.10"), "Decimal('1.10')", "decimal(3,2)"),
                arguments(new BigInteger("18446744073709551615"), "18446744073709551615", "uint64"),
                arguments(new UUID(0, 1), "UUID('00000000-0000-0000-0000-000000000001')", null),
                arguments(Colour.GREEN, "'GREEN'", null),
                arguments(LocalDate.of(1, 1, 1), "datetime.date(1, 1, 1)", "date"),
                arguments(LocalTime.of(1, 2), "datetime.time(1, 2)", "time(3)"),
                arguments(LocalDateTime.of(1, 1, 1, 0, 0), "datetime.datetime(1, 1, 1, 0, 0)", "timestamp_ntz"),
                arguments(Instant.ofEpochMilli(-1), "59, 999000, tzinfo=datetime.timezone.utc)", "timestamp(9)"),
                arguments(FOLD.plusHours(1), "fold=1", null),
                arguments(Duration.ofDays(-1), "datetime.timedelta(days=-1)", "duration(0)"),
                arguments(Optional.empty(), "None", null),
                arguments(Optional.of(1), "1", null),
                arguments(new double[] {1}, "[1.0]", null),
                arguments(List.of(), "[]", "array<long>"),
                arguments(Arrays.asList(null, 1L), "[None, 1]", "array<long>"),
                arguments(List.of(List.of(), List.of(List.of())), "[[], [[]]]", "array<array<array<int>>>"),
                arguments(List.of(1, "a"), "[1, 'a']", "json"),
                arguments(Map.of(), "{}", "map<string, int>"),
                arguments(Map.of("a", 1), "{'a': 1}", "a int"),
                arguments(ADA, "{'first_name': 'Ada', 'age': 36, 'pet': {'colour': 'GREEN'}}", null));
    }

    /** {@code returns} is a type in which the value comes back as it went, if there is one. */
    @ParameterizedTest(name = "{1}")
    @MethodSource("untyped")
    void untypedCallsTakeTheirTypesFromTheValues(Object value, String seen, String returns) {
        for (PythonPool pool : pools.values()) {
            assertThat((String) pool.udf("java_types:show").call(value)).contains(seen);
            if (returns != null) {
                assertThat(pool.udf("java_types:identity").returns(returns).call(value))
                        .isEqualTo(value);
            }
        }
    }

    @Test
    void timesAreCutToMicroseconds() {
        LocalDateTime fine = LocalDateTime.parse("1969-12-31T23:59:59.123456789");
        LocalDateTime cut = fine.withNano(123_456_000);
        ZoneId zone = FOLD.getZone();
        for (PythonPool pool : pools.values()) {
            OfTimes times = pool.bind(OfTimes.class, "java_types:Values");
            assertThat(times.all(List.of(times(fine, Duration.ofNanos(1999)), times(fine, Duration.ofNanos(-1999)))))
                    .containsExactly(times(cut, Duration.ofNanos(1000)), times(cut, Duration.ofNanos(-1000)));
            assertThat(pool.bind(OfZoned.class, "java_types:Values")
                            .echo(new Zoned(fine.atZone(zone), fine.atOffset(ZoneOffset.UTC))))
                    .isEqualTo(new Zoned(cut.atZone(zone), cut.atOffset(ZoneOffset.UTC)));
            assertThat((String) pool.udf("java_types:show").call(fine)).endsWith("59, 123456)");
        }
    }

    static Stream<Arguments> unfit() {
        return Stream.of(
                arguments("\ud800", "surrogate"),
                arguments(Instant.MAX.minusNanos(999), "out of the range"),
                arguments(LocalDate.MAX, "out of the range"),
                arguments(LocalDate.of(10_000, 1, 1), "Python cannot hold"),
                arguments(List.of(1, new Object()), "no form for that class"),
                arguments(Collections.singletonMap(null, 1), "keys cannot be null"),
                arguments(Map.of(Optional.empty(), 1), "keys cannot be null"),
                arguments(Map.of(new BigDecimal("1.0"), 1, new BigDecimal("1.00"), 2), "a key twice"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("unfit")
    void refusesArgumentsThatCannotArriveUnchanged(Object value, String why) {
        for (PythonPool pool : pools.values()) {
            assertThatThrownBy(() -> pool.udf("java_types:show").call(value))
                    .isInstanceOf(ConversionException.class)
                    .hasMessageContainingAll("java_types:show was given", why);
        }
    }

    @Test
    void refusesResultsThatJavaCannotHold() {
        for (PythonPool pool : pools.values()) {
            Results results = pool.bind(Results.class, "java_types");
            refuses(results::ints, "1", "None", "int not null");
            refuses(results::years, "1", "2_000_000_000", "no Year");
            refuses(results::integers, "1.0", "1.5", "BigInteger");
            refuses(results::decimals, "1", "Decimal('NaN')", "BigDecimal");
            refuses(results::maps, "{}", "[('a', 1), ('a', 2)]", "twice");
            assertThatThrownBy(() -> results.evaluate("('A', -1, None)")).hasMessageContaining("not born yet");
            assertThatThrownBy(() -> results.evaluate("('A', 1, ['BLUE'])")).hasMessageContaining("[RED, GREEN]");
        }
    }

    private static void refuses(Function<List<String>, ?> method, String good, String bad, String why) {
        assertThatThrownBy(() -> assertThat(method.apply(List.of(good, bad))).isNull())
                .isInstanceOf(ConversionException.class)
                .hasMessageContainingAll("for row 1", why);
    }

    @Test
    void aRecordsFieldsHaveBothSpellings() {
        PythonPool pool = pools.get(Mode.PICKLE_BATCH);
        assertThat(pool.udf("java_types:spellings").call(ADA)).isEqualTo("Ada Ada Ada True");
        assertThat(pool.bind(Results.class, "java_types").evaluate("{'firstName': 'Ada', 'age': 36, 'pet': ['GREEN']}"))
                .isEqualTo(ADA);
    }

    @Test
    void aStrHintNeverShowsHowANumberTravels() {
        Udf asText = pools.get(Mode.PICKLE_BATCH).udf("java_types:as_text");
        assertThat(asText.call(BigInteger.valueOf(16))).isEqualTo("16");
        assertThat(asText.call(ID)).isEqualTo("'" + ID + "'");
    }

    @Test
    void refusesOtherTypesByName() {
        assertThatThrownBy(() -> pools.get(Mode.ARROW).udf("java_types:show").call(Thread.currentThread()))
                .isInstanceOf(BindingException.class)
                .hasMessageContaining("Thread");
    }
}
