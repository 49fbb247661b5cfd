package dev.pyferry.project.manual;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;

/** A page's Java and SQL blocks, set into the {@code Example.java} that gives them their context. */
final class Program {
    static final String FILE = "Example.java";

    private static final Pattern GAP = Pattern.compile(Pattern.quote("/* example */"));
    private static final Pattern IMPORT = Pattern.compile("(?m)^ *import .*;$");
    private static final String USUAL_IMPORTS = """
            import static org.assertj.core.api.Assertions.assertThat;
            import dev.pyferry.*;
            import dev.pyferry.project.manual.Tables;
            import java.nio.file.*;
            import java.time.*;
            import java.util.*;
            import org.apache.arrow.memory.*;
            import org.apache.arrow.vector.*;
            import org.apache.arrow.vector.ipc.*;
            """;

    private Program() {}

    /** Compiles it, and returns the command that runs it. */
    static String compile(Checkout checkout, List<Block> blocks) throws IOException {
        Path file = checkout.directory().resolve(FILE);
        String frame = Files.exists(file) ? Files.readString(file) : usualFrame(blocks);
        assertThat(GAP.matcher(frame).results())
                .as("%s needs an /* example */ for each Java or SQL block of its page", FILE)
                .hasSameSizeAs(blocks);

        Iterator<Block> next = blocks.iterator();
        String source = GAP.matcher(frame).replaceAll(gap -> Matcher.quoteReplacement(asJava(next.next())));
        String imports =
                IMPORT.matcher(source).results().map(found -> found.group()).collect(joining("\n"));
        Files.writeString(file, USUAL_IMPORTS + imports + IMPORT.matcher(source).replaceAll(""));

        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler()
                .run(null, errors, errors, "-proc:none", "-cp", Checkout.CLASS_PATH, file.toString());
        assertThat(status).as(errors.toString(StandardCharsets.UTF_8)).isZero();
        return Checkout.JAVA + " Example";
    }

    /** Blocks go into a {@code main}, unless they are a whole program. */
    private static String usualFrame(List<Block> blocks) {
        String gaps = "/* example */\n".repeat(blocks.size());
        return blocks.get(0).text().contains("class Example")
                ? gaps
                : "class Example { public static void main(String[] arguments) throws Exception {\n" + gaps + "}}";
    }

    private static String asJava(Block block) {
        return block.language().equals("sql")
                ? "\"\"\"\n" + block.text().replace("\\", "\\\\") + "\"\"\""
                : block.text();
    }
}
