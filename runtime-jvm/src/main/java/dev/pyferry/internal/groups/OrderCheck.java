package dev.pyferry.internal.groups;

import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.Kind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Proves, row by row, that no key of a sorted input comes back after its group has ended.
 *
 * <p>Keys that keep to one order of {@link Keys} cannot come back, and that takes no memory to see. But an engine sorts
 * text by a collation, or by the members of an enum, and Arrow does not say which. So the hashes of such keys are kept as
 * well, and an input in an unknown order is accepted as long as each new group has a new hash. The hashes are dropped once
 * so many groups have come in a known order that it is no coincidence. Two keys with one hash cause a needless error, never
 * a wrong group.
 */
final class OrderCheck {
    private static final int CONVINCING_GROUPS = 1 << 18;

    private final int keyCount;
    /** The orders that all keys so far have kept to. */
    private final List<Keys.Nulls> orders = new ArrayList<>(List.of(Keys.Nulls.FIRST));
    /** An open-addressed set, at most half full, in which 0 is a free place. Null while a known order is required. */
    private long @Nullable [] hashes;

    private int groups;

    /** @param merged whether the input is merged with another, which works only if both are in the same, known order */
    OrderCheck(List<Column> columns, int keyCount, boolean merged) {
        this.keyCount = keyCount;
        List<Column> keys = columns.subList(0, keyCount);
        if (!merged && keys.stream().anyMatch(key -> !key.children().isEmpty())) {
            orders.add(Keys.Nulls.LAST_INSIDE);
        }
        if (!merged && keys.stream().anyMatch(OrderCheck::hasText)) {
            hashes = new long[64];
            add(keys, 0);
        }
    }

    private static boolean hasText(Column column) {
        return column.type().kind() == Kind.STRING || column.children().stream().anyMatch(OrderCheck::hasText);
    }

    /** Whether a row may follow the one before it. The columns are the keys, then those that order a group's rows. */
    boolean allows(List<Column> before, int rowBefore, List<Column> columns, int row) {
        int order = Keys.compare(before, rowBefore, columns, row, 0, keyCount);
        if (order == 0) {
            return Keys.compare(before, rowBefore, columns, row, keyCount, columns.size()) <= 0;
        }
        orders.removeIf(nulls -> Keys.compare(before, rowBefore, columns, row, 0, keyCount, nulls) > 0);
        if (!orders.isEmpty() && groups >= CONVINCING_GROUPS) {
            hashes = null;
        }
        return add(columns, row) || !orders.isEmpty();
    }

    /** Returns whether the key is known to be new. */
    private boolean add(List<Column> keys, int row) {
        long[] table = hashes;
        if (table == null) {
            return false;
        }
        if (2 * ++groups > table.length) {
            long[] larger = new long[2 * table.length];
            for (long hash : table) {
                insert(larger, hash);
            }
            table = larger;
            hashes = larger;
        }
        long hash = 1;
        for (int i = 0; i < keyCount; i++) {
            hash = Keys.hash(hash, keys.get(i), row);
        }
        return insert(table, hash == 0 ? 1 : hash);
    }

    private static boolean insert(long[] table, long hash) {
        int place = (int) (hash >>> 32) & (table.length - 1);
        while (table[place] != 0 && table[place] != hash) {
            place = (place + 1) & (table.length - 1);
        }
        boolean isNew = table[place] != hash;
        table[place] = hash;
        return isNew;
    }
}
