package dev.pyferry.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.Writer;
import java.util.UUID;
import java.util.function.LongUnaryOperator;
import py4j.ClientServer;

/** Py4J's side: blocking calls to a Python process. Arguments: Python and py4j_peer.py. */
final class Py4jCalls {
    private Py4jCalls() {}

    public static void main(String[] arguments) throws Exception {
        Process python = new ProcessBuilder(arguments)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try (BufferedReader output = python.inputReader(UTF_8);
                Writer input = python.outputWriter(UTF_8)) {
            String secret = UUID.randomUUID().toString();
            input.write(secret + "\n");
            input.flush();
            ClientServer client = new ClientServer.ClientServerBuilder()
                    .autoStartJavaServer(false)
                    .pythonPort(Integer.parseInt(output.readLine()))
                    .authToken(secret)
                    .build();
            Object cube = client.getPythonServerEntryPoint(new Class<?>[] {LongUnaryOperator.class});
            Runner.serve("Py4J " + output.readLine(), request -> Calls.latency(request, (LongUnaryOperator) cube));
            client.shutdown();
        }
    }
}
