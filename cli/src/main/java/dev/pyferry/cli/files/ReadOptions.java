package dev.pyferry.cli.files;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What a text file cannot say about itself. A picocli mixin. */
public final class ReadOptions {
    @Option(
            names = "--encoding",
            paramLabel = "NAME",
            description = "Of a CSV or JSON Lines input, such as windows-1252 or utf-16. Default: utf-8.")
    Charset encoding = StandardCharsets.UTF_8;

    @Option(
            names = "--delimiter",
            paramLabel = "CHARACTER",
            description = "Between CSV fields. Default: whichever of , ; | and tab fits.")
    @Nullable
    Character delimiter;

    @Option(names = "--skip", paramLabel = "N", description = "The number of CSV rows above the header.")
    @Nullable
    Integer skip;

    @Option(names = "--text", split = ",", paramLabel = "COL", description = "CSV columns to read as text.")
    List<String> text = new ArrayList<>();

    @Option(names = "--null", paramLabel = "TEXT", description = "A CSV value that means missing, such as N/A.")
    List<String> nulls = new ArrayList<>();

    @Option(names = "--decimal-comma", description = "CSV numbers are written as 2,5.")
    boolean decimalComma;

    @Option(names = "--decimal-point", description = "CSV numbers are written as 2.5.")
    boolean decimalPoint;

    @Option(names = "--date-format", paramLabel = "FORMAT", description = "Of CSV dates, such as %%d/%%m/%%Y.")
    @Nullable
    String dateFormat;

    /** Whether several files are read with these options, so that one may lack a column that they name. */
    boolean shared;
}
