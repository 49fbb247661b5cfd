package dev.pyferry.recipes;

import dev.pyferry.PythonPool;
import dev.pyferry.Records;
import dev.pyferry.Udf;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.List;

/** Computes features from a binary column, with a setting that every row shares. */
public final class Sounds {
    record Features(double seconds, double loudness, double hertz) {}

    private static final int SAMPLE_RATE = 8000;

    private Sounds() {}

    public static void main(String[] arguments) {
        try (PythonPool pool = PythonPool.builder().path(Path.of("python")).build()) {
            List<byte[]> clips = List.of(tone(440, 0.5, 1), tone(1000, 0.1, 0.25));
            Udf features = pool.udf("sounds:features").with("sample_rate", SAMPLE_RATE);
            Records.stream(Features.class, features.apply(Records.of(byte[].class, clips), "value"))
                    .forEach(System.out::println);
        }
    }

    private static byte[] tone(double hertz, double amplitude, double seconds) {
        int count = (int) (seconds * SAMPLE_RATE);
        ByteBuffer samples = ByteBuffer.allocate(count * Short.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        for (int index = 0; index < count; index++) {
            double wave = Math.sin(2 * Math.PI * hertz * index / SAMPLE_RATE);
            samples.putShort((short) Math.round(amplitude * wave * Short.MAX_VALUE));
        }
        return samples.array();
    }
}
