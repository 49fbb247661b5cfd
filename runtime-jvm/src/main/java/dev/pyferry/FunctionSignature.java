package dev.pyferry;

import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * What is known of a function before it is called, for code that has to fit it to its data, such as an engine's adapter.
 *
 * @param shape the one that its hints or decorator suggest
 * @param view the one that it is given by its hints or by {@link Udf#view}, if any
 * @param parameters those that can be given by position, then those that need a keyword; none that {@link Udf#with} binds
 * @param takesTable whether its one parameter is hinted as a table, such as a DataFrame, which then holds all its columns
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

    /** The names of the positional parameters that have no default. */
    public List<String> required() {
        return parameters.stream()
                .filter(parameter -> parameter.positional && parameter.required)
                .map(Parameter::name)
                .toList();
    }

    /** The type of a positional parameter, if there is such a parameter and its hint names one. */
    public Optional<Field> type(int position) {
        return parameters.stream()
                .filter(Parameter::positional)
                .skip(position)
                .findFirst()
                .flatMap(Parameter::type);
    }

    /** The same for the parameter with a name. */
    public Optional<Field> type(String name) {
        return parameters.stream()
                .filter(parameter -> parameter.name.equals(name))
                .findFirst()
                .flatMap(Parameter::type);
    }

    /** Whether, as a scalar or table function, it is called for each batch and not for each row. */
    public boolean takesBatches() {
        return view.orElse(View.VALUES) != View.VALUES;
    }
}
