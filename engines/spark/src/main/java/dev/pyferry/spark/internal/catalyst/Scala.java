package dev.pyferry.spark.internal.catalyst;

import java.util.ArrayList;
import java.util.List;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Converts between Java's lists and Scala's sequences. */
final class Scala {
    private Scala() {}

    @SafeVarargs
    static <T> Seq<T> seq(List<? extends T>... parts) {
        List<T> all = new ArrayList<>();
        for (List<? extends T> part : parts) {
            all.addAll(part);
        }
        return CollectionConverters.asScala(all).toList();
    }

    static <T> List<T> list(scala.collection.Seq<T> items) {
        return List.copyOf(CollectionConverters.asJava(items));
    }
}
