class Example {
    record Row(String word) {}

    public static void main(String[] arguments) throws Exception {
        try (BufferAllocator memory = new RootAllocator();
                ArrowReader in = Tables.reader(memory, List.of(new Row("ahoy")))) {
            /* example */
        }
    }
}
