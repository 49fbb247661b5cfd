package dev.pyferry.it.faults;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.PyFerryException;
import dev.pyferry.it.faults.Rig.Stage;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/** What can cut a call short, with the function of trap.py that brings it about and the words that must tell of it. */
enum Fault {
    KILLED("kill", "died of signal 9 (SIGKILL)"),
    EXITING("exit", "exited with code 3"),
    STOPPED("stop", "SIGSTOP had suspended it"),
    OUT_OF_MEMORY("memory", "MemoryError"),
    INTERRUPT("wait", "Interrupted while waiting for Python"),
    CLOSE("wait", "closed");

    final String trap;
    final String words;

    Fault(String trap, String words) {
        this.trap = trap;
        this.words = words;
    }

    boolean isOfTheWorker() {
        return !trap.equals("wait");
    }

    /** Runs the action on a thread of its own, into this fault, and checks what it throws. */
    void strike(Rig rig, Stage stage, Callable<?> action) throws IOException {
        rig.arm(stage, trap);
        strike(rig, action);
    }

    /** The same for a trap that is armed already. */
    void strike(Rig rig, Callable<?> action) throws IOException {
        FutureTask<?> task = new FutureTask<>(action);
        Thread caller = new Thread(task);
        caller.start();
        rig.awaitTrap();
        if (this == INTERRUPT) {
            caller.interrupt();
        } else if (this == CLOSE) {
            rig.pool.close();
        }
        try {
            assertThatThrownBy(task::get)
                    .cause()
                    .isInstanceOf(PyFerryException.class)
                    .hasMessageContaining(words);
        } finally {
            rig.release();
        }
    }
}
