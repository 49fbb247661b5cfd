class Example {
    record Word(String word) {}

    record Sale(String store, double price) {}

    public static void main(String[] arguments) throws Exception {
        try (PythonPool pool = PythonPool.builder().path(Path.of("")).build()) {
            ArrowReader words = Records.of(Word.class, List.of(new Word("ahoy")));
            ArrowReader sales = Records.of(Sale.class, List.of(new Sale("a", 1), new Sale("a", 4)));
            ArrowReader refunds = Records.of(Sale.class, List.of(new Sale("a", 1), new Sale("a", 4)));
            /* example */
            assertThat(Tables.text(loud)).endsWith("ahoy | AHOY\n");
            assertThat(Tables.text(medians)).endsWith("a | 2.5\n");
            assertThat(Tables.text(centred)).endsWith("a | -1.5\na | 1.5\n");
        }
    }
}
