package dev.pyferry.internal.groups;

import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.pool.Aside;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Groups of unsorted inputs, which are read whole into memory. Groups come in the order of their first rows, and rows
 * keep their order within a group.
 *
 * <p>A hash table gives each row the number of its group, and a counting sort then lists the rows by group. The values
 * are not moved until their group is taken: see {@link Stored}. No group is whole before the last row, so
 * Python has to wait for all of that, and the sort has a second thread for the core that it leaves idle.
 */
public final class HashGrouping implements Grouping {
    /**
     * The bytes of a slot of the hash table. It holds a key's hash and then its group's number plus one, in 64 bits
     * each. That number is zero in an empty slot.
     */
    private static final int SLOT = 16;

    /** Sorting fewer rows than this is not worth a second thread. */
    private static final int MANY_ROWS = 16_384;

    private final List<Rows.Source> sources;
    private final int keyCount;
    private final Arena arena;
    /** The seed is random, since keys that are chosen to collide could otherwise make grouping take quadratic time. */
    private final long seed = ThreadLocalRandom.current().nextLong();

    private final List<Rows> batches = new ArrayList<>();
    private final List<Side> sides = new ArrayList<>();
    private Bytes slots = Bytes.EMPTY;
    /** The reference of each group's first row. */
    private Bytes firstRows = Bytes.EMPTY;

    private int groups;
    private int group = -1;

    /**
     * The rows of one input, sorted by group. It knows where each group ends among them, and which row is taken next.
     */
    private static final class Side {
        Bytes references = Bytes.EMPTY;
        Bytes ends = Bytes.EMPTY;
        long next;
        final List<Stored> order = new ArrayList<>();
        final List<Stored> values = new ArrayList<>();

        long[] peek(int rows) {
            long[] some = new long[rows];
            for (int i = 0; i < rows; i++) {
                some[i] = references.getLong(8 * (next + i));
            }
            return some;
        }

        long left(int group) {
            return ends.getLong(8L * group) - next;
        }
    }

    public HashGrouping(List<Rows.Source> sources, int keyCount, BufferAllocator allocator) {
        this.sources = sources;
        this.keyCount = keyCount;
        arena = new Arena(allocator);
    }

    private void readAll() throws IOException {
        grow();
        List<Bytes> numbers = new ArrayList<>();
        List<Integer> firstBatches = new ArrayList<>(List.of(0));
        for (Rows.Source source : sources) {
            for (Rows rows = source.next(); rows != null; rows = source.next()) {
                int before = groups;
                batches.add(rows);
                numbers.add(number(batches.size() - 1));
                // Keys are needed again only where a group starts, or to order its rows.
                List<Column> keys = groups > before || rows.keys().size() > keyCount ? copy(rows.keys()) : List.of();
                batches.set(batches.size() - 1, new Rows(keys, copy(rows.values()), rows.count()));
            }
            firstBatches.add(batches.size());
        }
        arena.free(slots);
        for (int side = 0; side < sources.size(); side++) {
            sides.add(sort(numbers, firstBatches.get(side), firstBatches.get(side + 1)));
        }
    }

    private List<Column> copy(List<Column> columns) {
        return columns.stream().map(arena::copy).toList();
    }

    private Bytes number(int batch) {
        Rows rows = batches.get(batch);
        List<Column> keys = rows.keys();
        long[] hashes = new long[rows.count()];
        Arrays.fill(hashes, seed);
        for (Column key : keys.subList(0, keyCount)) {
            Keys.hash(hashes, key);
        }
        boolean exact = keyCount == 1 && Keys.isWord(keys.get(0).type());
        long ofNull = Keys.hashNull(seed);
        Bytes numbers = arena.allocate(4L * rows.count());
        for (int row = 0; row < hashes.length; row++) {
            numbers.putInt(4L * row, find(hashes[row], exact && hashes[row] != ofNull, keys, batch, row));
        }
        return numbers;
    }

    /** @param exact whether no other key can have this hash */
    private int find(long hash, boolean exact, List<Column> keys, int batch, int row) {
        long at = slotOf(slots, hash);
        for (int found = slots.getInt(at + 8); found != 0; found = slots.getInt(at + 8)) {
            if (slots.getLong(at) == hash && (exact || hasKey(found - 1, keys, row))) {
                return found - 1;
            }
            at = (at + SLOT) & (slots.size() - 1);
        }
        firstRows.putLong(8L * groups, Stored.reference(batch, row));
        groups = Math.incrementExact(groups);
        slots.putLong(at, hash);
        slots.putLong(at + 8, groups);
        if (8L * groups == firstRows.size()) {
            grow();
        }
        return groups - 1;
    }

    private boolean hasKey(int candidate, List<Column> keys, int row) {
        long first = firstRows.getLong(8L * candidate);
        return Keys.compare(keys, row, batch(first).keys(), (int) first, 0, keyCount) == 0;
    }

    private static long slotOf(Bytes table, long hash) {
        return ((hash >>> 32) * SLOT) & (table.size() - 1);
    }

    /** Doubles the table, which is kept at most half full. */
    private void grow() {
        Bytes larger = arena.zeros(Math.max(1024, 2 * slots.size()));
        for (long from = 0; from < slots.size(); from += SLOT) {
            if (slots.getInt(from + 8) != 0) {
                long at = slotOf(larger, slots.getLong(from));
                while (larger.getInt(at + 8) != 0) {
                    at = (at + SLOT) & (larger.size() - 1);
                }
                larger.putLong(at, slots.getLong(from));
                larger.putLong(at + 8, slots.getLong(from + 8));
            }
        }
        Bytes moreRows = arena.allocate(larger.size() / 4);
        firstRows.copyTo(0, moreRows, 0, firstRows.size());
        arena.free(slots);
        arena.free(firstRows);
        slots = larger;
        firstRows = moreRows;
    }

    /**
     * Lists one input's rows by group with a counting sort, in which each half of the batches has a thread. Within a
     * group the first half's rows come first, so rows keep their order.
     */
    @SuppressWarnings("try") // Closing waits for the other half.
    private Side sort(List<Bytes> numbers, int fromBatch, int toBatch) {
        List<Bytes> own = numbers.subList(fromBatch, toBatch);
        int middle = own.size() / 2;
        long rows = own.stream().mapToLong(Bytes::size).sum() / 4;
        // Each half has a number for each group. It is first the count of its rows, then the place where they start,
        // and after the last pass the place where they end.
        Bytes early = arena.zeros(8L * groups);
        Bytes late = arena.zeros(8L * groups);
        try (Aside other =
                Aside.start(rows >= MANY_ROWS, () -> own.subList(0, middle).forEach(batch -> count(batch, early)))) {
            own.subList(middle, own.size()).forEach(batch -> count(batch, late));
        }
        long total = 0;
        for (long place = 0; place < late.size(); place += 8) {
            long inFirst = early.getLong(place);
            long inSecond = late.getLong(place);
            early.putLong(place, total);
            late.putLong(place, total + inFirst);
            total += inFirst + inSecond;
        }
        Side side = new Side();
        side.ends = late;
        side.references = arena.allocate(8 * total);
        try (Aside other = Aside.start(rows >= MANY_ROWS, () -> place(own, 0, middle, early, side.references))) {
            place(own, middle, own.size(), late, side.references);
        }
        arena.free(early);
        own.forEach(arena::free);
        if (!own.isEmpty()) {
            side.values.addAll(store(batches.subList(fromBatch, toBatch), Rows::values, 0));
            side.order.addAll(store(batches.subList(fromBatch, toBatch), Rows::keys, keyCount));
        }
        return side;
    }

    private static void count(Bytes numbers, Bytes counts) {
        for (long at = 0; at < numbers.size(); at += 4) {
            long place = 8L * numbers.getInt(at);
            counts.putLong(place, counts.getLong(place) + 1);
        }
    }

    private static void place(List<Bytes> numbers, int fromBatch, int toBatch, Bytes places, Bytes references) {
        for (int batch = fromBatch; batch < toBatch; batch++) {
            Bytes ofBatch = numbers.get(batch);
            for (int row = 0; 4L * row < ofBatch.size(); row++) {
                long place = 8L * ofBatch.getInt(4L * row);
                long index = places.getLong(place);
                references.putLong(8 * index, Stored.reference(batch, row));
                places.putLong(place, index + 1);
            }
        }
    }

    private static List<Stored> store(List<Rows> batches, Function<Rows, List<Column>> part, int from) {
        return IntStream.range(from, part.apply(batches.get(0)).size())
                .mapToObj(i -> new Stored(
                        batches.stream().map(rows -> part.apply(rows).get(i)).toList()))
                .toList();
    }

    private Rows batch(long reference) {
        return batches.get(Stored.batch(reference));
    }

    @Override
    public boolean next() throws IOException {
        if (group < 0) {
            readAll();
        }
        if (++group >= groups) {
            return false;
        }
        for (Side side : sides) {
            if (!side.order.isEmpty()) {
                orderRows(side);
            }
        }
        return true;
    }

    private void orderRows(Side side) {
        long[] rows = side.peek(Math.toIntExact(side.left(group)));
        List<Column> keys = side.order.stream().map(key -> key.gather(rows)).toList();
        Integer[] order = new Integer[rows.length];
        Arrays.setAll(order, i -> i);
        Arrays.sort(order, Keys.comparator(keys));
        for (int i = 0; i < rows.length; i++) {
            side.references.putLong(8 * (side.next + i), rows[order[i]]);
        }
    }

    @Override
    public void appendKey(List<ColumnBuilder> keys) {
        long first = firstRows.getLong(8L * group);
        for (int i = 0; i < keyCount; i++) {
            keys.get(i).append(batch(first).keys().get(i), (int) first);
        }
    }

    @Override
    public int take(int index, List<ColumnBuilder> values, int most) {
        Side side = sides.get(index);
        int rows = (int) Math.min(most, side.left(group));
        long[] references = side.peek(rows);
        for (int column = 0; column < side.values.size(); column++) {
            side.values.get(column).gather(references, values.get(column));
        }
        side.next += rows;
        return rows;
    }

    @Override
    public boolean hasRows(int side) {
        return sides.get(side).left(group) > 0;
    }

    @Override
    public void close() {
        arena.close();
    }
}
