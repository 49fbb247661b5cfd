package dev.pyferry.project.manual;

import dev.pyferry.benchmarks.BenchCommand;
import dev.pyferry.cli.Main;
import dev.pyferry.cli.tax.TaxCommand;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;

/** The {@code ./pyferry} of an example: the real command line, but brief where the real one is long. */
public final class Launcher {
    private Launcher() {}

    public static void main(String[] arguments) {
        List<String> words = new ArrayList<>(List.of(arguments));
        String command = arguments[0];
        if (command.equals("bench") || (command.equals("tax") && words.contains("--spark"))) {
            // These install their peers and take minutes, so they are only parsed.
            new CommandLine(command.equals("bench") ? new BenchCommand() : new TaxCommand())
                    .parseArgs(words.subList(1, words.size()).toArray(String[]::new));
            return;
        }
        if (command.equals("tax") && !words.contains("--seconds")) {
            words.add("--seconds=0.002");
        }
        // The harness's own tests run all cases on each of our workers, but not on one that a page writes in mine/.
        if (command.equals("conform")
                && !words.contains("--filter")
                && words.stream().noneMatch(word -> word.contains("mine"))) {
            words.add("--filter=two-columns");
        }
        Main.main(words.toArray(String[]::new));
    }
}
