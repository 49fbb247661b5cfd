package dev.pyferry.internal.codec;

import com.google.flatbuffers.FlatBufferBuilder;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.Packing;
import dev.pyferry.internal.columns.Slice;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.memory.Payload;
import java.util.List;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.apache.arrow.flatbuf.RecordBatch;

/**
 * Writes one record batch as an Arrow IPC message. Arrow's own writer needs a JVM flag and cannot write a slice.
 *
 * <pre>
 * | 0xFFFFFFFF | metadata length | metadata (flatbuffer), padded | buffer, padded | buffer, padded | ...
 * </pre>
 */
final class IpcWriter {
    static final int CONTINUATION = -1;

    private IpcWriter() {}

    static Payload write(List<Slice> columns, int rows) {
        Packing packing = new Packing();
        for (Slice column : columns) {
            packing.add(column.column().type(), List.of(column));
        }
        List<Payload> buffers = packing.buffers();
        long[] starts = new long[buffers.size() + 1];
        for (int i = 0; i < buffers.size(); i++) {
            starts[i + 1] = starts[i] + padded(buffers.get(i).size());
        }
        Bytes metadata = metadata(packing, starts, rows);
        long head = padded(8 + metadata.size());
        return new Payload(head + starts[buffers.size()], target -> {
            target.slice(0, head).fill(0);
            target.putInt(0, CONTINUATION);
            target.putInt(4, (int) head - 8);
            metadata.copyTo(0, target, 8, metadata.size());
            for (int i = 0; i < buffers.size(); i++) {
                buffers.get(i)
                        .writer()
                        .accept(target.slice(head + starts[i], buffers.get(i).size()));
            }
        });
    }

    private static long padded(long size) {
        return (size + 63) & ~63L;
    }

    private static Bytes metadata(Packing packing, long[] starts, int rows) {
        FlatBufferBuilder out = new FlatBufferBuilder(256);
        List<Column.Node> nodes = packing.nodes();
        // A flatbuffer is built from its end, so the items of each vector are added in reverse.
        RecordBatch.startNodesVector(out, nodes.size());
        for (int i = nodes.size() - 1; i >= 0; i--) {
            FieldNode.createFieldNode(out, nodes.get(i).length(), nodes.get(i).nulls());
        }
        int nodesAt = out.endVector();
        RecordBatch.startBuffersVector(out, starts.length - 1);
        for (int i = starts.length - 2; i >= 0; i--) {
            Buffer.createBuffer(out, starts[i], packing.buffers().get(i).size());
        }
        int batch = RecordBatch.createRecordBatch(out, rows, nodesAt, out.endVector(), 0, 0);
        out.finish(Message.createMessage(
                out, MetadataVersion.V5, MessageHeader.RecordBatch, batch, starts[starts.length - 1], 0));
        return Bytes.of(out.dataBuffer());
    }
}
