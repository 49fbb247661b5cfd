package dev.pyferry.internal.vectors;

import dev.pyferry.internal.plan.Library;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/**
 * Calls that cannot share a trip to Python with the call that takes their results: an iterator function, and any argument
 * of an aggregate, a window, a table function or a struct.
 *
 * <p>Each such call becomes a <em>stage</em>, an ordinary stream that appends its result to the input under a hidden name.
 * What is left of the expression then refers to plain columns, and a {@link Selection} drops the hidden ones at the end.
 */
public final class Stages {
    /** The start of a name that no column of a caller has. */
    private static final String HIDDEN = UUID.randomUUID().toString();

    private final Library library;
    private final ArrowReader input;
    private final Inputs original;

    /** The latest comes first, and reads the one after it. */
    private final Deque<ArrowReader> readers = new ArrayDeque<>();

    /** One expression runs once, however often it is used. */
    private final IdentityHashMap<Term.Call, String> columns = new IdentityHashMap<>();

    private Stages(Library library, ArrowReader input) {
        this.library = library;
        this.input = input;
        original = Readers.inputs(input);
    }

    static boolean isHidden(String column) {
        return column.startsWith(HIDDEN);
    }

    /** Opens scalar and iterator functions, in one trip if that is possible. */
    public static ArrowReader scalars(Library library, ArrowReader input, List<Term.Named> terms, boolean append) {
        if (new Survey(terms).fitsOneTrip()) {
            return ScalarStream.open(library, input, terms, append);
        }
        Stages stages = new Stages(library, input);
        return stages.closingOnFailure(() -> stages.select(terms, append));
    }

    /** Runs any calls among the arguments of these calls first, and then opens the calls themselves. */
    public static ArrowReader before(
            Library library,
            ArrowReader input,
            List<Term.Named> terms,
            BiFunction<ArrowReader, List<Term.Named>, ArrowReader> open) {
        if (new Survey(terms).isFlat) {
            return open.apply(input, terms);
        }
        Stages stages = new Stages(library, input);
        return stages.closingOnFailure(() -> {
            List<Term.Named> plain = terms.stream()
                    .map(term -> new Term.Named(stages.withPlainArguments(Projection.call(term)), term.name(), ""))
                    .toList();
            stages.readers.push(open.apply(stages.latest(), plain));
            return stages.selection(stages.visible());
        });
    }

    private ArrowReader select(List<Term.Named> terms, boolean append) {
        List<String> names = Projection.names(terms);
        List<String> results =
                terms.stream().map(term -> stage(Projection.call(term))).toList();
        Inputs staged = Readers.inputs(latest());
        List<Selection.Pick> picks = append ? visible() : new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            Selection.Pick pick = new Selection.Pick(staged.find(results.get(i)), names.get(i));
            int replaced = append ? original.find(names.get(i)) : -1;
            if (replaced < 0) {
                picks.add(pick);
            } else {
                picks.set(replaced, pick);
            }
        }
        return selection(picks);
    }

    private String stage(Term.Call call) {
        String column = columns.get(call);
        if (column == null) {
            Term.Call plain = withPlainArguments(call);
            column = HIDDEN + columns.size();
            readers.push(ScalarStream.open(library, latest(), List.of(new Term.Named(plain, column, "")), true));
            columns.put(call, column);
        }
        return column;
    }

    private Term.Call withPlainArguments(Term.Call call) {
        return new Term.Call(
                call.spec(), call.arguments().stream().map(this::plain).toList());
    }

    private Term.Named plain(Term.Named named) {
        Term term = named.term();
        if (term instanceof Term.Call call) {
            term = new Term.Reference(stage(call));
        } else if (term instanceof Term.Struct struct) {
            term = new Term.Struct(
                    struct.fieldsOf(original).stream().map(this::plain).toList(), struct.isTable());
        }
        return new Term.Named(term, named.name(), named.keyword());
    }

    private ArrowReader latest() {
        return readers.isEmpty() ? input : readers.element();
    }

    private List<Selection.Pick> visible() {
        List<Selection.Pick> picks = new ArrayList<>();
        List<String> names = Readers.inputs(latest()).names();
        for (int i = 0; i < names.size(); i++) {
            if (!isHidden(names.get(i))) {
                picks.add(new Selection.Pick(i, names.get(i)));
            }
        }
        return picks;
    }

    private ArrowReader selection(List<Selection.Pick> picks) {
        return new Selection(original.allocator, input, List.copyOf(readers), picks);
    }

    private ArrowReader closingOnFailure(Supplier<ArrowReader> open) {
        try {
            return open.get();
        } catch (RuntimeException | Error e) {
            readers.forEach(reader -> Readers.closeAfter(e, () -> reader.close(false)));
            throw e;
        }
    }

    /** What kinds of call some expressions hold. One that is used in many places is visited once. */
    private static final class Survey {
        private final Set<Term.Call> calls = Collections.newSetFromMap(new IdentityHashMap<>());
        private boolean isFlat = true;
        private boolean hasCallInStruct;

        Survey(List<Term.Named> terms) {
            terms.forEach(term -> visit(term.term(), null));
        }

        private void visit(Term term, @Nullable Term parent) {
            if (term instanceof Term.Struct struct) {
                struct.fields().forEach(field -> visit(field.term(), struct));
            } else if (term instanceof Term.Call call) {
                isFlat &= parent == null;
                hasCallInStruct |= parent instanceof Term.Struct;
                if (calls.add(call)) {
                    call.arguments().forEach(argument -> visit(argument.term(), call));
                }
            }
        }

        boolean fitsOneTrip() {
            return !hasCallInStruct
                    && (calls.size() == 1
                            || calls.stream()
                                    .noneMatch(call ->
                                            call.spec().function().signature().iterates()));
        }
    }
}
