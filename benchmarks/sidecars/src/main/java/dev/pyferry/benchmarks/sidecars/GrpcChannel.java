package dev.pyferry.benchmarks.sidecars;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Status;
import io.grpc.stub.ClientCalls;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;

/** A gRPC connection to one server process, which its callers share. Messages are bare bytes. */
final class GrpcChannel {
    private static final MethodDescriptor<byte[], byte[]> UNARY = method("Unary", MethodType.UNARY);
    private static final MethodDescriptor<byte[], byte[]> STREAM = method("Stream", MethodType.BIDI_STREAMING);

    private final ManagedChannel channel;

    GrpcChannel(String socket) {
        channel = Grpc.newChannelBuilder("unix://" + socket, InsecureChannelCredentials.create())
                .directExecutor()
                .disableRetry()
                .build();
    }

    byte[] call(byte[] body) {
        return ClientCalls.blockingUnaryCall(channel, UNARY, CallOptions.DEFAULT, body);
    }

    /** A stream that one caller keeps open, which spares each of its calls the start and end of an RPC. */
    UnaryOperator<byte[]> openStream() {
        ClientCall<byte[], byte[]> call = channel.newCall(STREAM, CallOptions.DEFAULT);
        Replies replies = new Replies();
        call.start(replies, new Metadata());
        call.request(Integer.MAX_VALUE);
        return body -> {
            CompletableFuture<byte[]> reply = replies.next;
            call.sendMessage(body);
            return reply.join();
        };
    }

    private static MethodDescriptor<byte[], byte[]> method(String name, MethodType type) {
        return MethodDescriptor.newBuilder(new Bytes(), new Bytes())
                .setFullMethodName("Sidecar/" + name)
                .setType(type)
                .build();
    }

    private static final class Replies extends ClientCall.Listener<byte[]> {
        private volatile CompletableFuture<byte[]> next = new CompletableFuture<>();

        @Override
        public void onMessage(byte[] body) {
            CompletableFuture<byte[]> awaited = next;
            next = new CompletableFuture<>();
            awaited.complete(body);
        }

        @Override
        public void onClose(Status status, Metadata trailers) {
            next.completeExceptionally(status.asException());
        }
    }

    private static final class Bytes implements MethodDescriptor.Marshaller<byte[]> {
        @Override
        public InputStream stream(byte[] body) {
            return new ByteArrayInputStream(body);
        }

        @Override
        public byte[] parse(InputStream stream) {
            try {
                // readAllBytes would allocate 8 KiB for each message.
                return stream.readNBytes(stream.available());
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
    }
}
