package dev.pyferry.spark.internal.catalyst;

import org.apache.spark.rdd.InputFileBlockHolder$;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * The part of a file that a row is from. Spark keeps it in a variable of the task's thread, which a scan sets as it reads
 * and {@code input_file_name()} and its kin look at. An operator that reads ahead must therefore set it again for each row
 * that it gives out.
 *
 * @param start negative if the row is from no file
 */
record FileBlock(UTF8String path, long start, long length) {
    static final FileBlock NONE = new FileBlock(UTF8String.EMPTY_UTF8, -1, -1);

    private static final InputFileBlockHolder$ HOLDER = InputFileBlockHolder$.MODULE$;

    static FileBlock current() {
        return new FileBlock(HOLDER.getInputFilePath(), HOLDER.getStartOffset(), HOLDER.getLength());
    }

    /** Whether the variable has not been set since this was read from it. This is cheap enough to ask for each row. */
    @SuppressWarnings("ReferenceEquality")
    boolean isUntouched() {
        return HOLDER.getInputFilePath() == path;
    }

    void makeCurrent() {
        if (start < 0) {
            HOLDER.unset();
        } else {
            HOLDER.set(path.toString(), start, length);
        }
    }
}
