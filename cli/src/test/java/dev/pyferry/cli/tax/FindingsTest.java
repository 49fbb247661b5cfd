package dev.pyferry.cli.tax;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The lesson says what the figures say, also when they are not the usual ones. */
class FindingsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1000 | 100  | fell from 1 µs to 100 ns, which is 10 times as fast. The step that shrank most
            100  | 250  | the time for a row rose from 100 ns to 250 ns, which is 2.5 times as long
            100  | 95   | Nothing that this run can show
            """)
    void aRungSavesCostsOrDoesNeither(double before, double after, String sentence) {
        assertThat(Findings.saving(reading(Technique.PICKLE_ROW, before), reading(Technique.PICKLE_BATCH, after)))
                .contains(sentence);
    }

    @Test
    void aGainWithinTheSpreadOfTheRoundsIsNone() {
        Reading steady = rounds(Technique.PICKLE_ROW, 100, 100, 100, 100, 100);
        assertThat(Findings.saving(steady, rounds(Technique.PICKLE_BATCH, 50, 50, 50, 120, 120)))
                .startsWith("Nothing that this run can show");
        assertThat(Findings.saving(steady, rounds(Technique.PICKLE_BATCH, 50, 50, 50, 50, 900)))
                .contains("2 times as fast");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            40000 | 100 | 90  | 10  | Send at least 1,000 rows | Vectorise the function
            40000 | 100 | 20  | 15  | Send at least 1,000 rows | Change the format first
            120   | 100 | 130 | 400 | gains little from        | Keep the row function
            """)
    void theFiguresChooseTheRules(
            double single, double pickle, double arrow, double vectorised, String batches, String vectorising) {
        List<Rules.Rule> rules = Rules.of(Samples.report(
                "job",
                1,
                reading(Technique.PICKLE_ROW, single),
                reading(Technique.PICKLE_BATCH, pickle),
                reading(Technique.ARROW_ROW, arrow),
                reading(Technique.ARROW_VECTORISED, vectorised),
                reading(Technique.PACKED, 60)));
        assertThat(rules.get(0).advice()).contains(batches);
        assertThat(rules.get(1).advice()).contains(vectorising);
        // Of the packed rung's 60 ns, 50 are tax.
        assertThat(rules.get(2).advice()).endsWith("takes 450 ns a row.");
    }

    @ParameterizedTest
    @CsvSource({"0.95, 105, ''", "0.5, 105, too busy", "0.95, 160, too unsteady"})
    void aWarningComesFirst(double cpuShare, double slowRound, String warning) throws IOException {
        Report report = Samples.report(
                "job",
                cpuShare,
                rounds(Technique.ARROW_VECTORISED, 100, 100, slowRound),
                rounds(Technique.SHARED_MEMORY, 100, 100, slowRound));
        String aboveTheTitle = HtmlReport.of(report).split("</style>|<h1>", -1)[1];
        assertThat(aboveTheTitle.isBlank()).isEqualTo(warning.isEmpty());
        assertThat(aboveTheTitle).contains(warning);
        assertThat(TextReport.of(report).lines().findFirst().orElseThrow()).contains(warning);
        assertThat(Charts.ladder(report)).contains(warning);
        assertThat(JsonReport.of(report)).contains("\"reliable\" : " + warning.isEmpty());
    }

    private static Reading reading(Technique technique, double nanos) {
        return Samples.reading(technique, nanos, nanos / Step.values().length);
    }

    private static Reading rounds(Technique technique, double... nanos) {
        return Reading.median(DoubleStream.of(nanos)
                .mapToObj(each -> reading(technique, each))
                .toList());
    }
}
