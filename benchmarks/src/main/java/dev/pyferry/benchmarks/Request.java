package dev.pyferry.benchmarks;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.List;

/**
 * What a side is asked to load. It travels as JSON.
 *
 * @param input an Arrow stream file
 * @param partitions the same rows in Parquet files, one for each of Spark's partitions; none if no side is Spark
 * @param wholeJob whether PySpark's time includes its scan
 * @param thorough whether a peer tries all of its settings, or only two
 */
public record Request(
        Workload.Style style, Job job, String input, List<String> partitions, boolean wholeJob, boolean thorough) {
    static final ObjectMapper JSON = new ObjectMapper();

    static Request parse(String json) throws IOException {
        return JSON.readValue(json, Request.class);
    }

    /** Returns the side's name and settings. */
    String loadInto(Side side) throws IOException {
        return side.ask("load", JSON.writeValueAsString(this));
    }
}
