package dev.pyferry.internal.codec;

import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.protocol.ProtocolException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.RecordBatch;

/** Reads a record batch from an Arrow IPC message, in place. Unlike Arrow's loader, it checks offsets. */
final class IpcReader {
    private IpcReader() {}

    static List<Column> read(Bytes in, List<Type> types) {
        long at = 0;
        Message message;
        do {
            if (in.getInt(at) != IpcWriter.CONTINUATION) {
                throw new ProtocolException("a body is not an Arrow IPC message");
            }
            Bytes metadata = in.slice(at + 8, in.getInt(at + 4));
            message = Message.getRootAsMessage(metadata.toBuffer());
            at += 8 + metadata.size();
        } while (message.headerType() == MessageHeader.Schema);

        RecordBatch batch = new RecordBatch();
        if (message.headerType() != MessageHeader.RecordBatch
                || message.header(batch) == null
                || batch.compression() != null) {
            throw new ProtocolException("a body is not an uncompressed record batch");
        }
        Bytes body = in.slice(at, message.bodyLength());
        Iterator<Column.Node> nodes = IntStream.range(0, batch.nodesLength())
                .mapToObj(batch::nodes)
                .map(node -> new Column.Node(Math.toIntExact(node.length()), Math.toIntExact(node.nullCount())))
                .iterator();
        Iterator<Bytes> buffers = IntStream.range(0, batch.buffersLength())
                .mapToObj(batch::buffers)
                .map(buffer -> body.slice(buffer.offset(), buffer.length()))
                .iterator();
        List<Column> columns = new ArrayList<>(types.size());
        for (Type type : types) {
            Column column = Column.assemble(type, nodes, buffers);
            columns.add(column);
            require(columns.size() < types.size() || (!nodes.hasNext() && !buffers.hasNext()), column);
            check(column);
            if (hasStrayNull(column)) {
                checkNulls(column, 0, column.length());
            }
        }
        return columns;
    }

    private static void check(Column column) {
        int rows = column.length();
        long bitmap = (rows + 7L) / 8;
        require(rows >= 0 && (column.validity() == null || column.validity().size() >= bitmap), column);
        Kind.Layout layout = column.type().layout();
        if (rows > 0 && layout.hasOffsets()) {
            Bytes offsets = column.offsets();
            int previous = 0;
            for (int row = 0; row <= rows; row++) {
                int offset = offsets.getInt(4L * row);
                require(offset >= previous, column);
                previous = offset;
            }
        }
        long dataBytes = switch (layout) {
            case BITS -> bitmap;
            case FIXED -> (long) rows * column.type().width();
            case BYTES -> column.start(rows);
            default -> 0;
        };
        require(column.data().size() >= dataBytes, column);
        for (Column child : column.children()) {
            require(child.length() >= column.start(rows), column);
            check(child);
        }
    }

    /** Whether a part that allows no null holds one. It may well lie under a null parent, where it means nothing. */
    private static boolean hasStrayNull(Column column) {
        for (Column child : column.children()) {
            if ((!child.type().nullable() && child.all().nulls() > 0) || hasStrayNull(child)) {
                return true;
            }
        }
        return false;
    }

    private static void checkNulls(Column column, int from, int to) {
        for (int row = from; row < to; row++) {
            if (column.isNull(row)) {
                require(column.type().nullable(), column);
            } else {
                for (Column child : column.children()) {
                    checkNulls(child, column.start(row), column.start(row + 1));
                }
            }
        }
    }

    private static void require(boolean holds, Column column) {
        if (!holds) {
            throw new ProtocolException("a record batch is not a valid column of " + column.type());
        }
    }
}
