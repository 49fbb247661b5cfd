package dev.pyferry.spring;

import dev.pyferry.BindingException;
import dev.pyferry.PyFerryException;
import dev.pyferry.PythonException;
import dev.pyferry.Remedy;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/**
 * Shows why the pool could not start or an interface could not be bound, which would otherwise be at the foot of Spring's
 * stack traces. The remedy becomes the report's action, worded in terms of the application's properties.
 */
final class PyFerryFailureAnalyzer extends AbstractFailureAnalyzer<PyFerryException> {
    @Override
    protected @Nullable FailureAnalysis analyze(Throwable failure, PyFerryException cause) {
        // A report replaces the stack trace, and only that shows which of the application's own calls has failed.
        if (!(cause instanceof BindingException) && cause.getClass() != PyFerryException.class) {
            return null;
        }
        String traceback = cause.getCause() instanceof PythonException python ? "\n" + python.traceback() : "";
        String action = cause.remedy().map(PyFerryFailureAnalyzer::advice).orElse(null);
        return new FailureAnalysis(cause.problem() + traceback, action, cause);
    }

    private static String advice(Remedy remedy) {
        return switch (remedy) {
            case NAME_INTERPRETER -> "Install Python 3.10 or later, or name its executable in pyferry.python.";
            case NAME_WORK_DIRECTORY -> "Name another place in pyferry.work-directory.";
            case ADD_TO_PATH -> "Add its directory to pyferry.path or pyferry.class-path, or install it.";
            default -> remedy.advice();
        };
    }
}
