class Example {
    record Reading(double fahrenheit) {}

    record Person(int salary, String city, String country) {}

    static void stream(ArrowReader in) throws Exception {
        /* example */
    }

    public static void main(String[] arguments) throws Exception {
        try (BufferAllocator memory = new RootAllocator()) {
            stream(Tables.reader(memory, List.of(new Reading(32), new Reading(212))));
            try (PythonPool pool = PythonPool.builder().path(Path.of("udfs")).build()) {
                Udf bonus = pool.udf("pay:bonus");
                Udf tier = pool.udf("pay:tier");
                Udf label = pool.udf("pay:label");
                ArrowReader in = Tables.reader(memory, List.of(new Person(52_000, "Oslo", "Norway")));
                /* example */
                assertThat(Tables.text(out)).endsWith("52000 | Oslo | Norway | 0.5 | Oslo, Norway\n");

                assertThat(pool.udf("weather:shout").call("ahoy")).isEqualTo("AHOY");
                record Line(double price, int quantity) {}
                ArrowReader lines = Tables.reader(memory, List.of(new Line(1.5, 3)));
                assertThat(Tables.text(pool.udf("weather:total").apply(lines, "price", "quantity")))
                        .isEqualTo("result\n4.5\n");
            }
        }
    }
}
