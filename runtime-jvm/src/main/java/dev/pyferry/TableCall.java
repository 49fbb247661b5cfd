package dev.pyferry;

import dev.pyferry.internal.columns.Ddl;
import dev.pyferry.internal.plan.Library;
import dev.pyferry.internal.plan.TableUse;
import dev.pyferry.internal.plan.UdfSpec;
import dev.pyferry.internal.vectors.Analyzer;
import dev.pyferry.internal.vectors.Grouped;
import dev.pyferry.internal.vectors.Readers;
import dev.pyferry.internal.vectors.RowStream;
import dev.pyferry.internal.vectors.Stages;
import dev.pyferry.internal.vectors.Term;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Opens one call of a table function, for {@link Udf}. If the function has an {@code analyze} method, that runs first,
 * since it may decide the return type, the partitions and the columns that the function receives.
 */
final class TableCall {
    private final Library library;
    private UdfSpec spec;
    private List<Term.Named> arguments;
    private @Nullable Groups partitions;
    private @Nullable List<String> kept;

    /** @param partitions null if one object is to see all rows, as they come */
    TableCall(Library library, UdfSpec spec, List<Term.Named> arguments, @Nullable Groups partitions) {
        this.library = library;
        this.spec = spec.withTable(
                spec.table().withRoles(arguments.stream().map(TableCall::role).toList()));
        this.arguments = arguments;
        this.partitions = partitions;
    }

    TableCall keeping(List<String> columns) {
        kept = List.copyOf(columns);
        return this;
    }

    private static TableUse.Role role(Term.Named argument) {
        if (argument.term() instanceof Term.Struct struct && struct.isTable()) {
            return TableUse.Role.TABLE;
        }
        return argument.term() instanceof Term.Constant ? TableUse.Role.CONSTANT : TableUse.Role.COLUMN;
    }

    static UdfSpec analyzed(UdfSpec spec, Analysis analysis) {
        return spec.withReturns(Ddl.parse(analysis.returns()))
                .withTable(spec.table().withState(analysis.state()));
    }

    Analysis analyze(VectorSchemaRoot input, DictionaryProvider dictionaries) {
        return Analysis.of(Analyzer.run(library, input, dictionaries, new Term.Call(spec, arguments)));
    }

    ArrowReader open(ArrowReader input, boolean lateral) {
        List<Term.Named> call = List.of(new Term.Named(new Term.Call(spec, arguments), "", ""));
        return Readers.open(
                () -> Stages.before(library, input, call, (rows, plain) -> {
                    arguments = ((Term.Call) plain.get(0).term()).arguments();
                    return start(rows, lateral);
                }),
                input);
    }

    private ArrowReader start(ArrowReader input, boolean lateral) {
        if (spec.needsAnalysis()) {
            VectorSchemaRoot root = Readers.root(input);
            List<Term.Named> all = Term.references(
                    root.getSchema().getFields().stream().map(Field::getName).toList());
            changeTables(fields -> fields.isEmpty() ? all : fields);
            follow(analyze(root, input));
        }
        if (partitions == null) {
            return RowStream.open(library, input, Shape.TABLE, new Term.Call(spec, arguments), lateral, kept);
        } else if (lateral) {
            throw new BindingException(spec.function().label() + " partitions its table, so call it with flatMap.");
        }
        return new Grouped(library, partitions.by, List.of(input))
                .table(new Term.Call(spec.withTable(spec.table().asPartitioned()), arguments));
    }

    private void follow(Analysis analysis) {
        spec = analyzed(spec, analysis);
        if (analysis.partitions()) {
            if (partitions != null) {
                throw new BindingException("The analyze method of "
                        + spec.function().label() + " says how to partition its table, so call it without groups.");
            }
            partitions = Groups.by(
                            analysis.partitionBy().stream().map(this::source).toArray(String[]::new))
                    .orderedBy(analysis.orderBy().stream()
                            .map(order -> new Order(source(order.column()), order.descending(), order.nullsFirst()))
                            .toList());
        }
        if (!analysis.select().isEmpty()) {
            List<Term.Named> selected = analysis.select().stream()
                    .map(each -> new Term.Named(
                            new Term.Reference(source(each.column())),
                            each.alias().isEmpty() ? unquoted(each.column()) : each.alias(),
                            ""))
                    .toList();
            changeTables(fields -> selected);
        }
    }

    private void changeTables(UnaryOperator<List<Term.Named>> change) {
        arguments = arguments.stream()
                .map(argument -> argument.term() instanceof Term.Struct table && table.isTable()
                        ? new Term.Named(
                                new Term.Struct(change.apply(table.fields()), true),
                                argument.name(),
                                argument.keyword())
                        : argument)
                .toList();
    }

    /**
     * Finds the input's column for a field of the table that {@code analyze} has named. On Spark the name could be any
     * SQL expression, but no SQL runs here, so it has to be a column.
     */
    private String source(String named) {
        List<Term.Named> fields = arguments.stream()
                .filter(argument -> role(argument) == TableUse.Role.TABLE)
                .flatMap(table -> ((Term.Struct) table.term()).fields().stream())
                .toList();
        // Spark finds a column whatever the case of its letters.
        return Stream.concat(
                        fields.stream().filter(field -> field.name().equals(unquoted(named))),
                        fields.stream().filter(field -> field.name().equalsIgnoreCase(unquoted(named))))
                .flatMap(
                        field -> field.term() instanceof Term.Reference found ? Stream.of(found.column()) : Stream.of())
                .findFirst()
                .orElseThrow(() -> new BindingException(
                        "The analyze method of " + spec.function().label()
                                + " asks for \"" + named + "\", but the columns of its table are "
                                + fields.stream().map(Term.Named::name).toList()
                                + ". Only Spark can evaluate an expression here."));
    }

    private static String unquoted(String name) {
        return name.matches("`([^`]|``)+`")
                ? name.substring(1, name.length() - 1).replace("``", "`")
                : name;
    }
}
