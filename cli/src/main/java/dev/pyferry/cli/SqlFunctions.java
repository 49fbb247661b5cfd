package dev.pyferry.cli;

import dev.pyferry.PythonPool;
import dev.pyferry.Source;
import dev.pyferry.Udf;
import dev.pyferry.cli.files.UsageException;
import dev.pyferry.duckdb.PythonSql;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import picocli.CommandLine.Option;

/** The options that name the functions which a query can call. picocli mixes them into the command. */
final class SqlFunctions {
    @Option(
            names = "--udfs",
            required = true,
            paramLabel = "FILE.py",
            description = "A file whose public functions the query can call. May be repeated.")
    List<Path> files = new ArrayList<>();

    @Option(
            names = "--signature",
            paramLabel = "F(TYPE,...)->TYPE",
            converter = Signature.Parser.class,
            description =
                    "The types of a function without hints, such as 'f(long, string) -> double'. May be repeated.")
    List<Signature> signatures = new ArrayList<>();

    private Map<String, String> refused = Map.of();

    void register(PythonPool pool, PythonSql sql) throws SQLException {
        Map<String, Udf> udfs = load(pool);
        List<String> names = List.copyOf(udfs.keySet());
        for (Signature signature : signatures) {
            String name = signature.function();
            Udf udf = udfs.remove(name);
            if (udf == null) {
                throw new UsageException(
                        names.contains(name)
                                ? "'" + name + "' has two signatures. Give it one."
                                : "--signature names '" + name + "', but the functions are " + names + ".");
            }
            // A signature also chooses among names that differ only in letter case.
            udfs.keySet().removeIf(name::equalsIgnoreCase);
            sql.register(
                    name,
                    signature.returns() == null ? udf : udf.returns(signature.returns()),
                    signature.parameters().toArray(String[]::new));
        }
        refused = sql.registerAll(udfs, Remedies::forRefusal);
    }

    private Map<String, Udf> load(PythonPool pool) {
        Map<String, Udf> udfs = new TreeMap<>();
        for (Path file : files) {
            pool.udfs(Source.file(file)).forEach((name, udf) -> {
                Udf earlier = udfs.put(name, udf);
                if (earlier != null) {
                    throw new UsageException(earlier + " and " + udf + " have the same name. Rename one.");
                }
            });
        }
        return udfs;
    }

    /**
     * Says what to tell the user, if a query failed because it calls a function that was refused. DuckDB raises the reason
     * that it was given as its own error, and passes on nothing but that text.
     */
    Optional<UsageException> explain(String error) {
        return refused.entrySet().stream()
                .filter(refusal -> error.contains(refusal.getValue()))
                .findFirst()
                .map(refusal -> new UsageException(refusal.getValue()
                        + "\nA scalar function can be given its types, as in --signature '" + refusal.getKey()
                        + "(long, string) -> double'. For other shapes and types, write the query's result with -o, and"
                        + " pass that file to pyferry run."));
    }
}
