package dev.pyferry.recipes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Runs each program whole. The expected values are published ones, or follow from the sample by arithmetic. */
class RecipesTest {
    /** The valid ones are the usual test numbers of Visa and American Express, and the usual British sample IBAN. */
    @Test
    void checksums() {
        assertPrints(Checksums::main, """
                4111 1111 1111 1111: true
                4111 1111 1111 1112: false
                3782 822463 10005: true
                none: false
                GB82 WEST 1234 5698 7654 32: true
                GB82 WEST 1234 5698 7654 23: false
                GB82: false
                """);
    }

    @Test
    void links() {
        assertPrints(Links::main, """
                Parsed[id=1, link=Link[host=shop.example.com, port=null, campaigns=[new year]]]
                Parsed[id=2, link=Link[host=example.org, port=8080, campaigns=[]]]
                Parsed[id=3, link=null]
                """);
    }

    /** The logistic function of 0, 2 and -2. */
    @Test
    void churn() {
        assertPrints(Churn::main, """
                one customer: 0.500
                in bulk: 0.881
                in bulk: 0.119
                loads: 1
                """);
    }

    /** The attic's gap is a quarter of the way from 10 to 18. */
    @Test
    void gaps() {
        assertPrints(Gaps::main, """
                Reading[sensor=attic, hour=0, celsius=10.0]
                Reading[sensor=attic, hour=1, celsius=12.0]
                Reading[sensor=attic, hour=4, celsius=18.0]
                Reading[sensor=cellar, hour=0, celsius=null]
                Reading[sensor=cellar, hour=1, celsius=8.0]
                Reading[sensor=cellar, hour=2, celsius=7.5]
                Reading[sensor=cellar, hour=3, celsius=7.0]
                """);
    }

    @Test
    void rankings() {
        assertPrints(Rankings::main, """
                Ranked[store=north, seller=Cy, amount=300.0, place=1]
                Ranked[store=north, seller=Ada, amount=120.0, place=2]
                Ranked[store=north, seller=Di, amount=100.0, place=3]
                Ranked[store=north, seller=Flo, amount=100.0, place=3]
                Ranked[store=south, seller=Eve, amount=95.0, place=1]
                Ranked[store=south, seller=Bo, amount=80.0, place=2]
                Summary[store=north, median=110.0]
                Summary[store=south, median=87.5]
                """);
    }

    @Test
    void logEntries() {
        assertPrints(LogEntries::main, """
                Entry[time=null, level=null, message=at Cache.load, details=[]]
                Entry[time=09:00:01, level=INFO, message=started, details=[]]
                Entry[time=09:00:07, level=ERROR, message=payment failed, details=[at Till.charge, at Shop.checkOut]]
                Entry[time=09:00:09, level=WARN, message=retrying, details=[]]
                """);
    }

    /** VADER rates "good" 1.9, multiplies a negated word by -0.74, and scales a sum x to x / sqrt(x * x + 15). */
    @Test
    void sentiment() {
        assertPrints(Sentiment::main, """
                Scored[text=The soup was good., score=0.4404]
                Scored[text=The soup was not good., score=-0.3412]
                Scored[text=The soup came at noon., score=0.0]
                Scored[text=null, score=null]
                """);
    }

    /** 6,378,137 m times pi / 180, the quarter meridian of WGS 84, and the example in GeographicLib's manual. */
    @Test
    void distances() {
        assertPrints(Distances::main, """
                One degree of the equator: 111319 m
                The equator to the pole: 10001966 m
                Wellington to Salamanca: 19959679 m
                """);
    }

    /** The root mean square of a sine is its amplitude over the square root of 2. */
    @Test
    void sounds() {
        assertPrints(Sounds::main, """
                Features[seconds=1.0, loudness=0.354, hertz=440.0]
                Features[seconds=0.25, loudness=0.071, hertz=1000.0]
                """);
    }

    private static void assertPrints(Consumer<String[]> program, String expected) {
        PrintStream original = System.out;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setOut(new PrintStream(printed, true, UTF_8));
        try {
            program.accept(new String[0]);
        } finally {
            System.setOut(original);
        }
        assertThat(printed.toString(UTF_8)).isEqualTo(expected);
    }
}
