package dev.pyferry.duckdb;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The calls that DuckDB makes into Java, on threads of its own. DuckDB turns a failure of one into text and cannot stop
 * one, so this class keeps the last failure, and knows which threads to interrupt.
 */
final class Callbacks {
    interface Body {
        boolean run() throws IOException;
    }

    /** How things stood when a statement began. */
    final class Mark {
        private final long impureBefore;
        private final long failuresBefore;

        private Mark() {
            impureBefore = impure;
            failuresBefore = failures;
        }

        /** The last failure since then. */
        Optional<RuntimeException> failure() {
            synchronized (Callbacks.this) {
                return failures == failuresBefore ? Optional.empty() : Optional.ofNullable(failure);
            }
        }

        /** Throws that failure as it was, if this error of DuckDB's is its text. */
        void rethrowCauseOf(@Nullable String error) {
            RuntimeException cause = failure().orElse(null);
            // The first line is enough, and DuckDB cuts its copy at a NUL.
            if (cause != null
                    && String.valueOf(error)
                            .contains(new Report(cause).toString().split("[\\x00\\n]", 2)[0])) {
                throw cause;
            }
        }

        /** Whether nothing that has run since could tell if it ran again. */
        boolean isRepeatable() {
            synchronized (Callbacks.this) {
                return impure == impureBefore;
            }
        }
    }

    /** DuckDB makes an exception's printed stack trace the query's error. This one prints as the message alone. */
    private static final class Report extends RuntimeException {
        private static final long serialVersionUID = 1;

        Report(RuntimeException failure) {
            super(failure.getClass().getSimpleName() + ": " + failure.getMessage(), null, false, false);
        }

        @Override
        @SuppressWarnings("OverrideThrowableToString") // The name of this class would mean nothing to the reader.
        public String toString() {
            return String.valueOf(getMessage());
        }
    }

    /** A thread is here twice while a view's reader runs a query that calls a function. */
    private final List<Thread> running = new ArrayList<>();

    private long impure;
    private long failures;
    private @Nullable RuntimeException failure;

    boolean run(boolean pure, Body body) {
        enter(pure);
        try {
            return body.run();
        } catch (IOException e) {
            throw report(new UncheckedIOException(e.getMessage(), e));
        } catch (RuntimeException e) {
            throw report(e);
        } finally {
            leave();
        }
    }

    synchronized Mark mark() {
        return new Mark();
    }

    /** Whether this thread is in a callback now. */
    synchronized boolean isInside() {
        return running.contains(Thread.currentThread());
    }

    synchronized void interrupt() {
        running.forEach(Thread::interrupt);
        running.clear();
    }

    private synchronized void enter(boolean pure) {
        running.add(Thread.currentThread());
        impure += pure ? 0 : 1;
    }

    /** An interrupt of ours must not outlive the call: the thread may be the application's. */
    private synchronized void leave() {
        if (!running.remove(Thread.currentThread())) {
            var unused = Thread.interrupted();
        }
    }

    private synchronized Report report(RuntimeException cause) {
        failure = cause;
        failures++;
        return new Report(cause);
    }
}
