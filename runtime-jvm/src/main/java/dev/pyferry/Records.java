package dev.pyferry;

import dev.pyferry.internal.binding.RecordInput;
import dev.pyferry.internal.binding.RecordOutput;
import dev.pyferry.internal.binding.ResultSetInput;
import dev.pyferry.internal.vectors.Readers;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * Java objects at either end of any method that takes or gives an {@link ArrowReader}.
 * It manages its own allocator, whose kind the application picks with a dependency such as {@code arrow-memory-unsafe}.
 *
 * <pre>{@code
 * List<Ranked> ranked = Records.list(Ranked.class, rank.mapGroups(Records.of(Sale.class, sales), Groups.by("store")));
 * }</pre>
 *
 * A record or bean has a column for each property, named in snake_case. Any other type that a bound interface could pass
 * is one column, named {@code value} in an input. An input is read a batch at a time. It is closed with its result, or
 * at once if the call is refused, and its stream or result set is closed with it.
 */
public final class Records {
    private Records() {}

    /** Makes an input with a row for each item. */
    public static <T> ArrowReader of(Class<T> type, Collection<? extends T> rows) {
        return of(type, rows.stream());
    }

    /** Makes an input with a row for each item. Closing the input closes the stream. */
    public static <T> ArrowReader of(Class<T> type, Stream<? extends T> rows) {
        try {
            return RecordInput.open(type, rows);
        } catch (RuntimeException e) {
            Readers.closeAfter(e, rows);
            throw e;
        }
    }

    /**
     * Makes an input from the remaining rows of a query, with a column for each label. Closing the input closes the
     * result set.
     *
     * @throws BindingException if a column has a type that cannot be passed
     */
    public static ArrowReader of(ResultSet rows) throws SQLException {
        try {
            return ResultSetInput.open(rows);
        } catch (SQLException | RuntimeException e) {
            Readers.closeAfter(e, rows);
            throw e;
        }
    }

    /** Reads all rows as {@link #stream} does, and closes the reader. */
    public static <T> List<T> list(Class<T> type, ArrowReader rows) {
        try (Stream<T> stream = stream(type, rows)) {
            return stream.toList();
        }
    }

    /**
     * Reads the rows a batch at a time. Each component takes the column of its name, and other columns are left out. A
     * type that is not a record takes the only column. A value that would change is a {@link ConversionException}.
     *
     * <p>The stream owns the reader, and closes it at the last row or on any failure. Close a stream that may end early.
     *
     * @throws BindingException if a component has no column, or one of another kind
     */
    public static <T> Stream<T> stream(Class<T> type, ArrowReader rows) {
        return RecordOutput.stream(type, rows);
    }
}
