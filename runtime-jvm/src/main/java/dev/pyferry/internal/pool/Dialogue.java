package dev.pyferry.internal.pool;

import dev.pyferry.PythonException;
import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.protocol.FrameType;
import dev.pyferry.internal.protocol.Json;
import dev.pyferry.internal.protocol.WorkerError;
import dev.pyferry.internal.scheduler.Job;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The callbacks of one call. They run one at a time, in the order in which Python asked, so a callback needs no lock of
 * its own and the answers need no ids. No two calls share a thread, since one's callback may be waiting for the other.
 */
public final class Dialogue {
    /**
     * How many of the callbacks' exceptions are kept, so that one can become the cause of the call's failure. Python
     * may catch any number of them, but the one that ends the call is among the last.
     */
    private static final int KEPT_EXCEPTIONS = 64;

    private static final int MAX_MESSAGE = 20_000;

    /** The caller's callbacks. */
    public interface Callee {
        /**
         * Reads the arguments, and throws a ProtocolException if they make no sense. What it returns runs the callback in
         * that column of the call, and encodes its value.
         */
        Invocation prepare(int column, ByteBuffer arguments);
    }

    /** One run of a callback. Whatever it throws is raised in Python. */
    public interface Invocation {
        ByteBuffer run() throws Throwable;
    }

    /** A thread that runs callbacks. The calls that it makes are nested in its job. */
    static final class Runner extends Thread {
        @Nullable
        Job job;

        Runner(Runnable task) {
            super(task, "pyferry-called-back");
            setDaemon(true);
        }
    }

    private record Question(Job job, Invocation invocation) {}

    private final Callee callee;

    /** This object's monitor guards all below. The first question stays in the queue while it is being answered. */
    private final Queue<Question> questions = new ArrayDeque<>();

    private final Map<Long, Throwable> thrown = new LinkedHashMap<>();
    private long lastThrown;
    private @Nullable Thread running;
    private boolean over;

    public Dialogue(Callee callee) {
        this.callee = callee;
    }

    /** The job whose callback the current thread is running. */
    public static @Nullable Job current() {
        return Thread.currentThread() instanceof Runner runner ? runner.job : null;
    }

    void ask(Pool pool, Job job, Frame.Callback frame) {
        Question question = new Question(job, callee.prepare(frame.column(), frame.arguments()));
        pool.event(scheduler -> scheduler.callingBack(job, frame.serving()));
        synchronized (this) {
            if (!over && questions.add(question) && questions.size() == 1) {
                pool.runners.execute(() -> answerAll(pool));
            }
        }
    }

    private void answerAll(Pool pool) {
        Runner thread = (Runner) Thread.currentThread();
        for (Question question = next(false); question != null; question = next(true)) {
            Job job = question.job;
            thread.job = job;
            Frame answer = answer(question);
            thread.job = null;
            if (stillWanted()) {
                pool.event(scheduler -> scheduler.calledBack(job, answer));
            }
        }
    }

    private synchronized @Nullable Question next(boolean answered) {
        if (answered) {
            questions.remove();
        }
        Question question = over ? null : questions.peek();
        running = question == null ? null : Thread.currentThread();
        return question;
    }

    /**
     * Returns whether the call still waits for the answer, and clears the thread's interrupt. An interrupt that was
     * meant for the callback must not reach the write to the socket.
     */
    private synchronized boolean stillWanted() {
        running = null;
        var unused = Thread.interrupted();
        return !over;
    }

    private Frame answer(Question question) {
        long call = question.job.call();
        try {
            return new Frame.Return(call, question.invocation.run());
        } catch (Throwable e) {
            Json error = Json.EMPTY
                    .with("type", e.getClass().getName())
                    .with("message", message(e))
                    .with("number", keep(e));
            return new Frame.Message(FrameType.THROW, call, error);
        }
    }

    private static String message(Throwable exception) {
        try {
            String text = Objects.requireNonNullElse(exception.getMessage(), "");
            return text.substring(0, Math.min(text.length(), MAX_MESSAGE));
        } catch (RuntimeException e) {
            return "";
        }
    }

    private synchronized long keep(Throwable exception) {
        thrown.put(++lastThrown, exception);
        thrown.remove(lastThrown - KEPT_EXCEPTIONS);
        return lastThrown;
    }

    /** Makes the callback's own exception the cause, if that is what the worker's error came from. */
    public synchronized <E extends Throwable> E explain(E failure, WorkerError error) {
        Throwable own = error.thrown() == null ? null : thrown.get(error.thrown());
        if (own != null && failure instanceof PythonException) {
            failure.initCause(own);
        }
        return failure;
    }

    /**
     * Tells that the call is over. A callback that is still running is interrupted, since nobody waits for its answer.
     */
    synchronized void end() {
        over = true;
        if (running != null) {
            running.interrupt();
        }
    }
}
