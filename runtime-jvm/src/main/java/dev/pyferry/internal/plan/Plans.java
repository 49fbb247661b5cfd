package dev.pyferry.internal.plan;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The plans that were last made for one function, or with one set of bound values. They are freed with their owner. */
final class Plans {
    /** The number of plans is limited, because each new column name or timeout makes another. */
    private static final int MOST = 32;

    private final Map<PlanRequest, Plan> recent = new LinkedHashMap<>(4, 0.75f, true);

    synchronized @Nullable Plan get(PlanRequest request) {
        return recent.get(request);
    }

    synchronized Plan put(PlanRequest request, Plan plan) {
        recent.put(request, plan);
        if (recent.size() > MOST) {
            recent.remove(recent.keySet().iterator().next());
        }
        return plan;
    }
}
