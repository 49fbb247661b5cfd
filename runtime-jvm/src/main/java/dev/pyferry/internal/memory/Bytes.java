package dev.pyferry.internal.memory;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.arrow.memory.util.MemoryUtil;
import org.jspecify.annotations.Nullable;

/**
 * A bounds-checked, little-endian view of a byte array or of native memory. It owns nothing: whoever makes a view of an
 * address keeps that memory alive. A ByteBuffer cannot serve, since making one over an Arrow buffer needs a JVM flag.
 */
public final class Bytes {
    public static final Bytes EMPTY = allocate(0);

    /** Up to this many bytes are copied faster as words than by a call. */
    private static final int SHORT = 16;

    private static final VarHandle SHORTS = view(short[].class);
    private static final VarHandle INTS = view(int[].class);
    private static final VarHandle LONGS = view(long[].class);

    private final byte @Nullable [] array;
    /** An index into the array or, without one, an address. */
    private final long start;

    private final long size;

    private Bytes(byte @Nullable [] array, long start, long size) {
        this.array = array;
        this.start = start;
        this.size = size;
    }

    private static VarHandle view(Class<?> type) {
        return MethodHandles.byteArrayViewVarHandle(type, ByteOrder.LITTLE_ENDIAN);
    }

    public static Bytes allocate(long size) {
        return of(new byte[Math.toIntExact(size)]);
    }

    public static Bytes of(byte[] array) {
        return new Bytes(array, 0, array.length);
    }

    @SuppressWarnings("ByteBufferBackingArray")
    public static Bytes of(ByteBuffer heap) {
        return new Bytes(heap.array(), (long) heap.arrayOffset() + heap.position(), heap.remaining());
    }

    public static Bytes at(long address, long size) {
        return new Bytes(null, address, size);
    }

    public long size() {
        return size;
    }

    /** Where native bytes begin. Bytes on the heap have no address. */
    public long address() {
        if (array != null) {
            throw new IllegalStateException("these bytes are on the heap");
        }
        return start;
    }

    public Bytes slice(long index, long length) {
        return new Bytes(array, locate(index, length), length);
    }

    private long locate(long index, long length) {
        if ((index | length) < 0 || length > size - index) {
            throw new IndexOutOfBoundsException(length + " bytes at " + index + " of " + size);
        }
        return start + index;
    }

    public byte getByte(long index) {
        long at = locate(index, 1);
        return array == null ? MemoryUtil.getByte(at) : array[(int) at];
    }

    public short getShort(long index) {
        long at = locate(index, 2);
        return array == null ? MemoryUtil.getShort(at) : (short) SHORTS.get(array, (int) at);
    }

    public int getInt(long index) {
        long at = locate(index, 4);
        return array == null ? MemoryUtil.getInt(at) : (int) INTS.get(array, (int) at);
    }

    public long getLong(long index) {
        long at = locate(index, 8);
        return array == null ? MemoryUtil.getLong(at) : (long) LONGS.get(array, (int) at);
    }

    /**
     * Reads up to eight bytes as a word. If {@code length} is less than eight, the rest of the word is zero. The length
     * must be at least one.
     */
    public long getWord(long index, long length) {
        long word = 0;
        if (index + 8 <= size) {
            word = getLong(index);
        } else {
            for (long i = 0; index + i < size; i++) {
                word |= (getByte(index + i) & 0xffL) << (8 * i);
            }
        }
        return word & (-1L >>> (64 - 8 * Math.min(length, 8)));
    }

    public boolean getBit(long index) {
        return (getByte(index >> 3) >> (index & 7) & 1) != 0;
    }

    public void putByte(long index, int value) {
        long at = locate(index, 1);
        if (array == null) {
            MemoryUtil.putByte(at, (byte) value);
        } else {
            array[(int) at] = (byte) value;
        }
    }

    public void putInt(long index, int value) {
        long at = locate(index, 4);
        if (array == null) {
            MemoryUtil.putInt(at, value);
        } else {
            INTS.set(array, (int) at, value);
        }
    }

    public void putLong(long index, long value) {
        long at = locate(index, 8);
        if (array == null) {
            MemoryUtil.putLong(at, value);
        } else {
            LONGS.set(array, (int) at, value);
        }
    }

    public void putBit(long index, boolean value) {
        int mask = 1 << (index & 7);
        int old = getByte(index >> 3);
        putByte(index >> 3, value ? old | mask : old & ~mask);
    }

    public void fill(int value) {
        if (array == null) {
            MemoryUtil.setMemory(start, size, (byte) value);
        } else {
            Arrays.fill(array, (int) start, (int) (start + size), (byte) value);
        }
    }

    public void copyTo(long index, Bytes target, long targetIndex, long length) {
        long from = locate(index, length);
        long to = target.locate(targetIndex, length);
        if (array != null && target.array != null) {
            System.arraycopy(array, (int) from, target.array, (int) to, (int) length);
        } else if (array != null) {
            MemoryUtil.copyToMemory(array, from, to, length);
        } else if (target.array != null) {
            MemoryUtil.copyFromMemory(from, target.array, to, length);
        } else {
            MemoryUtil.copyMemory(from, to, length);
        }
    }

    /** Like {@link #copyTo}, for a target that is being filled from its start: it may overwrite what lies ahead. */
    public void copyForward(long index, Bytes target, long targetIndex, long length) {
        if (length >= 0 && length <= SHORT && index + SHORT <= size && targetIndex + SHORT <= target.size) {
            target.putLong(targetIndex, getLong(index));
            target.putLong(targetIndex + 8, getLong(index + 8));
        } else {
            copyTo(index, target, targetIndex, length);
        }
    }

    /** The place of the next zero byte, or the size if there is none. It tests sixteen bytes at a time. */
    public long indexOfZero(long from) {
        for (; from + SHORT <= size; from += SHORT) {
            // No branch depends on which of the two words has the zero, since the processor could not predict it.
            int first = zeroAt(getLong(from));
            int place = first + (zeroAt(getLong(from + 8)) & -(first >> 3));
            if (place < SHORT) {
                return from + place;
            }
        }
        while (from < size && getByte(from) != 0) {
            from++;
        }
        return from;
    }

    /** The place of a word's first zero byte, or 8. */
    private static int zeroAt(long word) {
        return Long.numberOfTrailingZeros((word - 0x0101010101010101L) & ~word & 0x8080808080808080L) >> 3;
    }

    public byte[] toArray() {
        byte[] copy = new byte[Math.toIntExact(size)];
        copyTo(0, of(copy), 0, size);
        return copy;
    }

    public String toText() {
        return array == null
                ? of(toArray()).toText()
                : new String(array, (int) start, (int) size, StandardCharsets.UTF_8);
    }

    /** These bytes if they are on the heap, else a copy that is. */
    public Bytes onHeap() {
        return array == null ? of(toArray()) : this;
    }

    /** A heap buffer of these bytes, copied only if they are native. */
    public ByteBuffer toBuffer() {
        ByteBuffer buffer =
                array == null ? ByteBuffer.wrap(toArray()) : ByteBuffer.wrap(array, (int) start, (int) size);
        return buffer.slice().order(ByteOrder.LITTLE_ENDIAN);
    }

    /** These bytes if there are at least {@code wanted}, else a heap copy with room to grow. */
    public Bytes grownTo(long wanted) {
        if (wanted <= size) {
            return this;
        }
        Bytes larger = allocate(Math.max(wanted, Math.min(2 * size + 32, Integer.MAX_VALUE - 8)));
        copyTo(0, larger, 0, size);
        return larger;
    }
}
