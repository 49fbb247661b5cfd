package dev.pyferry.benchmarks;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** The figures of a run. */
sealed interface Report permits SpeedReport, WideReport {
    String markdown();

    ArrayNode json();

    /** Adds the fields that both reports have. */
    static ObjectNode put(ObjectNode object, Speed speed) {
        return object.put("workload", speed.workload().name())
                .put("ours", speed.ours())
                .put("peer", speed.peer())
                .put("floor", speed.floor())
                .put("peer_name", speed.peerName())
                .put("met", speed.met());
    }
}
