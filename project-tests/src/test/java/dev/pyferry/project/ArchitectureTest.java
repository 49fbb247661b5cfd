package dev.pyferry.project;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Dependencies point one way, and the public API stands by itself. */
class ArchitectureTest {
    private static final Path ROOT = Path.of(System.getProperty("repository.root"));
    private static final String INTERNAL = "dev.pyferry.internal";
    private static final String[] LIBRARY = {"dev.pyferry", "dev.pyferry.micrometer", INTERNAL + ".."};
    private static final String[] PUBLIC = {
        "dev.pyferry", "dev.pyferry.micrometer", "dev.pyferry.duckdb", "dev.pyferry.spark"
    };
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.pyferry");

    @Test
    void eachInternalPackageUsesOnlyThoseBelowItOnTheArchitecturePage() throws IOException {
        String page = Files.readString(ROOT.resolve("docs/architecture.md"));
        List<String> order = Pattern.compile("`([a-z]+)`")
                .matcher(page.substring(page.indexOf("In Java each package"), page.indexOf("In Python the order")))
                .results()
                .map(row -> INTERNAL + "." + row.group(1))
                .toList();
        assertThat(CLASSES.getPackage(INTERNAL).getSubpackages())
                .extracting(each -> each.getName())
                .containsExactlyInAnyOrderElementsOf(order);
        for (int level = 1; level < order.size(); level++) {
            noClasses()
                    .that()
                    .resideInAPackage(order.get(level))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(order.subList(0, level).toArray(String[]::new))
                    .check(CLASSES);
        }
    }

    @Test
    void internalPackagesUseOnlyTheDataOfThePublicApi() {
        noClasses()
                .that()
                .resideInAPackage(INTERNAL + "..")
                .should()
                .dependOnClassesThat(resideInAnyPackage(PUBLIC)
                        .and(describe(
                                "are no exception, enum, record, sealed type or annotation",
                                type -> !(type.isAssignableTo(Exception.class)
                                        || type.isEnum()
                                        || type.isRecord()
                                        || type.reflect().isSealed()
                                        || type.isAnnotation()))))
                .check(CLASSES);
    }

    @Test
    void thePoolKnowsNoTypesAndTheCodecsNoProcesses() {
        forbid(List.of("pool", "transport", "protocol"), "org.apache.arrow..");
        forbid(List.of("codec", "columns"), INTERNAL + ".pool", INTERNAL + ".transport");
        forbid(List.of("protocol"), "io.netty..", "java.net..", "java.nio.channels..", "java.nio.file..");
    }

    @Test
    void theLibraryKnowsNoEngineAndNoCommand() {
        noClasses()
                .that()
                .resideInAnyPackage(LIBRARY)
                .should()
                .dependOnClassesThat(resideInAnyPackage(
                                "dev.pyferry..", "org.duckdb..", "org.apache.spark..", "scala..", "picocli..")
                        .and(resideInAnyPackage(LIBRARY).negate()))
                .check(CLASSES);
    }

    /**
     * There are two exceptions. The conformance harness plays the host's part frame by frame, and the command line makes
     * its private directories as the pool does.
     */
    @Test
    void everythingElseUsesOnlyThePublicApi() {
        String files = "dev.pyferry.cli.files.PortableFiles";
        noClasses()
                .that()
                .resideOutsideOfPackages(LIBRARY)
                .and()
                .resideOutsideOfPackage("dev.pyferry.conformance..")
                .and()
                .doNotHaveFullyQualifiedName(files)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(INTERNAL + "..")
                .check(CLASSES);
        assertThat(CLASSES.get(files).getDirectDependenciesFromSelf())
                .map(dependency -> dependency.getTargetClass().getName())
                .filteredOn(name -> name.startsWith(INTERNAL))
                .containsOnly(INTERNAL + ".system.Platform");
    }

    @Test
    void onlyOnePackageKnowsSparksPlanner() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.pyferry.spark.internal.catalyst", "dev.pyferry.benchmarks..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.apache.spark.sql.catalyst..", "org.apache.spark.sql.execution..")
                .check(CLASSES);
    }

    @Test
    void theModulesFormNoCycle() {
        slices().matching("dev.pyferry.(*)..").should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void noPublicSignatureNamesAnInternalType() {
        List<String> named = new ArrayList<>();
        for (JavaClass type : CLASSES.that(resideInAnyPackage(PUBLIC))) {
            if (isVisible(type)) {
                Stream.concat(type.getAllRawSuperclasses().stream(), type.getRawInterfaces().stream())
                        .forEach(parent -> named.add(type.getName() + " is a " + parent.getName()));
                type.getMembers().stream()
                        .filter(ArchitectureTest::isVisible)
                        .forEach(member -> member.getAllInvolvedRawTypes()
                                .forEach(used -> named.add(member.getFullName() + " names " + used.getName())));
            }
        }
        assertThat(named).isNotEmpty().noneMatch(line -> line.contains(".internal."));
    }

    private static void forbid(List<String> internalPackages, String... others) {
        noClasses()
                .that()
                .resideInAnyPackage(internalPackages.stream()
                        .map(name -> INTERNAL + "." + name)
                        .toArray(String[]::new))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(others)
                .check(CLASSES);
    }

    private static boolean isVisible(HasModifiers element) {
        return element.getModifiers().contains(JavaModifier.PUBLIC)
                || element.getModifiers().contains(JavaModifier.PROTECTED);
    }
}
