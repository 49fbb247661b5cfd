package dev.pyferry.internal.columns;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.internal.memory.Payload;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PackingTest {
    private static final Type FLAG = Type.of(Kind.BOOLEAN).nullable(true);

    @Test
    void bitmapsAreJoinedWhereverTheirSlicesStartAndEnd() {
        Random random = new Random(1);
        for (int trial = 0; trial < 2000; trial++) {
            List<Slice> slices = new ArrayList<>();
            List<Boolean> wanted = new ArrayList<>();
            for (int part = 0; part < 3; part++) {
                Column column = flags(random);
                int from = random.nextInt(column.length() + 1);
                int rows = random.nextBoolean() ? column.length() - from : random.nextInt(column.length() - from + 1);
                slices.add(new Slice(column, from, rows));
                wanted.addAll(values(column).subList(from, from + rows));
            }

            Packing packing = new Packing().add(FLAG, slices);
            Column joined = Column.assemble(
                    FLAG,
                    packing.nodes().iterator(),
                    packing.buffers().stream().map(Payload::onHeap).iterator());

            assertThat(values(joined)).isEqualTo(wanted);
        }
    }

    /** The copy has buffers of exactly the size that its rows need, so a read past their end would throw. */
    private static Column flags(Random random) {
        ColumnBuilder builder = new ColumnBuilder(FLAG, 0);
        boolean hasNulls = random.nextBoolean();
        for (int left = random.nextInt(50); left > 0; left--) {
            if (hasNulls && random.nextInt(4) == 0) {
                builder.appendNull();
            } else {
                builder.appendBoolean(random.nextBoolean());
            }
        }
        return Packing.copy(builder.build());
    }

    private static List<Boolean> values(Column column) {
        return IntStream.range(0, column.length())
                .mapToObj(row -> column.isNull(row) ? null : column.data().getBit(row))
                .toList();
    }
}
