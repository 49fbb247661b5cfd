package dev.pyferry.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pyferry.BindingException;
import dev.pyferry.Mode;
import dev.pyferry.OnError;
import dev.pyferry.PyFerryException;
import dev.pyferry.PythonException;
import dev.pyferry.Shape;
import dev.pyferry.View;
import dev.pyferry.benchmarks.BenchCommand;
import dev.pyferry.cli.files.FileException;
import dev.pyferry.cli.files.UsageException;
import dev.pyferry.cli.tax.TaxCommand;
import dev.pyferry.conformance.ConformCommand;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.FileSystemException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. It picks a command, and turns its failure into a message and an exit status. */
@Command(
        name = "pyferry",
        description = "Runs Python functions in a pool of worker processes.",
        subcommands = {RunCommand.class, SqlCommand.class, TaxCommand.class, BenchCommand.class, ConformCommand.class})
public final class Main {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    final Terminal terminal;

    private Main(Terminal terminal) {
        this.terminal = terminal;
    }

    public static void main(String[] arguments) {
        // Java 17 cannot tell whether standard error alone is a terminal, so the launcher does.
        Terminal terminal =
                new Terminal(new PrintWriter(System.err, true, UTF_8), Boolean.getBoolean("pyferry.terminal"));
        System.exit(execute(new PrintWriter(System.out, true, UTF_8), terminal, arguments));
    }

    static int execute(PrintWriter out, Terminal terminal, String... arguments) {
        LogHandler.install(terminal);
        Main main = new Main(terminal);
        return new CommandLine(main)
                .registerConverter(Mode.class, new Choice<>(Mode.class))
                .registerConverter(OnError.class, new Choice<>(OnError.class))
                .registerConverter(Shape.class, new Choice<>(Shape.class))
                .registerConverter(View.class, new Choice<>(View.class))
                .setOut(out)
                .setExpandAtFiles(false)
                .setUsageHelpWidth(100)
                .setParameterExceptionHandler((failure, unused) -> main.misused(failure))
                .setExecutionExceptionHandler(main::failed)
                .execute(arguments);
    }

    /**
     * Finds the terminal for a group of options, which cannot use picocli's {@code @ParentCommand} as a command can.
     */
    static Terminal terminal(CommandSpec command) {
        return ((Main) command.root().userObject()).terminal;
    }

    private int misused(ParameterException failure) {
        CommandLine command = failure.getCommandLine();
        terminal.say(String.valueOf(failure.getMessage()));
        if (failure instanceof UnmatchedArgumentException unmatched
                && !unmatched.getSuggestions().isEmpty()) {
            terminal.say("Did you mean " + String.join(" or ", unmatched.getSuggestions()) + "?");
        }
        terminal.say(
                command.getSubcommands().isEmpty()
                        ? "See " + command.getCommandSpec().qualifiedName() + " --help."
                        : command.getUsageMessage(CommandLine.Help.Ansi.OFF).stripTrailing());
        return ExitCode.USAGE;
    }

    private int failed(Exception failure, CommandLine command, ParseResult parsed) throws Exception {
        if (failure instanceof PyFerryException library) {
            library.advise(command.getCommand() instanceof SqlCommand ? Remedies::forSql : Remedies::forCommand);
            terminal.say(failure.getClass().getSimpleName() + ": " + library.getMessage());
        } else if (failure instanceof UsageException
                || failure instanceof FileException
                || failure instanceof IOException) {
            terminal.say(
                    failure instanceof FileSystemException ? failure.toString() : String.valueOf(failure.getMessage()));
        } else {
            throw failure; // A fault of ours, which picocli prints with its stack.
        }
        // A module that raises an exception as it is imported was named correctly, so that is not a mistake of usage.
        boolean misnamed = failure instanceof BindingException && !(failure.getCause() instanceof PythonException);
        return misnamed || failure instanceof UsageException ? ExitCode.USAGE : ExitCode.SOFTWARE;
    }
}
