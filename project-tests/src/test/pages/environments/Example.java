class Example {
    public static void main(String[] arguments) {}

    /** Only compiled, since it downloads. BuildTest builds environments from local wheels. */
    static void build() {
        /* example */
    }
}
