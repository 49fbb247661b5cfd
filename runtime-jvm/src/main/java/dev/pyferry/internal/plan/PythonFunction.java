package dev.pyferry.internal.plan;

/** A function that the workers have loaded. Its module or object stays loaded for as long as this is reachable. */
public final class PythonFunction {
    final Library library;
    final Load load;
    final Library.Hold hold;
    final Plans plans = new Plans();
    private final Load.Found found;
    private final Signature signature;

    PythonFunction(Library library, Load load, Library.Hold hold, Load.Found found, Signature signature) {
        this.library = library;
        this.load = load;
        this.hold = hold;
        this.found = found;
        this.signature = signature;
    }

    /** Its attribute in its module or object. */
    public String name() {
        return found.name();
    }

    /** What messages and statistics call it. */
    public String label() {
        return found.label();
    }

    public Signature signature() {
        return signature;
    }
}
