package dev.pyferry.spring;

import java.util.Objects;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.annotation.AnnotatedBeanDefinition;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.context.annotation.AnnotationBeanNameGenerator;
import org.springframework.context.annotation.ClassPathScanningCandidateComponentProvider;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.Environment;
import org.springframework.core.io.ResourceLoader;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.core.type.filter.AnnotationTypeFilter;
import org.springframework.util.ClassUtils;

/** Defines a bean for each {@link PythonBean} in the packages that Spring Boot also searches for repositories. */
final class PythonBeanScanner implements ImportBeanDefinitionRegistrar {
    private final BeanFactory beans;
    private final ResourceLoader resources;
    private final ClassPathScanningCandidateComponentProvider scanner;

    PythonBeanScanner(BeanFactory beans, Environment environment, ResourceLoader resources) {
        this.beans = beans;
        this.resources = resources;
        scanner = new ClassPathScanningCandidateComponentProvider(false, environment) {
            /**
             * Accepts interfaces, which Spring would skip. An annotated class is accepted too, so that binding it fails
             * with a message that says it is not an interface.
             */
            @Override
            protected boolean isCandidateComponent(AnnotatedBeanDefinition definition) {
                return true;
            }
        };
        scanner.setResourceLoader(resources);
        scanner.addIncludeFilter(new AnnotationTypeFilter(PythonBean.class, false));
    }

    @Override
    public void registerBeanDefinitions(AnnotationMetadata importer, BeanDefinitionRegistry registry) {
        if (!AutoConfigurationPackages.has(beans)) {
            return;
        }
        // One of the packages may contain another.
        AutoConfigurationPackages.get(beans).stream()
                .flatMap(name -> scanner.findCandidateComponents(name).stream())
                .map(found -> Objects.requireNonNull(found.getBeanClassName()))
                .distinct()
                .map(name -> define(ClassUtils.resolveClassName(name, resources.getClassLoader())))
                .forEach(definition -> registry.registerBeanDefinition(
                        AnnotationBeanNameGenerator.INSTANCE.generateBeanName(definition, registry), definition));
    }

    private <T> BeanDefinition define(Class<T> type) {
        RootBeanDefinition definition = new RootBeanDefinition(
                type, () -> beans.getBean(PythonBeanFactory.class).bind(type));
        // This dependency makes Spring close the bean, and every bean that uses it, before the pool.
        definition.setDependsOn(PythonBeanFactory.NAME);
        return definition;
    }
}
