package dev.pyferry.internal.binding;

import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Type;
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
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneRulesProvider;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The mappings of java.time. Python's times end at microseconds, so a finer one is cut, as truncatedTo cuts it. */
final class Times {
    private static final DateTimeFormatter WITH_OFFSET =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSSxxxxx", Locale.ROOT);

    private Times() {}

    static @Nullable Mapping of(Class<?> type) {
        return switch (type.getName()) {
            case "java.time.LocalDate" ->
                Scalars.counted(
                        Type.of(Kind.DATE),
                        LocalDate.class,
                        v -> Math.toIntExact(v.toEpochDay()),
                        LocalDate::ofEpochDay);
            case "java.time.LocalTime" ->
                Scalars.counted(
                        Type.of(Kind.TIME, 0, 6, ""),
                        LocalTime.class,
                        v -> micros(v.toSecondOfDay(), v.get(ChronoField.NANO_OF_SECOND)),
                        v -> LocalTime.ofNanoOfDay(1000 * v));
            case "java.time.Instant" ->
                Scalars.counted(
                        Type.of(Kind.TIMESTAMP, 0, 6, "UTC"),
                        Instant.class,
                        v -> micros(v.getEpochSecond(), v.getNano()),
                        v -> Instant.EPOCH.plus(v, ChronoUnit.MICROS));
            case "java.time.LocalDateTime" ->
                Scalars.counted(
                        Type.of(Kind.TIMESTAMP, 0, 6, ""),
                        LocalDateTime.class,
                        v -> micros(v.toEpochSecond(ZoneOffset.UTC), v.get(ChronoField.NANO_OF_SECOND)),
                        v -> LocalDateTime.ofInstant(Instant.EPOCH.plus(v, ChronoUnit.MICROS), ZoneOffset.UTC));
            case "java.time.Duration" ->
                Scalars.counted(
                        Type.of(Kind.DURATION, 0, 6, ""),
                        Duration.class,
                        Times::micros,
                        v -> Duration.of(v, ChronoUnit.MICROS));
            case "java.time.ZonedDateTime" ->
                Scalars.text("zoned", ZonedDateTime.class, Times::zoned, ZonedDateTime::parse);
            case "java.time.OffsetDateTime" ->
                Scalars.text(
                        "zoned",
                        OffsetDateTime.class,
                        v -> zoned(v.toZonedDateTime()),
                        v -> ZonedDateTime.parse(v).toOffsetDateTime());
            // Python has no such types, so it gets their ISO text.
            case "java.time.OffsetTime" -> Scalars.text("", OffsetTime.class, String::valueOf, OffsetTime::parse);
            case "java.time.Year" ->
                Scalars.counted(Type.of(Kind.INT32), Year.class, Year::getValue, v -> Year.of((int) v));
            case "java.time.YearMonth" -> Scalars.text("", YearMonth.class, String::valueOf, YearMonth::parse);
            case "java.time.MonthDay" -> Scalars.text("", MonthDay.class, String::valueOf, MonthDay::parse);
            case "java.time.Period" -> Scalars.text("", Period.class, String::valueOf, Period::parse);
            case "java.time.ZoneId" -> Scalars.text("", ZoneId.class, String::valueOf, ZoneId::of);
            case "java.time.ZoneOffset" -> Scalars.text("", ZoneOffset.class, String::valueOf, ZoneOffset::of);
            default -> null;
        };
    }

    static long micros(Duration value) {
        Duration cut = value.truncatedTo(ChronoUnit.MICROS);
        return micros(cut.toSeconds(), cut.toNanosPart());
    }

    private static long micros(long seconds, int nanos) {
        return Math.addExact(Math.multiplyExact(seconds, 1_000_000), nanos / 1000);
    }

    static String zoned(ZonedDateTime value) {
        // Java has ids, such as GMT+02:00, that are in no time zone database. Such a zone has a fixed offset, so
        // sending only the offset loses nothing.
        boolean region =
                ZoneRulesProvider.getAvailableZoneIds().contains(value.getZone().getId());
        return WITH_OFFSET.format(value) + (region ? "[" + value.getZone() + "]" : "");
    }
}
