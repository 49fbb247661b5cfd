package dev.pyferry.spark.internal.pools;

import dev.pyferry.PythonPool;
import dev.pyferry.Udf;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/** How to make the same {@link Udf} in any JVM. */
public record Definition(Shipment shipment, String reference, List<Setting> settings) implements Serializable {
    public interface Setting extends Serializable {
        Udf apply(Udf udf);
    }

    public Definition with(Setting setting) {
        return new Definition(
                shipment,
                reference,
                Stream.concat(settings.stream(), Stream.of(setting)).toList());
    }

    public Udf load(PythonPool pool) {
        Udf udf = pool.udf(reference);
        for (Setting setting : settings) {
            udf = setting.apply(udf);
        }
        return udf;
    }

    /** The function's own name, without its module. */
    public String name() {
        return reference.substring(reference.lastIndexOf(':') + 1);
    }

    @Override
    public String toString() {
        return reference;
    }
}
