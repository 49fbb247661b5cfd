package dev.pyferry.spring;

import dev.pyferry.BindingException;
import dev.pyferry.PythonException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Shows why an interface could not be bound, which would otherwise be at the foot of Spring's stack traces. */
final class BindingFailureAnalyzer extends AbstractFailureAnalyzer<BindingException> {
    @Override
    protected FailureAnalysis analyze(Throwable failure, BindingException cause) {
        String traceback = cause.getCause() instanceof PythonException python ? "\n" + python.traceback() : "";
        return new FailureAnalysis(cause.getMessage() + traceback, null, cause);
    }
}
