package dev.pyferry.it;

import static dev.pyferry.it.Tables.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.BindingException;
import dev.pyferry.ConversionException;
import dev.pyferry.Groups;
import dev.pyferry.PythonException;
import dev.pyferry.PythonPool;
import dev.pyferry.Source;
import dev.pyferry.Udf;
import dev.pyferry.View;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An exception or a result whose own methods raise fails its call, and the worker lives on. */
class HostileObjectTest extends ShapeTest {
    private static final String CLASSES = """
            import os, sys

            def fail(*_): raise KeyError("not this one")
            def leave(*_): sys.exit(3)

            class Text(str):
                encode = __len__ = __format__ = fail

            class Nameless(type):
                __module__ = property(fail)

            class NoAttribute(Exception): __getattr__ = fail
            class NothingAtAll(Exception): __getattribute__ = fail
            class NoText(Exception): __str__ = __repr__ = fail
            class Exits(Exception): __str__ = __repr__ = __getattr__ = leave
            class NoTruth(Exception): __bool__ = fail
            class OddText(Exception): __str__ = lambda _: Text("odd")
            class NoModule(Exception, metaclass=Nameless): pass
            class OddCause(Exception):
                def __init__(self): self.__cause__ = NoAttribute()

            class Mute: __repr__ = leave
            class Leaving: __getattr__ = __repr__ = leave
            class Opaque: __getattribute__ = fail
            class Raising:
                def __getattr__(self, _): raise Exits()
            """;
    private static final Source MODULE = Source.text(CLASSES + """
            def pid() -> int: return os.getpid()
            def throw(n, kind: str) -> int: raise globals()[kind]()
            async def throw_later(n, kind: str) -> int: raise globals()[kind]()
            def throw_rows(n, kind: str): yield throw(n, kind)
            def give(n, kind: str): return globals()[kind]()
            async def give_later(n, kind: str): return globals()[kind]()
            def give_batch(n, kind: str): return [globals()[kind]()]
            """);

    @AutoClose
    private static final PythonPool ONE = Support.pool(1).build();

    private final Object worker = ONE.udf(MODULE, "pid").call();

    @AfterEach
    void theWorkerIsTheSame() {
        assertThat(ONE.udf(MODULE, "pid").call()).isEqualTo(worker);
    }

    private static Udf with(String name, String kind) {
        return ONE.udf(MODULE, name).with("kind", kind).returns("long");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"NoAttribute", "NothingAtAll", "NoText", "Exits", "NoTruth", "OddText", "NoModule", "OddCause"})
    void anExceptionKeepsItsName(String kind) {
        for (String name : List.of("throw", "throw_later")) {
            assertThatThrownBy(() -> with(name, kind).call(1))
                    .isInstanceOf(PythonException.class)
                    .hasMessageContaining(kind);
        }
        assertThatThrownBy(() -> lines(with("throw_rows", kind).flatMap(tables.of("n=[1]"), "n")))
                .isInstanceOf(PythonException.class)
                .hasMessageContaining(kind);
        assertThatThrownBy(() -> lines(with("throw", kind).aggregate(tables.of("n=[1]"), Groups.by(), "n")))
                .isInstanceOf(PythonException.class)
                .hasMessageContaining(kind);
    }

    @Test
    void anExceptionAtImportKeepsItsName() {
        assertThatThrownBy(() -> ONE.udf(Source.text(CLASSES + "raise Exits()"), "f"))
                .isInstanceOf(BindingException.class)
                .hasMessageContaining("Exits");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Mute", "Leaving", "Opaque", "Raising"})
    void aResultIsRefused(String kind) {
        assertThatThrownBy(() -> with("give", kind).call(1)).isInstanceOf(ConversionException.class);
        assertThatThrownBy(() -> with("give_later", kind).call(1)).isInstanceOf(ConversionException.class);
        for (String name : List.of("give", "give_batch")) {
            assertThatThrownBy(() -> lines(with(name, kind).view(View.NUMPY).apply(tables.of("n=[1]"), "n")))
                    .isInstanceOf(ConversionException.class);
        }
    }
}
