package dev.pyferry;

import dev.pyferry.internal.binding.Values;
import dev.pyferry.internal.vectors.Term;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/**
 * An argument of a function, or a call of one from {@link Udf#of}. Calls nest, and all the calls that are given to
 * {@link PythonPool#select} or {@link PythonPool#append} make one trip to Python. An expression that
 * is used in several places of a trip is computed once.
 *
 * <pre>{@code
 * pool.append(in, bonus.of(tier.of("salary"), constant(0.1).keyword("rate")).as("bonus"), initials.of("name"))
 * }</pre>
 */
public final class Expression {
    private final Term.Named term;

    Expression(Term term, String name, String keyword) {
        this.term = new Term.Named(term, name, keyword);
    }

    /** A column of the input. */
    public static Expression column(String name) {
        return new Expression(new Term.Reference(name), name, "");
    }

    /** A column with the same value in every row. It may be any value that a bound interface could pass. */
    public static Expression constant(@Nullable Object value) {
        return new Expression(new Term.Constant(Values.column("constant(...)", value)), "constant", "");
    }

    /** A constant with a copy of a vector's first value. It keeps the vector's exact type, even if that value is null. */
    public static Expression constantOf(FieldVector vector) {
        return new Expression(Term.Constant.firstOf(vector), "constant", "");
    }

    /** A struct of the input's columns. */
    public static Expression struct(String... columns) {
        return new Expression(new Term.Struct(Term.references(List.of(columns)), false), "struct", "");
    }

    /** A struct of columns, constants and other structs, each under its name. */
    public static Expression struct(Expression first, Expression... more) {
        return new Expression(new Term.Struct(terms(first, more), false), "struct", "");
    }

    /**
     * The {@code TABLE} argument of a table function: each row as a struct of the named columns, or of all if none is named.
     * It differs from {@link #struct} in that {@code analyze} sees a table, and an Arrow function gets a record batch.
     */
    public static Expression table(String... columns) {
        return new Expression(new Term.Struct(Term.references(List.of(columns)), true), "table", "");
    }

    /** A table of other expressions, each under its name. */
    public static Expression table(Expression first, Expression... more) {
        return new Expression(new Term.Struct(terms(first, more), true), "table", "");
    }

    /** Names the output column, or the field of a struct. A call is named after its function by default. */
    public Expression as(String name) {
        return new Expression(term.term(), name, term.keyword());
    }

    /** Passes this argument by keyword. */
    public Expression keyword(String parameter) {
        return new Expression(term.term(), term.name(), parameter);
    }

    Term.Named term() {
        return term;
    }

    static List<Term.Named> terms(Expression first, Expression... more) {
        return Stream.concat(Stream.of(first), Arrays.stream(more))
                .map(Expression::term)
                .toList();
    }
}
