package dev.pyferry.benchmarks;

import java.util.ArrayList;
import java.util.List;
import jep.Interpreter;
import jep.SharedInterpreter;
import jep.python.PyCallable;

/** Jep's side: a loop of calls into an interpreter inside the JVM. */
final class JepCalls {
    private JepCalls() {}

    public static void main(String[] arguments) throws Exception {
        try (Interpreter python = new SharedInterpreter()) {
            python.exec("import jep; from row_functions import cube");
            PyCallable cube = python.getValue("cube", PyCallable.class);
            Runner.serve(
                    "Jep " + python.getValue("jep.__version__"),
                    request -> Calls.throughput(request, numbers -> {
                        List<Long> results = new ArrayList<>(numbers.size());
                        for (Long number : numbers) {
                            results.add((Long) cube.call(number));
                        }
                        return results;
                    }));
        }
    }
}
