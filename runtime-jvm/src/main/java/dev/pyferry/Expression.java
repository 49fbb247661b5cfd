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

    /** Refers to a column of the input by its name. */
    public static Expression column(String name) {
        return new Expression(new Term.Reference(name), name, "");
    }

    /** Makes a column with the same value in every row. The value may be any that a bound interface could pass. */
    public static Expression constant(@Nullable Object value) {
        return new Expression(new Term.Constant(Values.column("constant(...)", value)), "constant", "");
    }

    /**
     * Makes a constant from a copy of a vector's first value. The constant has the vector's exact type, even if the
     * value is null.
     */
    public static Expression constantOf(FieldVector vector) {
        return new Expression(Term.Constant.firstOf(vector), "constant", "");
    }

    /** Combines columns of the input into one struct column. */
    public static Expression struct(String... columns) {
        return new Expression(new Term.Struct(Term.references(List.of(columns)), false), "struct", "");
    }

    /** Combines expressions into one struct column. Each field has its expression's name, which {@link #as} sets. */
    public static Expression struct(Expression first, Expression... more) {
        return new Expression(new Term.Struct(terms(first, more), false), "struct", "");
    }

    /**
     * Makes the {@code TABLE} argument of a table function. Each row is passed as a struct of the named columns, or of
     * all columns if none is named. Unlike with {@link #struct}, the function's {@code analyze} method sees a table,
     * and an Arrow function gets a record batch.
     */
    public static Expression table(String... columns) {
        return new Expression(new Term.Struct(Term.references(List.of(columns)), true), "table", "");
    }

    /**
     * Makes a {@code TABLE} argument from expressions. Each column has its expression's name, which {@link #as} sets.
     */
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
