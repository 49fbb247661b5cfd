package dev.pyferry.benchmarks;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import jep.Interpreter;
import jep.SharedInterpreter;
import jep.python.PyCallable;

/** Jep's side: calls into an interpreter inside the JVM. */
final class JepCalls {
    private JepCalls() {}

    public static void main(String[] arguments) throws Exception {
        try (Interpreter python = new SharedInterpreter()) {
            python.exec("import jep; from jep_peer import cube_all, cube_in_place; from row_functions import cube");
            Runner.serve(
                    "Jep " + python.getValue("jep.__version__"),
                    request -> request.style() == Workload.Style.BULK_CALL
                            ? oneCall(python, request)
                            : callEach(python, request));
        }
    }

    private static Runner callEach(Interpreter python, Request request) throws Exception {
        PyCallable cube = python.getValue("cube", PyCallable.class);
        return Calls.throughput(request, numbers -> {
            List<Long> results = new ArrayList<>(numbers.size());
            for (Long number : numbers) {
                results.add((Long) cube.call(number));
            }
            return results;
        });
    }

    /** Python gets the whole list at once, in whichever form is the faster. Converting to that form is timed. */
    private static Runner oneCall(Interpreter python, Request request) throws Exception {
        PyCallable cubeAll = python.getValue("cube_all", PyCallable.class);
        PyCallable cubeInPlace = python.getValue("cube_in_place", PyCallable.class);
        int rows = request.job().rows();
        LongBuffer buffer = ByteBuffer.allocateDirect(rows * Long.BYTES)
                .order(ByteOrder.nativeOrder())
                .asLongBuffer();
        Map<String, Runner> forms = new LinkedHashMap<>();
        forms.put("one call with an array", Calls.throughput(request, numbers -> {
            long[] array = numbers.stream().mapToLong(Long::longValue).toArray();
            return Arrays.stream(cubeAll.callAs(long[].class, (Object) array))
                    .boxed()
                    .toList();
        }));
        forms.put("one call with a direct buffer", Calls.throughput(request, numbers -> {
            buffer.clear();
            numbers.forEach(buffer::put);
            cubeInPlace.call(buffer.flip());
            List<Long> results = new ArrayList<>(rows);
            while (buffer.hasRemaining()) {
                results.add(buffer.get());
            }
            return results;
        }));
        return Fastest.of(forms, rows, 0);
    }
}
