package dev.pyferry.internal.vectors;

import dev.pyferry.BindingException;
import dev.pyferry.Shape;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.groups.GroupFeeder;
import dev.pyferry.internal.plan.Details;
import dev.pyferry.internal.plan.Library;
import dev.pyferry.internal.plan.PlanFunction;
import dev.pyferry.internal.plan.PlanRequest;
import dev.pyferry.internal.plan.UdfSpec;
import dev.pyferry.internal.protocol.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.Field;

/** Plans a call from the types of its arguments alone. That makes the checks of a real call, and runs nothing. */
public final class ResultTypes {
    private ResultTypes() {}

    public static Field of(
            Library library, UdfSpec spec, Shape asked, List<Field> positional, Map<String, Field> keywords) {
        Shape shape = switch (asked) {
            case SCALAR, ITERATOR -> spec.function().signature().iterates() ? Shape.ITERATOR : Shape.SCALAR;
            case WINDOW -> Shape.AGGREGATE;
            default -> asked;
        };
        boolean grouped = shape == Shape.AGGREGATE || shape == Shape.GROUPED_MAP;
        boolean ofTables = shape == Shape.MAP || shape == Shape.GROUPED_MAP;

        List<PlanFunction.Argument> arguments = new ArrayList<>();
        positional.forEach(field -> arguments.add(argument(field, arguments.size(), "")));
        keywords.forEach((keyword, field) -> arguments.add(argument(field, arguments.size(), keyword)));
        List<Type> columns = arguments.stream().map(PlanFunction.Argument::type).toList();
        List<String> names = columns.stream().map(Type::name).toList();
        if (columns.isEmpty() && (grouped || ofTables)) {
            throw new BindingException(spec.function().label() + " needs a column"
                    + (shape == Shape.AGGREGATE ? " to aggregate." : " for its table."));
        }
        for (String name : ofTables ? names : List.<String>of()) {
            if (names.indexOf(name) != names.lastIndexOf(name)) {
                throw Inputs.ambiguous(names, name);
            }
        }

        Details details = Details.NONE;
        if (grouped) {
            details = Details.ofGroups(0, List.of((long) columns.size()), Json.EMPTY);
            columns = GroupFeeder.columns(List.of(), List.of(new GroupFeeder.Side(columns, columns.size())));
        }
        PlanFunction planned = new PlanFunction(spec, arguments);
        library.plan(new PlanRequest(shape, columns, List.of(planned), List.of(0), false, details));
        Type result = planned.result(shape);
        boolean rows = ofTables || shape == Shape.TABLE;
        return ArrowTypes.toField((rows ? Type.struct(Table.spread(result)) : result).named("result"));
    }

    private static PlanFunction.Argument argument(Field field, int position, String keyword) {
        Type type = ArrowTypes.toType(field, ArrowTypes.NO_DICTIONARIES).nullable(true);
        return new PlanFunction.Argument(type, position, keyword);
    }
}
