class Example {
    record Reading(double fahrenheit) {}

    record Person(int salary, String city, String country) {}

    static void stream(ArrowReader in) throws Exception {
        /* example */
    }

    public static void main(String[] arguments) throws Exception {
        stream(Records.of(Reading.class, List.of(new Reading(32), new Reading(212))));
        try (PythonPool pool = PythonPool.builder().path(Path.of("udfs")).build()) {
            Udf bonus = pool.udf("pay:bonus");
            Udf tier = pool.udf("pay:tier");
            Udf label = pool.udf("pay:label");
            ArrowReader in = Records.of(Person.class, List.of(new Person(52_000, "Oslo", "Norway")));
            /* example */
            assertThat(Tables.text(out)).endsWith("52000 | Oslo | Norway | 0.5 | Oslo, Norway\n");

            assertThat(pool.udf("weather:shout").call("ahoy")).isEqualTo("AHOY");
            record Line(double price, int quantity) {}
            ArrowReader lines = Records.of(Line.class, List.of(new Line(1.5, 3)));
            assertThat(Tables.text(pool.udf("weather:total").apply(lines, "price", "quantity")))
                    .isEqualTo("result\n4.5\n");
        }
    }
}
