package dev.pyferry.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class BenchCommandTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--only row,ow-int | There is no workload 'ow-int'. Choose from: row-int,",
                "--wide --only decimal,memory | There is no workload 'memory'. Choose from: arrow-",
                "--skip memroy | There is no workload 'memroy'. Choose from: row-int,",
                "--only call-latency --skip call | --skip leaves no workload to run.",
                "--scale 0 | --scale must be above 0 and at most 1",
                "--json missing/figures.json | --json needs a file in a directory that exists"
            })
    void refusesABadOptionBeforeItMeasures(String arguments, String message) {
        StringWriter errors = new StringWriter();

        int status = new CommandLine(new BenchCommand())
                .setErr(new PrintWriter(errors))
                .execute(arguments.split(" "));

        assertThat(status).isEqualTo(2);
        assertThat(errors.toString()).startsWith(message);
    }
}
