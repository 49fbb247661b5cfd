package dev.pyferry.cli.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.Writer;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.compress.compressors.CompressorStreamFactory;

/** Turns the bytes of a text file into the plain UTF-8 that its readers take. */
final class TextFiles {
    private TextFiles() {}

    static Reader open(Path file) throws IOException {
        return withoutByteOrderMark(Files.newBufferedReader(file));
    }

    /**
     * Makes {@code target} a link to the file if that is plain UTF-8, and otherwise a decoded copy. A byte order mark
     * forces a copy only for JSON, since DuckDB accepts one in CSV.
     */
    static Path plain(Path file, Format format, Charset encoding, Path target) throws IOException {
        boolean compressed = Format.isCompressed(file);
        try (InputStream bytes = new BufferedInputStream(Files.newInputStream(file))) {
            bytes.mark(1);
            boolean marked = bytes.read() == 0xEF && !format.isDelimited();
            bytes.reset();
            if (encoding.equals(UTF_8) && !compressed && !marked) {
                return PortableFiles.alias(target, file);
            }
            try (InputStream whole =
                            compressed ? new CompressorStreamFactory(true).createCompressorInputStream(bytes) : bytes;
                    Writer out = Files.newBufferedWriter(target)) {
                withoutByteOrderMark(new BufferedReader(new InputStreamReader(whole, encoding.newDecoder())))
                        .transferTo(out);
            }
            return target;
        }
    }

    private static Reader withoutByteOrderMark(BufferedReader text) throws IOException {
        try {
            text.mark(1);
            if (text.read() != '\uFEFF') {
                text.reset();
            }
            return text;
        } catch (IOException e) {
            text.close();
            throw e;
        }
    }
}
