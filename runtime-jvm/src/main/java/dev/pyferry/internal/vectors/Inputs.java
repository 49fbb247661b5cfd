package dev.pyferry.internal.vectors;

import dev.pyferry.BindingException;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.columns.Utf8;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.plan.PlanFunction;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** The columns to take from each batch of an input: its own, constants, and structs of those. */
final class Inputs {
    private record Input(Type type, Function<VectorSchemaRoot, Column> reader) {}

    final List<Field> fields;
    final BufferAllocator allocator;
    private final DictionaryProvider dictionaries;
    private final List<Input> inputs = new ArrayList<>();
    /** The position of each name, or -1 if several columns have it. */
    private final Map<String, Integer> places = new HashMap<>();

    private final Set<Integer> positions = new HashSet<>();
    private @Nullable ArrowRecordBatch held;

    Inputs(VectorSchemaRoot root, DictionaryProvider dictionaries) {
        this.dictionaries = dictionaries;
        fields = root.getFieldVectors().stream().map(FieldVector::getField).toList();
        if (fields.isEmpty()) {
            throw new BindingException("The input has no columns, so it names no allocator for the result.");
        }
        allocator = allocatorOf(root);
        for (int i = 0; i < fields.size(); i++) {
            Unfaithful.checkLoaded(root.getSchema().getFields().get(i), fields.get(i));
            places.merge(fields.get(i).getName(), i, (first, second) -> -1);
        }
    }

    /** A vector of the type null has no buffers, and so no allocator. */
    private static BufferAllocator allocatorOf(VectorSchemaRoot root) {
        for (FieldVector vector : root.getFieldVectors()) {
            if (!(vector instanceof NullVector)) {
                return vector.getAllocator();
            }
        }
        return Spare.ALLOCATOR;
    }

    /** For the results of an input that has only such vectors. It holds nothing once the caller has closed those. */
    private static final class Spare {
        static final BufferAllocator ALLOCATOR = new RootAllocator();
    }

    /** Whether another root has the same columns and the same allocator. */
    boolean fits(VectorSchemaRoot root) {
        List<FieldVector> vectors = root.getFieldVectors();
        boolean fits = vectors.size() == fields.size();
        for (int i = 0; fits && i < vectors.size(); i++) {
            fits = Objects.equals(fields.get(i), vectors.get(i).getField());
        }
        return fits && allocator.equals(allocatorOf(root));
    }

    List<String> names() {
        return fields.stream().map(Field::getName).toList();
    }

    /** The position of a column in the input, or -1. */
    int find(String column) {
        Integer found = places.get(column);
        if (found != null && found < 0) {
            throw ambiguous(names(), column);
        }
        return found == null ? -1 : found;
    }

    static BindingException ambiguous(List<String> names, String column) {
        return new BindingException(
                "The input has " + Collections.frequency(names, column) + " columns named \"" + column + "\".");
    }

    Type add(Term.Named term) {
        Input input = resolve(term);
        inputs.add(input);
        return input.type;
    }

    List<Type> addAll(List<String> columns) {
        return Term.references(columns).stream().map(this::add).toList();
    }

    List<Type> addAllBut(List<String> columns) {
        return addAll(names().stream().filter(name -> !columns.contains(name)).toList());
    }

    /** Adds a call's arguments, each as a column of its own. */
    PlanFunction invoke(Term.Call call) {
        List<PlanFunction.Argument> arguments = new ArrayList<>();
        for (Term.Named term : call.arguments()) {
            arguments.add(new PlanFunction.Argument(add(term), inputs.size() - 1, term.keyword()));
        }
        return new PlanFunction(call.spec(), arguments);
    }

    List<Type> types() {
        return inputs.stream().map(Input::type).toList();
    }

    /** The columns of a batch, valid until the batch changes. */
    List<Column> borrow(VectorSchemaRoot root) {
        return read(inputs, root);
    }

    /**
     * The columns of a reader's next batch, or null at its end. They are valid until the next pull or {@link #release},
     * even if the caller closes the reader, since reading freed memory would crash the JVM.
     */
    @Nullable
    List<Column> pull(ArrowReader reader) throws IOException {
        release();
        if (!reader.loadNextBatch()) {
            return null;
        }
        VectorSchemaRoot root = reader.getVectorSchemaRoot();
        List<Column> columns = borrow(root);
        held = new VectorUnloader(new VectorSchemaRoot(
                        positions.stream().map(root::getVector).toList()))
                .getRecordBatch();
        return columns;
    }

    void release() {
        if (held != null) {
            held.close();
            held = null;
        }
    }

    private static List<Column> read(List<Input> inputs, VectorSchemaRoot root) {
        List<Column> columns = new ArrayList<>(inputs.size());
        inputs.forEach(input -> columns.add(input.reader.apply(root)));
        return columns;
    }

    private Input resolve(Term.Named named) {
        if (named.term() instanceof Term.Reference reference) {
            return reference(reference.column(), named.name());
        } else if (named.term() instanceof Term.Constant constant) {
            Type type = constant.value().type().named(named.name());
            return new Input(type, root -> repeat(constant.value(), type, root.getRowCount()));
        } else if (named.term() instanceof Term.Struct struct) {
            List<Input> parts =
                    struct.fieldsOf(this).stream().map(this::resolve).toList();
            Type type = Type.struct(parts.stream().map(Input::type).toList()).named(named.name());
            return new Input(
                    type,
                    root -> new Column(type, root.getRowCount(), null, Bytes.EMPTY, Bytes.EMPTY, read(parts, root)));
        }
        throw new BindingException(
                "The result of " + ((Term.Call) named.term()).spec().function().label()
                        + " cannot be passed there in one batch. Pass an ArrowReader, or append it as a column first.");
    }

    private Input reference(String column, String name) {
        int position = find(column);
        if (position < 0) {
            throw new BindingException("The input has no column \"" + column + "\". Its columns are "
                    + names().stream().filter(each -> !Stages.isHidden(each)).toList() + ".");
        }
        positions.add(position);
        Type type = ArrowTypes.toType(fields.get(position), dictionaries)
                .named(name)
                .nullable(true);
        return new Input(type, root -> {
            FieldVector vector = root.getVector(position);
            if (vector.getValueCount() != root.getRowCount()) {
                throw new BindingException("The input has " + root.getRowCount() + " rows, but its column \"" + column
                        + "\" has " + vector.getValueCount() + ". Call setRowCount on it.");
            }
            Column values = VectorColumns.borrow(vector, type, dictionaries);
            Utf8.check(values.all(), name);
            return values;
        });
    }

    private static Column repeat(Column value, Type type, int rows) {
        ColumnBuilder builder = new ColumnBuilder(type, rows);
        for (int row = 0; row < rows; row++) {
            builder.append(value, 0);
        }
        return builder.build();
    }
}
