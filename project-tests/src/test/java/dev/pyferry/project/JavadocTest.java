package dev.pyferry.project;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The sources are only parsed. Doclint would need Spark's jars, and a tag for every parameter. */
class JavadocTest {
    private final List<String> documented = new ArrayList<>();
    private final List<String> bare = new ArrayList<>();

    @ParameterizedTest
    @ValueSource(strings = {"runtime-jvm", "spring-boot-starter", "engines/duckdb", "engines/spark"})
    void everyPublicMemberHasJavadoc(String module) throws IOException {
        Path root = Path.of(System.getProperty("repository.root"), module, "src/main/java");
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        try (Stream<Path> all = Files.walk(root);
                StandardJavaFileManager files = compiler.getStandardFileManager(null, null, null)) {
            var sources = files.getJavaFileObjectsFromPaths(
                    all.filter(file -> root.relativize(file).toString().matches("(?!.*/internal/).*\\.java"))
                            .toList());
            JavacTask task = (JavacTask) compiler.getTask(null, files, null, null, null, sources);
            for (var unit : task.parse()) {
                unit.getTypeDecls()
                        .forEach(
                                type -> visit(Trees.instance(task), new TreePath(new TreePath(unit), type), "", false));
            }
        }
        assertThat(documented).isNotEmpty();
        assertThat(bare).isEmpty();
    }

    private void visit(Trees trees, TreePath path, String owner, boolean inInterface) {
        Tree tree = path.getLeaf();
        ModifiersTree modifiers;
        String name;
        if (tree instanceof ClassTree type) {
            modifiers = type.getModifiers();
            name = owner + type.getSimpleName();
        } else if (tree instanceof MethodTree method) {
            modifiers = method.getModifiers();
            name = owner + method.getName();
        } else if (tree instanceof VariableTree field) {
            modifiers = field.getModifiers();
            name = owner + field.getName();
        } else {
            return;
        }
        var flags = modifiers.getFlags();
        boolean visible = flags.contains(Modifier.PUBLIC)
                || flags.contains(Modifier.PROTECTED)
                || (inInterface && !flags.contains(Modifier.PRIVATE));
        if (visible && !modifiers.toString().contains("@Override")) {
            (trees.getDocComment(path) == null ? bare : documented).add(name);
            if (tree instanceof ClassTree type) {
                boolean open = type.getKind() == Tree.Kind.INTERFACE || type.getKind() == Tree.Kind.ANNOTATION_TYPE;
                type.getMembers().forEach(member -> visit(trees, new TreePath(path, member), name + ".", open));
            }
        }
    }
}
