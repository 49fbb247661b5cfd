package dev.pyferry;

import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * What is known of a function before it is called. Code that has to fit a function to its data, such as an engine's
 * adapter, gets this from {@link Udf#signature}.
 *
 * @param shape the shape that its hints or its decorator suggest
 * @param view the view that its hints or {@link Udf#view} give it, if any
 * @param parameters the parameters that can be given by position, followed by those that need a keyword. Those that
 *     {@link Udf#with} has bound are left out.
 * @param takesTable whether its one parameter is hinted as a table, such as a DataFrame, which then holds all its
 *     columns
 * @param pure whether its decorator or {@link Udf#pure} has made the promise of {@link Pure}
 * @param isClass whether it is a table class, whose objects keep state from row to row
 * @param analyzes whether it is a table class that leaves its return type to {@link Udf#analyze}
 */
public record FunctionSignature(
        Shape shape,
        Optional<View> view,
        List<Parameter> parameters,
        boolean takesTable,
        boolean pure,
        boolean isClass,
        boolean analyzes) {

    /**
     * One parameter.
     *
     * @param name its name in Python
     * @param positional whether it can be given by position
     * @param required whether it has no default
     * @param type the one that its hint names, if any
     */
    public record Parameter(String name, boolean positional, boolean required, Optional<Field> type) {}

    /** Returns the names of the positional parameters that have no default. */
    public List<String> required() {
        return parameters.stream()
                .filter(parameter -> parameter.positional && parameter.required)
                .map(Parameter::name)
                .toList();
    }

    /** Returns the type of the parameter at a position, if there is such a parameter and its hint names a type. */
    public Optional<Field> type(int position) {
        return parameters.stream()
                .filter(Parameter::positional)
                .skip(position)
                .findFirst()
                .flatMap(Parameter::type);
    }

    /** Returns the type of the parameter with a name, if there is such a parameter and its hint names a type. */
    public Optional<Field> type(String name) {
        return parameters.stream()
                .filter(parameter -> parameter.name.equals(name))
                .findFirst()
                .flatMap(Parameter::type);
    }

    /** Tells whether a scalar or table function is called once for each batch, and not once for each row. */
    public boolean takesBatches() {
        return view.orElse(View.VALUES) != View.VALUES;
    }
}
