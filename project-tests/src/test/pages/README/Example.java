class Example {
    record Row(String word) {}

    public static void main(String[] arguments) throws Exception {
        try (ArrowReader in = Records.of(Row.class, List.of(new Row("ahoy")))) {
            /* example */
        }
    }
}
