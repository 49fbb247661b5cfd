package dev.pyferry.cli.tax;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pyferry.benchmarks.Input;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * A lambda that is called for each row of one column without nulls. Its results have the column's type.
 *
 * @param code the text of the lambda, for the page
 */
record JavaRung(BufferAllocator memory, String code, ColumnLoop.Body loop) implements Rung {
    static JavaRung ofDoubles(BufferAllocator memory, String code, DoubleUnaryOperator lambda) {
        return new JavaRung(memory, code, (from, to) -> {
            Float8Vector in = (Float8Vector) from;
            Float8Vector out = (Float8Vector) to;
            for (int row = 0; row < in.getValueCount(); row++) {
                out.set(row, lambda.applyAsDouble(in.get(row)));
            }
        });
    }

    static JavaRung ofStrings(BufferAllocator memory, String code, UnaryOperator<String> lambda) {
        return new JavaRung(memory, code, (from, to) -> {
            VarCharVector in = (VarCharVector) from;
            VarCharVector out = (VarCharVector) to;
            for (int row = 0; row < in.getValueCount(); row++) {
                out.setSafe(row, lambda.apply(new String(in.get(row), UTF_8)).getBytes(UTF_8));
            }
        });
    }

    @Override
    public Label label() {
        return new Label(Technique.JAVA, "Java lambda", new Label.Listing("Java", code));
    }

    @Override
    public ArrowReader apply(Input input, int rows) {
        return new ColumnLoop(memory, input.head(rows), loop);
    }
}
