package dev.pyferry.it.environments;

import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** JUnit would warn of each link from a virtual environment to its interpreter as it deletes a temporary directory. */
public final class QuietCleanup implements BeforeAllCallback {
    private static final Logger CLEANUP =
            Logger.getLogger("org.junit.jupiter.engine.extension.TempDirectory$CloseablePath");

    @Override
    public void beforeAll(ExtensionContext context) {
        CLEANUP.setLevel(Level.SEVERE);
    }
}
