package dev.pyferry.it.values;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.deser.std.StringDeserializer;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import dev.pyferry.BindingException;
import dev.pyferry.ConversionException;
import dev.pyferry.PythonPool;
import dev.pyferry.Records;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each of Jackson's annotations is applied or refused by name, and no way of building a bean loses a value. */
@SuppressWarnings({"UnusedMethod", "UnusedVariable", "EffectivelyPrivate"})
class JacksonTest {
    @AutoClose
    private static final PythonPool POOL = Fixture.pool().build();

    enum Size {
        @JsonProperty("s")
        TINY,
        @JsonProperty("b")
        HUGE
    }

    interface Coded {
        @JsonValue
        int code();
    }

    enum Level implements Coded {
        LOW {
            @Override
            public int code() {
                return 1;
            }
        }
    }

    record Sku(@JsonValue String text) {}

    record Cents(long amount, boolean parsed) {
        @JsonCreator
        static Cents parse(String text) {
            return new Cents(Long.parseLong(text), true);
        }

        @JsonValue
        String text() {
            return Long.toString(amount);
        }
    }

    interface Identified {
        @JsonProperty("ID")
        long id();
    }

    record Item(long id, Size size, Level level, Map<Sku, Cents> prices) implements Identified {}

    sealed interface Event {}

    record Added(Item item) implements Event {}

    interface Shop {
        Item echo(Item item);

        Event echo(Event event);

        Size make(String code);
    }

    private static final Item ITEM = new Item(7, Size.HUGE, Level.LOW, Map.of(new Sku("a"), Cents.parse("5")));

    @Test
    void aValueCrossesAsItDoesInJson() {
        String seen = "{'ID': 7, 'size': 'b', 'level': 1, 'prices': {'a': '5'}}";
        assertThat(POOL.udf("models:show").call(ITEM)).isEqualTo(seen);
        assertThat(POOL.udf("models:show").call(List.of(ITEM, 1))).isEqualTo("[" + seen + ", 1]");

        Shop shop = POOL.bind(Shop.class, "models");
        assertThat(shop.echo(ITEM)).isEqualTo(ITEM);
        assertThat(shop.echo(new Added(ITEM))).isEqualTo(new Added(ITEM));
        assertThat(Records.list(Item.class, Records.of(Item.class, List.of(ITEM))))
                .containsExactly(ITEM);
        assertThat(shop.make("Size.SMALL")).isEqualTo(Size.TINY);
        assertThatThrownBy(() -> shop.make("'m'"))
                .isInstanceOf(ConversionException.class)
                .hasMessageContaining("Its values are [s, b]");
    }

    record Printed(
            @JsonSerialize(using = ToStringSerializer.class) long id) {}

    record Parsed(
            @JsonDeserialize(contentUsing = StringDeserializer.class)
            List<String> names) {}

    record Flat(@JsonUnwrapped Item item) {}

    record OneWay(int left, int right) {
        @JsonValue
        String text() {
            return left + "-" + right;
        }
    }

    enum Twice {
        @JsonProperty("B")
        A,
        B
    }

    sealed interface Outcome {
        record Failed() implements Outcome {}

        final class Remote {
            private Remote() {}

            record Failed() implements Outcome {}
        }
    }

    static final class Money {
        private final long cents;

        Money(long cents) {
            this.cents = cents;
        }

        public long getAmount() {
            return cents;
        }
    }

    static final class Counter {
        private int total;

        public int getCount() {
            return total;
        }
    }

    static Stream<Arguments> refused() {
        return Stream.of(
                arguments(Printed.class, "Printed has @JsonSerialize on id"),
                arguments(Parsed.class, "Parsed has @JsonDeserialize on names"),
                arguments(Flat.class, "Flat has @JsonUnwrapped on item"),
                arguments(OneWay.class, "cannot build a OneWay from its @JsonValue"),
                arguments(Twice.class, "A and B of Twice have the same value"),
                arguments(Outcome.class, "two variants called Failed"),
                arguments(Money.class, "cannot build a Money"),
                arguments(Counter.class, "cannot build a Counter"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("refused")
    void aResultThatWouldChangeIsRefusedBeforeAnyCall(Class<?> type, String message) {
        assertThatThrownBy(() -> POOL.udf("models:echo").returns(type))
                .isInstanceOf(BindingException.class)
                .hasMessageContaining(message);
    }

    @Test
    void anAnnotationIsRefusedInsideAFreeFormValueToo() {
        assertThatThrownBy(() -> POOL.udf("models:show").call(List.of(1, new Printed(1))))
                .isInstanceOf(ConversionException.class)
                .hasMessageContaining("@JsonSerialize");
    }

    static final class Login {
        public final String user;

        @JsonIgnore
        private final int attempts;

        Login(String user, int attempts) {
            this.user = user;
            this.attempts = attempts;
        }

        public Money getBalance() {
            return new Money(3);
        }
    }

    interface Logins {
        Login echo(Login login);
    }

    @Test
    void neitherAnIgnoredFieldNorAComputedPropertyIsBuilt() {
        Login back = POOL.bind(Logins.class, "models").echo(new Login("ada", 2));
        assertThat(back).usingRecursiveComparison().isEqualTo(new Login("ada", 0));
    }
}
