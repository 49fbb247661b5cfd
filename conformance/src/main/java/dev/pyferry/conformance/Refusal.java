package dev.pyferry.conformance;

import dev.pyferry.internal.protocol.Json;

/** The worker has turned down a feature that HELLO has no way to declare. The case is skipped, and does not fail. */
final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    Refusal(String feature) {
        super(feature);
    }

    /** Throws a refusal if the case is optional, and the error is the kind with which a worker says that it cannot. */
    static void allow(Case test, Json error) {
        if (test.fields().has("optional") && error.text("kind", "").equals("binding")) {
            throw new Refusal(test.fields().text("optional"));
        }
    }
}
