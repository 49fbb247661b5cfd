package dev.pyferry.cli.files;

import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * What a file's rows are read for.
 *
 * @param arguments the exact names of the columns that a function will receive, or that group or order the rows
 * @param hints for each argument, the type that the function expects, or the null type. CSV is read to suit it
 * @param keys those of the arguments that group the rows
 * @param order those that order them
 * @param passesThrough whether the file's columns go on to the output. If not, the arguments alone are needed
 * @param results the columns that will be added or replaced
 * @param destination where the rows are going, which decides the form that keeps them unchanged
 * @param batchRows the size of a batch, where the file has no batches of its own
 */
public record Request(
        List<String> arguments,
        List<ArrowType> hints,
        List<String> keys,
        List<String> order,
        boolean passesThrough,
        List<String> results,
        Format destination,
        int batchRows) {
    public static final int BATCH_ROWS = 65_536;
}
