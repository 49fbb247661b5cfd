package dev.pyferry.cli.files;

import java.io.EOFException;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;

/** Extends the reason for which a text file was refused with the command-line option that would help. */
final class Advice {
    private Advice() {}

    static String after(IOException cause) {
        if (cause instanceof EOFException) {
            return "it is cut short.";
        }
        return after(
                cause instanceof CharacterCodingException
                        ? "Invalid UTF-8, or not the encoding given."
                        : String.valueOf(cause.getMessage()));
    }

    static String after(String reason) {
        if (reason.contains("Invalid UTF-8")) {
            return reason + "\nSave it as UTF-8, or name its encoding, as in --encoding windows-1252 or"
                    + " --encoding utf-16.";
        }
        if (reason.contains("Expected Number of Columns")) {
            return reason + "\nEach row needs one field for each name in the header. If there is a title above the"
                    + " header, use --skip N. If the fields are split at the wrong character, use --delimiter.";
        }
        if (reason.contains("state machine reached an invalid state")) {
            return "it has a stray quote. Save it again as CSV.";
        }
        return reason;
    }
}
