package dev.pyferry.cli.files;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how to read a text file. picocli mixes them into each command that reads files. */
public final class ReadOptions {
    @Option(
            names = "--encoding",
            paramLabel = "NAME",
            description = "Of a CSV or JSON input, such as windows-1252 or utf-16. Default: utf-8.")
    @Nullable
    Charset encoding;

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

    Charset encoding() {
        return encoding == null ? StandardCharsets.UTF_8 : encoding;
    }

    /** Refuses an option that applies to none of a command's inputs. */
    public void requireUse(Collection<Input> inputs) {
        List<Input> csv =
                inputs.stream().filter(input -> input.format.isDelimited()).toList();
        if (encoding != null && inputs.stream().noneMatch(input -> input.format.isText())) {
            throw new UsageException("--encoding is for CSV and JSON, and no input is either.");
        }
        new TreeMap<>(Map.of(
                        "--delimiter",
                        delimiter != null,
                        "--skip",
                        skip != null,
                        "--text",
                        !text.isEmpty(),
                        "--null",
                        !nulls.isEmpty(),
                        "--decimal-comma",
                        decimalComma,
                        "--decimal-point",
                        decimalPoint,
                        "--date-format",
                        dateFormat != null))
                .forEach((option, given) -> {
                    if (given && csv.isEmpty()) {
                        throw new UsageException(option + " is for CSV, and no input is CSV.");
                    }
                });
        for (String name : text) {
            if (csv.stream().noneMatch(input -> input.has(name))) {
                csv.get(0).column(name, "Check --text.");
            }
        }
    }
}
