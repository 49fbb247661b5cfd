package dev.pyferry.internal.binding;

import dev.pyferry.Batched;
import dev.pyferry.BindingException;
import dev.pyferry.Bulk;
import dev.pyferry.PyFerryException;
import dev.pyferry.PythonException;
import dev.pyferry.Shape;
import dev.pyferry.View;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.plan.Plan;
import dev.pyferry.internal.plan.Signature;
import dev.pyferry.internal.plan.UdfSpec;
import dev.pyferry.internal.pool.Dialogue;
import dev.pyferry.internal.pool.LogContexts;
import dev.pyferry.internal.run.GeneratorCall;
import java.lang.reflect.Method;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Flow;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A method that calls a generator. It copies its arguments and returns at once, and Python starts at the first read.
 *
 * @param translation applies the interface's own exceptions
 */
record GeneratorCalls(Declaration declaration, Form form, Plan plan, Function<PythonException, Throwable> translation)
        implements Handler {
    /** The types that the method of a generator may return. */
    enum Form {
        STREAM,
        ITERATOR,
        PUBLISHER;

        static @Nullable Form of(Class<?> type) {
            return type == Stream.class
                    ? STREAM
                    : type == Iterator.class ? ITERATOR : type == Flow.Publisher.class ? PUBLISHER : null;
        }
    }

    /** @param inFuture whether the method returns a future of its form */
    static void check(Method method, boolean inFuture) {
        if (inFuture) {
            throw new BindingException("A generator's method returns at once. Return the Stream, Iterator or"
                    + " Flow.Publisher itself, not a future of it.");
        } else if (method.isAnnotationPresent(Bulk.class) || method.isAnnotationPresent(Batched.class)) {
            throw new BindingException("@Bulk and @Batched do not apply to a method that returns a Stream, an Iterator"
                    + " or a Flow.Publisher, which is one call of a generator.");
        }
    }

    /** Says why a single call cannot run the function as a generator, or returns null if it may be able to. */
    static @Nullable String refusal(UdfSpec spec) {
        Signature signature = spec.function().signature().outlined();
        Type returns = signature.returns();
        if (signature.iterates() || signature.stateful()) {
            return "takes many rows in turn. Call it through Udf, with map or flatMap.";
        } else if (spec.view() != null && spec.view() != View.VALUES && !spec.takesWholeValues()) {
            return "is hinted with a column or table, but a generator is called once and not for a batch. Pass and"
                    + " expect arrays or lists there, or hint single values.";
        } else if (spec.isPure()) {
            return "is marked as pure, but a generator is never merged or run twice. Remove the mark.";
        }
        boolean yields = signature.shape() == Shape.TABLE || signature.declared();
        return yields || returns == null || returns.kind() == Kind.LIST
                ? null
                : "returns one " + returns + ", but Java expects a generator. Yield the items.";
    }

    @Override
    public Handler translatingItems(Function<PythonException, Throwable> rules) {
        return new GeneratorCalls(declaration, form, plan, rules);
    }

    @Override
    public Object invoke(Object proxy, @Nullable Object[] arguments) {
        List<Map<String, String>> mdc = LogContexts.captureForAllRows();
        if (form != Form.PUBLISHER) {
            ItemIterator iterator = new ItemIterator(reader(encode(arguments), arguments, mdc));
            return form == Form.ITERATOR ? iterator : iterator.stream();
        }
        Bytes body;
        try {
            body = encode(arguments);
        } catch (PyFerryException e) {
            // A publisher's caller expects every failure through onError, as a future's caller does through the future.
            return publisher(subscriber -> new ItemSubscription(plan.pool(), subscriber, null, e));
        }
        return publisher(
                subscriber -> new ItemSubscription(plan.pool(), subscriber, reader(body, arguments, mdc), null));
    }

    private static Flow.Publisher<Object> publisher(
            Function<Flow.Subscriber<? super Object>, ItemSubscription> subscribe) {
        return subscriber -> subscribe
                .apply(Objects.requireNonNull(subscriber, "subscriber"))
                .signalSoon();
    }

    private ItemReader reader(Bytes body, @Nullable Object[] arguments, List<Map<String, String>> mdc) {
        Dialogue dialogue = Callback.dialogue(plan.label(), declaration.callbacks, arguments);
        return new ItemReader(plan, new GeneratorCall(plan, body, dialogue, mdc), declaration.result, translation);
    }

    private Bytes encode(@Nullable Object[] arguments) {
        plan.checkOpen();
        List<ColumnBuilder> builders = plan.arguments().stream()
                .map(type -> new ColumnBuilder(type, 1))
                .toList();
        SingleCalls.write(plan.label(), declaration.arguments.toArray(Mapping[]::new), arguments, builders);
        return plan.encode(builders.stream().map(each -> each.build().all()).toList(), 1)
                .onHeap();
    }
}
