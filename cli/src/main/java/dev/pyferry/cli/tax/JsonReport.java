package dev.pyferry.cli.tax;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** The report as a list, with one object for each rung of each job. */
final class JsonReport {
    private JsonReport() {}

    static String of(Report report) {
        ArrayNode list = JsonNodeFactory.instance.arrayNode();
        for (Report.Climb climb : report.climbs()) {
            for (Reading reading : climb.readings()) {
                ObjectNode rung = list.addObject()
                        .put("job", climb.job())
                        .put("rung", reading.rung())
                        .put("rows_per_second", reading.rowsPerSecond())
                        .put("bytes_per_row", reading.bytes())
                        .put("round_trips_per_row", reading.trips())
                        .put("answers_agree", climb.difference() == null)
                        .put("reliable", report.warning().isEmpty());
                ObjectNode steps = rung.putObject("nanoseconds_per_row");
                reading.steps().forEach((step, nanos) -> steps.put(step.key(), nanos));
                steps.put("other", reading.other()).put("overlap", reading.overlap());
                ArrayNode sweep = rung.putArray("sweep");
                for (Report.Point point : report.sweep()) {
                    if (point.job().equals(climb.job())
                            && point.reading().rung().equals(reading.rung())) {
                        sweep.addObject()
                                .put("batch_rows", point.batchRows())
                                .put("rows_per_second", point.reading().rowsPerSecond());
                    }
                }
            }
        }
        return list.toPrettyString() + "\n";
    }
}
