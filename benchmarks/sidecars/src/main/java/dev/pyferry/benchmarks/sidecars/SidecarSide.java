package dev.pyferry.benchmarks.sidecars;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.pyferry.benchmarks.Callers;
import dev.pyferry.benchmarks.Fastest;
import dev.pyferry.benchmarks.Pools;
import dev.pyferry.benchmarks.Request;
import dev.pyferry.benchmarks.Runner;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * The sidecars' side: it starts every kind of server, tries each way of calling it, and keeps the fastest. The servers
 * end with this process, which holds their input. Arguments: Python, sidecars.py and that script's first argument.
 */
final class SidecarSide {
    private static final double TRIAL_SECONDS = 0.5;

    /** Held so that the collector does not close their input. */
    private static final List<Process> SERVERS = new ArrayList<>();

    /** Opens one caller's connection to the server process with the given number. */
    private interface Dialer {
        UnaryOperator<byte[]> dial(int process) throws IOException;
    }

    private SidecarSide() {}

    public static void main(String[] arguments) throws Exception {
        Runner.serve("Sidecar", request -> load(List.of(arguments), request));
    }

    private static Runner load(List<String> script, Request request) throws Exception {
        BufferedReader servers = start(script, request);
        Map<String, Runner> ways = new LinkedHashMap<>();
        for (String line = nextLine(servers); !line.isEmpty(); line = nextLine(servers)) {
            List<String> fields = List.of(line.split("\t"));
            String name = fields.get(1);
            List<String> sockets = fields.subList(2, fields.size());
            if (fields.get(0).equals("http")) {
                ways.put(name, callers(request, process -> new HttpConnection(sockets.get(process))));
            } else {
                List<GrpcChannel> channels =
                        sockets.stream().map(GrpcChannel::new).toList();
                ways.put(name + ", unary calls", callers(request, process -> channels.get(process)::call));
                ways.put(
                        name + ", a stream for each caller",
                        callers(request, process -> channels.get(process).openStream()));
            }
        }
        return Fastest.of(ways, request.job().rows(), TRIAL_SECONDS);
    }

    private static BufferedReader start(List<String> script, Request request) throws IOException {
        List<String> command = new ArrayList<>(script);
        command.add(request.job().function());
        command.add(Callers.callsModel(request) ? "model" : "text");
        command.add(Integer.toString(Pools.WORKERS));
        command.add(Integer.toString(Callers.count(request)));
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        SERVERS.add(process);
        return process.inputReader(UTF_8);
    }

    private static String nextLine(BufferedReader servers) throws IOException {
        return requireNonNull(servers.readLine(), "The sidecars did not start.");
    }

    /** The callers are dealt out evenly among the server's processes. */
    private static Runner callers(Request request, Dialer dialer) throws IOException {
        if (Callers.callsModel(request)) {
            return new Callers<>(
                    request,
                    double[].class,
                    caller -> dialer.dial(caller % Pools.WORKERS)
                            .compose(SidecarSide::encode)
                            .andThen(body ->
                                    ByteBuffer.wrap(body).order(LITTLE_ENDIAN).getDouble()));
        }
        return new Callers<>(
                request,
                String.class,
                caller -> dialer.dial(caller % Pools.WORKERS)
                        .compose((String text) -> text.getBytes(UTF_8))
                        .andThen(body -> new String(body, UTF_8)));
    }

    private static byte[] encode(double[] features) {
        byte[] body = new byte[features.length * Double.BYTES];
        ByteBuffer.wrap(body).order(LITTLE_ENDIAN).asDoubleBuffer().put(features);
        return body;
    }
}
