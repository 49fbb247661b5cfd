package dev.pyferry.conformance;

import java.util.List;

/**
 * The outcome of one case.
 *
 * @param failure what was wanted, what came and the trace. It is empty unless the case failed
 * @param lacking what the case needs and the worker does not have. It is empty unless the case was skipped
 */
record Verdict(String name, String failure, List<String> lacking, long nanos) {
    boolean failed() {
        return !failure.isEmpty();
    }

    boolean skipped() {
        return !lacking.isEmpty();
    }

    String reason() {
        return failed() ? failure : "needs " + String.join(", ", lacking);
    }

    @Override
    public String toString() {
        if (failed()) {
            return "FAIL " + name + "\n" + failure.indent(5).stripTrailing();
        }
        return skipped() ? "skip " + name + ": " + reason() : "ok   " + name;
    }
}
