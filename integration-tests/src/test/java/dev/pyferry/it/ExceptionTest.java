package dev.pyferry.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.pyferry.BindingException;
import dev.pyferry.Bulk;
import dev.pyferry.Outcome;
import dev.pyferry.PythonException;
import dev.pyferry.PythonPool;
import dev.pyferry.Raises;
import dev.pyferry.Records;
import dev.pyferry.Remedy;
import dev.pyferry.Source;
import dev.pyferry.Udf;
import java.io.IOException;
import java.lang.invoke.WrongMethodTypeException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What Java learns of a Python exception, and how an interface turns it into one of its own. */
class ExceptionTest {
    private static final Source SHOP = Source.text("""
            import decimal, http, itertools, json, pathlib, sys, time
            import numpy as np

            class ShopError(Exception):
                status = http.HTTPStatus.CONFLICT
                def __init__(self, **attributes):
                    super().__init__("no sale")
                    vars(self).update(attributes)
                def method(self): pass
                @property
                def retry(self): return True
                @property
                def broken(self): sys.exit(3)

            class OutOfStock(ShopError, KeyError): pass

            class Endless(list):
                def __iter__(self): return itertools.count()

            class Mute:
                def __str__(self): raise SystemExit

            loop = []
            loop += [loop, loop]

            def run(code: str) -> int:
                exec(code)
                return 1
            """);

    private static final Queue<String> TRACE = new ConcurrentLinkedQueue<>();

    @AutoClose
    private static final PythonPool POOL = Support.pool(1).trace(TRACE::add).build();

    @SuppressWarnings("serial")
    static final class SoldOut extends Exception {
        SoldOut(PythonException raised) {
            super("no " + raised.attributes().get("item"));
        }
    }

    @SuppressWarnings("serial")
    static final class Faulty extends RuntimeException {
        Faulty(String message) {
            super(message.substring(100));
        }
    }

    @Raises(python = "LookupError", java = NoSuchElementException.class)
    interface Base {
        int run(String code);
    }

    @Raises(python = "text.ShopError", java = IOException.class)
    interface Shop extends Base {
        @Bulk("run")
        @Raises(python = "text.OutOfStock", java = SoldOut.class)
        @Raises(python = "LookupError", java = IllegalStateException.class)
        int[] all(List<String> code) throws SoldOut, IOException;

        @Bulk("run")
        CompletableFuture<int[]> allLater(List<String> code);

        @Bulk("run")
        List<Outcome<Integer>> each(List<String> code);
    }

    @Raises(python = "text.OutOfStock", java = SoldOut.class)
    @Raises(python = "ValueError", java = Faulty.class)
    interface Later {
        CompletableFuture<Integer> run(String code);
    }

    private static PythonException raised(String expression) {
        return catchThrowableOfType(
                PythonException.class, () -> POOL.udf(SHOP, "run").call("raise " + expression));
    }

    @Test
    void anExceptionKeepsItsClassesAndAttributes() {
        PythonException error = raised("""
                OutOfStock(item="saf" + "fron", left=np.int8(0), share=np.float32(0.5), _hidden=1, nothing=None,
                    price=decimal.Decimal("1.50"), huge=2**64, nan=float("nan"), more={"ids": (1, None), 2: {"x"}})""");
        assertThat(error.pythonType()).isEqualTo("text.OutOfStock");
        assertThat(error.baseClasses())
                .containsExactly("text.ShopError", "KeyError", "LookupError", "Exception", "BaseException");
        assertThat(error.attributes())
                .containsExactly(
                        Map.entry("item", "saffron"),
                        Map.entry("left", 0L),
                        Map.entry("share", 0.5),
                        Map.entry("price", "1.50"),
                        Map.entry("huge", "18446744073709551616"),
                        Map.entry("nan", "nan"),
                        Map.entry("more", Map.of("ids", Arrays.asList(1L, null), "2", List.of("x"))),
                        Map.entry("status", 409L),
                        Map.entry("retry", true),
                        Map.entry("args", List.of("no sale")));
        assertThat(TRACE).anyMatch(line -> line.contains("OutOfStock")).noneMatch(line -> line.contains("saffron"));
        assertThat(raised("open('/no/such/file')").attributes())
                .containsEntry("errno", 2L)
                .containsEntry("filename", "/no/such/file");
    }

    @Test
    void attributesAreBoundedAndOneThatFailsCostsOnlyItself() {
        Map<String, Object> attributes = raised("""
                        ShopError(text="x" * 10**7, data=bytes(10**7), endless=Endless(), loop=loop, mute=Mute(),
                            wide=dict.fromkeys(range(10**5), 1), half="\\ud800", digits=10**9999,
                            **{f"n{i}": i for i in range(10**4)})""").attributes();
        assertThat(attributes)
                .hasSize(50)
                .containsKeys("text", "data", "endless", "loop", "wide", "n0")
                .containsEntry("half", "\\ud800")
                .doesNotContainKey("mute");
        assertThat(attributes.get("text")).asString().endsWith("xx[...]");
        assertThat(attributes.toString()).hasSizeLessThan(30_000);
    }

    @Test
    void theNearestBaseClassThatAMethodCanThrowWins() throws Exception {
        Shop shop = POOL.bind(Shop.class, SHOP);
        assertThatThrownBy(() -> shop.run("raise OutOfStock()"))
                .isInstanceOf(NoSuchElementException.class)
                .hasMessage("'no sale'")
                .hasCauseInstanceOf(PythonException.class);
        assertThatThrownBy(() -> shop.run("raise ShopError()")).isInstanceOf(PythonException.class);
        assertThatThrownBy(() -> shop.all(List.of("", "raise OutOfStock(item='tea')")))
                .isInstanceOf(SoldOut.class)
                .hasMessage("no tea")
                .cause()
                .hasMessageContaining("for row 1");
        assertThatThrownBy(() -> shop.all(List.of("[][0]"))).isInstanceOf(IllegalStateException.class);
        assertThat(shop.all(List.of(""))).containsExactly(1);
        assertThatThrownBy(shop.allLater(List.of("raise OutOfStock()"))::get).hasCauseInstanceOf(IOException.class);
        assertThatThrownBy(shop.each(List.of("[][0]")).get(0)::get).isInstanceOf(PythonException.class);
    }

    @Test
    void aFutureIsMappedAndCanStillBeCancelled(@TempDir Path directory) {
        Later later = POOL.bind(Later.class, SHOP);
        assertThatThrownBy(later.run("raise OutOfStock()")::get).hasCauseInstanceOf(SoldOut.class);
        assertThatThrownBy(later.run("raise ValueError()")::get)
                .cause()
                .isInstanceOf(PythonException.class)
                .satisfies(error -> assertThat(error.getSuppressed()).hasSize(1));
        Path started = directory.resolve("started");
        CompletableFuture<Integer> endless =
                later.run("pathlib.Path(r'" + started + "').touch()\nwhile True: time.sleep(0.01)");
        Support.awaitFile(started.toString());
        endless.cancel(true);
        assertThat(later.run("").join()).isEqualTo(1);
    }

    @SuppressWarnings("serial")
    static final class Bare extends RuntimeException {}

    @Raises(python = "json.JSONDecodeError", java = SoldOut.class)
    interface Wrong {
        @Raises(python = "KeyEror", java = IOException.class)
        @Raises(python = "ShopError", java = Bare.class)
        @Raises(python = "dict", java = Faulty.class)
        @Raises(python = "dict", java = IllegalStateException.class)
        int run(String code);

        @Bulk("run")
        @Raises(python = "KeyError", java = Faulty.class)
        List<Outcome<Integer>> each(List<String> code);
    }

    /** This class of the JDK has a public constructor of (String), and a hidden one of (String, Throwable). */
    @Raises(python = "KeyError", java = WrongMethodTypeException.class)
    interface Hidden {
        int run(String code);
    }

    @Test
    void aConstructorThatIsOutOfReachIsPassedOver() {
        Hidden hidden = POOL.bind(Hidden.class, SHOP);
        assertThatThrownBy(() -> hidden.run("raise KeyError(1)")).isInstanceOf(WrongMethodTypeException.class);
    }

    @Test
    void theWorkerNamesTheRemedyForAColumnInPlaceOfAValue() {
        Udf scale = POOL.udf(Source.text("""
                import numpy as np
                def scale(x: np.ndarray, rate: float) -> np.ndarray: return x * rate
                """), "scale").returns("double");
        BindingException refusal = catchThrowableOfType(
                BindingException.class,
                () -> Records.list(
                        Double.class, scale.apply(Records.of(Double.class, List.of(1.0)), "value", "value")));
        assertThat(refusal.remedy()).contains(Remedy.PASS_CONSTANT);
        assertThat(refusal.problem()).contains("takes one value").doesNotContain("with()");
    }

    @Test
    void bindReportsEveryMistake() {
        assertThatThrownBy(() -> POOL.bind(Wrong.class, SHOP))
                .isInstanceOf(BindingException.class)
                .hasMessageContainingAll(
                        "run: @Raises gives the checked IOException, which is not in its throws clause.",
                        "each: @Raises does not apply to Outcomes",
                        "cannot make a Bare",
                        "dict is mapped twice",
                        "No method can throw SoldOut",
                        "There is no exception class KeyEror.",
                        "There is no exception class dict.",
                        "Write ShopError as text.ShopError.",
                        "Write json.JSONDecodeError as json.decoder.JSONDecodeError.");
    }
}
