package dev.pyferry.internal.vectors;

import dev.pyferry.internal.transport.Lease;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.ForeignAllocation;

/**
 * A result's body as a buffer of the caller's allocator, where it lies in shared memory. The worker writes nothing there
 * until it gets a RELEASE, which is sent when Arrow's count of references falls to zero. The garbage collector must
 * not send it sooner, since a vector can be unreachable while its memory is still being read by address.
 */
final class Loan extends ForeignAllocation {
    private final Lease lease;

    private Loan(Lease lease) {
        super(lease.bytes().size(), lease.bytes().address());
        this.lease = lease;
    }

    /**
     * Wraps a lease, which the buffer then owns. If the allocator is at its limit, this closes the lease and throws.
     */
    static ArrowBuf wrap(Lease lease, BufferAllocator allocator) {
        try {
            return allocator.wrapForeignAllocation(new Loan(lease));
        } catch (RuntimeException | Error e) {
            lease.close();
            throw e;
        }
    }

    @Override
    protected void release0() {
        lease.close();
    }
}
