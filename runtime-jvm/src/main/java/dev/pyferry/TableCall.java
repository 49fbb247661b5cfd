package dev.pyferry;

import dev.pyferry.internal.columns.Ddl;
import dev.pyferry.internal.plan.Library;
import dev.pyferry.internal.plan.TableUse;
import dev.pyferry.internal.plan.UdfSpec;
import dev.pyferry.internal.vectors.Analyzer;
import dev.pyferry.internal.vectors.Grouped;
import dev.pyferry.internal.vectors.Readers;
import dev.pyferry.internal.vectors.RowStream;
import dev.pyferry.internal.vectors.Term;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** A call of a table function. If the function has an {@code analyze} method, that settles the rest of the call first. */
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
        return Readers.open(() -> start(input, lateral), input);
    }

    private ArrowReader start(ArrowReader input, boolean lateral) {
        if (spec.needsAnalysis()) {
            follow(analyze(Readers.root(input), input));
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
            UnaryOperator<Term.Named> narrow = argument -> role(argument) == TableUse.Role.TABLE
                    ? new Term.Named(new Term.Struct(selected, true), argument.name(), argument.keyword())
                    : argument;
            arguments = arguments.stream().map(narrow).toList();
        }
    }

    /** The input's column that the function has named. On Spark the name could be any expression, but no SQL runs here. */
    private String source(String named) {
        String column = unquoted(named);
        if (column.equals(named) && !column.matches("(?U)\\w+")) {
            throw new BindingException(
                    "The analyze method of " + spec.function().label() + " asks for \"" + named
                            + "\", but only Spark can evaluate an expression. Name a column, in backticks if need be.");
        }
        return column;
    }

    private static String unquoted(String name) {
        return name.matches("`([^`]|``)+`")
                ? name.substring(1, name.length() - 1).replace("``", "`")
                : name;
    }
}
