class Example {
    public static void main(String[] arguments) {
        /* example */
        pool.close();
        pool = PythonPool.builder().path(Path.of("udfs")).workers(1).build();
        /* example */
        /* example */
        /* example */
        assertThat(dollars).isEqualTo(11);
        pool.close();

        // The page's timeout is too short for a test on a busy machine.
        try (PythonPool patient =
                PythonPool.builder().path(Path.of("udfs")).workers(1).build()) {
            Fraud model = patient.bind(Fraud.class, "fraud:Model", "model.joblib");
            assertThat(model.score(new Txn(1, 4))).isEqualTo(0.25);
            assertThat(model.scoreAll(List.of(new Txn(1, 2), new Txn(3, 4)))).containsExactly(0.5, 0.75);
        }
    }
}
