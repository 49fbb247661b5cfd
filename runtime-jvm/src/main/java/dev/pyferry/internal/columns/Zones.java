package dev.pyferry.internal.columns;

import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;

/**
 * Converts between Java's time zones and the names that cross to Python. Every zone passes through this class, which gives
 * it the one spelling that zoneinfo, pyarrow, pandas and polars all read in the same way.
 */
public final class Zones {
    /** The time zone database has these, but {@link ZoneId} leaves them out. Each maps to its equal. */
    private static final Map<String, String> UNKNOWN_TO_JAVA =
            Map.of("EST", "-05:00", "HST", "-10:00", "MST", "-07:00", "ROC", "Asia/Taipei");

    private Zones() {}

    /** Names a zone that Java has. One whose offset never changes is named by that offset, so it needs no database. */
    public static String name(ZoneId zone) {
        return spelling(zone.normalized().getId()).orElseThrow();
    }

    /** Finds the zone that a column names, in any spelling that {@link #spelling} accepts. */
    public static Optional<ZoneId> find(String name) {
        return spelling(name).map(id -> ZoneId.of(UNKNOWN_TO_JAVA.getOrDefault(id, id)));
    }

    /** A region in the letter case of the database, or an offset as {@code +02:00}. Empty if the name is no zone. */
    public static Optional<String> spelling(String name) {
        if (name.equals("UTC") || UNKNOWN_TO_JAVA.containsKey(name)) {
            return Optional.of(name);
        }
        try {
            // Arrow knows regions and offsets, but not Java's "GMT+01:00".
            String id = ZoneId.of(name).getId().replaceFirst("^(UTC?|GMT)(?=[+-])", "");
            return Optional.of(id.equals("Z") || id.equals("UT") ? "UTC" : id);
        } catch (DateTimeException e) {
            return ZoneId.getAvailableZoneIds().stream()
                    .filter(name::equalsIgnoreCase)
                    .findFirst();
        }
    }
}
