package com.example.search;

import java.util.Comparator;
import java.util.List;

/** The embedded documents. They are kept in Java, so any worker can embed a query, and one that dies loses nothing. */
record Index(List<Embedder.Entry> entries) {
    /** The score is the cosine between the query and the document, from -1 to 1. */
    record Hit(String id, String text, double score) {}

    List<Hit> nearest(float[] query, int limit) {
        return entries.stream()
                .map(entry -> new Hit(entry.document().id(), entry.document().text(), dot(query, entry.vector())))
                .sorted(Comparator.comparingDouble(Hit::score).reversed())
                .limit(limit)
                .toList();
    }

    private static double dot(float[] left, float[] right) {
        double sum = 0;
        for (int i = 0; i < left.length; i++) {
            sum += left[i] * right[i];
        }
        return sum;
    }
}
