package dev.pyferry.it.values;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.BindingException;
import dev.pyferry.PythonPool;
import java.time.LocalDate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.annotation.JsonNaming;
import tools.jackson.databind.annotation.JsonSerialize;
import tools.jackson.databind.ext.javatime.ser.LocalDateSerializer;
import tools.jackson.databind.ser.std.ToStringSerializer;

/** The annotations that Jackson 3 has moved to a package of its own are applied or refused, as Jackson 2's are. */
class Jackson3Test {
    @AutoClose
    private static final PythonPool POOL = Fixture.pool().build();

    @JsonNaming(PropertyNamingStrategies.KebabCaseStrategy.class)
    record Order(
            long orderId,

            @JsonSerialize(using = LocalDateSerializer.class)
            LocalDate dueOn) {}

    interface Shop {
        Order echo(Order order);
    }

    record Printed(
            @JsonSerialize(using = ToStringSerializer.class) long id) {}

    static final class OwnStrategy extends PropertyNamingStrategies.SnakeCaseStrategy {
        private static final long serialVersionUID = 1;
    }

    @JsonNaming(OwnStrategy.class)
    record Renamed(long id) {}

    @Test
    void aNamingStrategyApplies() {
        Order order = new Order(7, LocalDate.of(2020, 1, 2));
        assertThat(POOL.udf("models:show").call(order))
                .isEqualTo("{'order-id': 7, 'due-on': datetime.date(2020, 1, 2)}");
        assertThat(POOL.bind(Shop.class, "models").echo(order)).isEqualTo(order);
    }

    @Test
    void codeThatWouldNotRunIsRefused() {
        assertThatThrownBy(() -> POOL.udf("models:echo").returns(Printed.class))
                .isInstanceOf(BindingException.class)
                .hasMessageContaining("Printed has @JsonSerialize on id");
        assertThatThrownBy(() -> POOL.udf("models:echo").returns(Renamed.class))
                .isInstanceOf(BindingException.class)
                .hasMessageContaining("@JsonNaming with OwnStrategy");
    }
}
