package dev.pyferry.internal.columns;

import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Optional;
import java.util.Set;

/** The one spelling of a timestamp's zone that zoneinfo, pyarrow, pandas and polars all read in the same way. */
public final class Zones {
    /** The time zone database has these, but {@link ZoneId} leaves them out. */
    private static final Set<String> UNKNOWN_TO_JAVA = Set.of("EST", "HST", "MST", "ROC");

    private Zones() {}

    /** A region in the letter case of the database, or an offset as {@code +02:00}. Empty if the name is no zone. */
    public static Optional<String> spelling(String name) {
        if (name.equals("UTC") || UNKNOWN_TO_JAVA.contains(name)) {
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
