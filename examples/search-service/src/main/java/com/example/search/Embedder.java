package com.example.search;

import dev.pyferry.spring.PythonBean;
import dev.pyferry.spring.PythonBean.Property;
import java.util.List;
import java.util.concurrent.Flow;

/** The Java face of the class Embedder in the Python package search. */
@PythonBean(
        value = "search:Embedder",
        arguments = {@Property("search.model"), @Property(value = "search.batch-size", type = int.class)})
interface Embedder {
    /** A document with its unit vector. */
    @SuppressWarnings("ArrayRecordComponent")
    record Entry(Document document, float[] vector) {}

    /** Java passes one query. Python gets those of all the requests that were waiting. */
    float[] embed(String query);

    /** Each entry arrives as Python yields it, and cancelling stops the generator. */
    Flow.Publisher<Entry> embedDocuments(List<Document> documents);
}
