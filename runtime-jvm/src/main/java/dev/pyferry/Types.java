package dev.pyferry;

import dev.pyferry.internal.columns.Ddl;
import dev.pyferry.internal.columns.Zones;
import dev.pyferry.internal.vectors.ArrowTypes;
import java.time.ZoneId;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Field;

/** The types that {@link Udf#returns(String)} takes, for code that needs them in Arrow's terms. */
public final class Types {
    private Types() {}

    /**
     * Parses DDL such as {@code array<float>}. A list such as {@code tier string, bonus double} is a struct.
     *
     * @throws BindingException with the place of the mistake
     */
    public static Field parse(String ddl) {
        return ArrowTypes.toField(Ddl.parse(ddl));
    }

    /**
     * Names a zone for a timestamp column, in the way that a pool names its own zone to Python.
     *
     * @param zone any zone
     * @return {@code UTC}, an offset such as {@code +02:00}, or a region such as {@code Europe/Paris}
     */
    public static String zoneName(ZoneId zone) {
        return Zones.name(zone);
    }

    /**
     * Reads the zone of a timestamp column. Files spell zones in more ways than {@link ZoneId#of} accepts, such as {@code utc}.
     *
     * @param name the zone as the column gives it
     * @return the zone, or nothing if there is none of that name
     */
    public static Optional<ZoneId> zone(String name) {
        return Zones.find(name);
    }
}
