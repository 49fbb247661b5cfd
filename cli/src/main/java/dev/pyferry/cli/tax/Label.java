package dev.pyferry.cli.tax;

import java.util.List;

/**
 * How a report presents a rung.
 *
 * @param code what the rung runs, with a listing for each language
 */
record Label(Technique technique, String name, List<Listing> code) {
    record Listing(String language, String text) {}

    Label(Technique technique, String name, Listing... code) {
        this(technique, name, List.of(code));
    }
}
