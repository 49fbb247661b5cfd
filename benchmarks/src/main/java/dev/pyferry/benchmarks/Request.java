package dev.pyferry.benchmarks;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.pyferry.Types;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Schema;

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

    /** The floor checks the other sides' results, so it is also told which type they must have. */
    void loadIntoFloor(Side floor) throws IOException {
        loadInto(floor);
        Schema declared = new Schema(List.of(Types.parse(job.returns())));
        floor.ask("declare", Base64.getEncoder().encodeToString(declared.serializeAsMessage()));
    }
}
