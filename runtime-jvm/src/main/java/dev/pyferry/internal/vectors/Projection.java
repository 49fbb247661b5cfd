package dev.pyferry.internal.vectors;

import dev.pyferry.BindingException;
import dev.pyferry.Shape;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.plan.Details;
import dev.pyferry.internal.plan.Library;
import dev.pyferry.internal.plan.Plan;
import dev.pyferry.internal.plan.PlanFunction;
import dev.pyferry.internal.plan.PlanRequest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Plans expressions over an input. It holds the one plan that computes them all, and knows where their results go among
 * the input's columns.
 */
final class Projection {
    final Inputs inputs;
    final Plan plan;
    /** For each output column, its position in the input or, if negative, the complement of its number as a result. */
    final List<Integer> sources = new ArrayList<>();

    final List<Field> fields = new ArrayList<>();
    private final List<Type> results;

    private final Map<Term.Named, Integer> columns = new HashMap<>();
    private final List<PlanFunction> functions = new ArrayList<>();

    /** One expression runs once, however often it is used. Two that only look alike run twice. */
    private final IdentityHashMap<Term.Call, Integer> places = new IdentityHashMap<>();

    /** @param append whether the input's columns stay, with each result after them or in place of its namesake */
    Projection(
            Library library,
            VectorSchemaRoot root,
            DictionaryProvider dictionaries,
            List<Term.Named> terms,
            boolean append,
            boolean streams) {
        inputs = new Inputs(root, dictionaries);
        List<Integer> outputs = List.of(0);
        if (terms.size() == 1
                && call(terms.get(0)).arguments().stream().noneMatch(each -> each.term() instanceof Term.Call)) {
            functions.add(inputs.invoke(call(terms.get(0))));
        } else {
            Set<Term.Call> seen = Collections.newSetFromMap(new IdentityHashMap<>());
            terms.forEach(term -> addColumns(call(term), seen));
            outputs = terms.stream().map(term -> invoke(call(term))).toList();
        }
        boolean iterates = streams
                && functions.size() == 1
                && functions.get(0).spec().function().signature().iterates();
        plan = library.plan(new PlanRequest(
                iterates ? Shape.ITERATOR : Shape.SCALAR, inputs.types(), functions, outputs, false, Details.NONE));
        results = plan.request().results();

        for (int i = 0; append && i < inputs.fields.size(); i++) {
            sources.add(i);
            fields.add(inputs.fields.get(i));
        }
        List<String> names = names(terms);
        for (int i = 0; i < terms.size(); i++) {
            Field field = ArrowTypes.toField(results.get(i).named(names.get(i)));
            int replaced = append ? inputs.find(names.get(i)) : -1;
            if (replaced < 0) {
                sources.add(~i);
                fields.add(field);
            } else {
                sources.set(replaced, ~i);
                fields.set(replaced, field);
            }
        }
        for (int source : sources) {
            if (source >= 0) {
                Unfaithful.checkCopied(
                        root.getSchema().getFields().get(source), inputs.fields.get(source), dictionaries);
            }
        }
    }

    static List<String> names(List<Term.Named> terms) {
        List<String> names = terms.stream().map(Term.Named::name).toList();
        if (names.stream().distinct().count() < names.size()) {
            throw new BindingException("Give each expression a name of its own with as(...), not " + names + ".");
        }
        return names;
    }

    static Term.Call call(Term.Named term) {
        if (term.term() instanceof Term.Call call) {
            return call;
        }
        throw new BindingException("\"" + term.name() + "\" is not a call of a Python function.");
    }

    /** A column that several functions take is sent once. */
    private void addColumns(Term.Call call, Set<Term.Call> seen) {
        if (!seen.add(call)) {
            return;
        }
        for (Term.Named argument : call.arguments()) {
            if (argument.term() instanceof Term.Call inner) {
                addColumns(inner, seen);
            } else if (columns.putIfAbsent(positional(argument), columns.size()) == null) {
                inputs.add(argument);
            }
        }
    }

    private static Term.Named positional(Term.Named argument) {
        return new Term.Named(argument.term(), argument.name(), "");
    }

    /** Returns the call's place among the functions, which come in the order in which they can be run. */
    private int invoke(Term.Call call) {
        Integer known = places.get(call);
        if (known != null) {
            return known;
        }
        List<PlanFunction.Argument> arguments = new ArrayList<>();
        for (Term.Named argument : call.arguments()) {
            int source = argument.term() instanceof Term.Call inner
                    ? columns.size() + invoke(inner)
                    : columns.getOrDefault(positional(argument), 0);
            Type type = source < columns.size()
                    ? inputs.types().get(source)
                    : functions
                            .get(source - columns.size())
                            .result(Shape.SCALAR)
                            .named(argument.name());
            arguments.add(new PlanFunction.Argument(type, source, argument.keyword()));
        }
        places.put(call, functions.size());
        functions.add(new PlanFunction(call.spec(), arguments));
        return functions.size() - 1;
    }

    Type resultType(int index) {
        return results.get(index);
    }
}
