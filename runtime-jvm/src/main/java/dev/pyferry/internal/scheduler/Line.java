package dev.pyferry.internal.scheduler;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The order in which waiting sources take turns. The sources of one plan form a group, and the groups take turns too.
 * So thousands of queued batches of one function neither crowd out another function nor make each decision slow.
 */
final class Line {
    /** The sources of a group are alike. If this many of them find no worker, the rest will not either. */
    private static final int CANDIDATES = 8;

    private final Map<Object, Set<JobSource>> groups = new LinkedHashMap<>();

    /**
     * Only the first few sources of a group are offered, so a group must hold only sources that would fit the same
     * workers. A source with conditions of its own is therefore a group by itself, and sources that are bound to an old
     * version of the code are kept apart from the others.
     */
    private static Object groupOf(JobSource source) {
        if (source.home != null || source.kind.isStream() || source.isNested()) {
            return source;
        }
        return source.version == null ? source.plan : List.of(source.plan, source.version);
    }

    boolean isEmpty() {
        return groups.isEmpty();
    }

    void add(JobSource source) {
        if (source.group == null) {
            source.group = groupOf(source);
            groups.computeIfAbsent(source.group, unused -> new LinkedHashSet<>())
                    .add(source);
        }
    }

    /** Takes a source out of the line, and sends the rest of its group to the back. */
    void remove(JobSource source) {
        Object key = source.group;
        if (key != null) {
            source.group = null;
            Set<JobSource> group = Objects.requireNonNull(groups.remove(key));
            group.remove(source);
            if (!group.isEmpty()) {
                groups.put(key, group);
            }
        }
    }

    /** Offers the first few sources of each group, in order, until one is accepted. Returns that one. */
    @Nullable
    JobSource find(Predicate<JobSource> accepts) {
        for (Set<JobSource> group : groups.values()) {
            int offered = 0;
            for (Iterator<JobSource> sources = group.iterator(); sources.hasNext() && offered++ < CANDIDATES; ) {
                JobSource source = sources.next();
                if (accepts.test(source)) {
                    return source;
                }
            }
        }
        return null;
    }

    void addAllTo(List<JobSource> all) {
        groups.values().forEach(all::addAll);
    }
}
