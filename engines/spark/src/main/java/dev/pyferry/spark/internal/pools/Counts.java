package dev.pyferry.spark.internal.pools;

import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.util.AccumulatorV2;

/** Sums by name, which Spark carries from each task that succeeds to the driver. Any thread may add to them. */
public final class Counts extends AccumulatorV2<Map<String, Long>, SortedMap<String, Long>> {
    private static final long serialVersionUID = 1;

    private final ConcurrentHashMap<String, Long> sums = new ConcurrentHashMap<>();

    @Override
    public boolean isZero() {
        return sums.isEmpty();
    }

    @Override
    public Counts copy() {
        Counts copy = new Counts();
        copy.add(sums);
        return copy;
    }

    @Override
    public void reset() {
        sums.clear();
    }

    @Override
    public void add(Map<String, Long> counts) {
        counts.forEach((name, count) -> sums.merge(name, count, Long::sum));
    }

    @Override
    public void merge(AccumulatorV2<Map<String, Long>, SortedMap<String, Long>> other) {
        add(other.value());
    }

    @Override
    public SortedMap<String, Long> value() {
        return Collections.unmodifiableSortedMap(new TreeMap<>(sums));
    }
}
