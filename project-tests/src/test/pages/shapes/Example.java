class Example {
    record Sale(String store, int day, double price, int weight) {}

    static List<Sale> sales = List.of(new Sale("a b", 2, 3, 1), new Sale("a b", 1, 1, 1));

    public static void main(String[] arguments) throws Exception {
        try (PythonPool pool = PythonPool.builder().path(Path.of("")).build()) {
            java.util.function.Supplier<ArrowReader> in = () -> Records.of(Sale.class, sales);
            assertThat(Tables.text(pool.udf("example:score").apply(in.get(), "store")))
                    .isEqualTo("result\n3.0\n3.0\n");
            assertThat(Tables.text(pool.udf("example:words").flatMap(in.get(), "store")))
                    .startsWith("position | word\n0 | a\n1 | b\n");
            assertThat(Tables.text(pool.udf("example:Total").flatMap(in.get(), "day")))
                    .isEqualTo("total\n3\n");
            records(pool.udf("sales:median"));
            groups(pool, in.get(), in.get(), in.get());
        }
    }

    static void records(Udf median) {
        /* example */
        assertThat(medians).containsExactly(new Median("a b", 2));
    }

    static void groups(PythonPool pool, ArrowReader january, ArrowReader february, ArrowReader march) throws Exception {
        Udf rank = pool.udf("sales:rank");
        Udf median = pool.udf("sales:median");
        Udf spread = pool.udf("sales:spread");
        Udf mean = pool.udf("sales:mean");
        /* example */
        assertThat(Tables.text(ranked)).endsWith("3.0 | 2\n1.0 | 1\n");
        assertThat(Tables.text(summary)).endsWith("a b | 2.0 | 2.0\n");
        assertThat(Tables.text(weekly)).endsWith("a b | 1 | 1.0 | 1 | 1.0\na b | 2 | 3.0 | 1 | 2.0\n");
    }
}
