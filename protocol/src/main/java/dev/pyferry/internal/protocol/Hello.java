package dev.pyferry.internal.protocol;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a worker says of itself when it connects.
 *
 * @param python the path of its interpreter, which messages name when they advise installing a package
 */
public record Hello(
        Set<String> capabilities,
        @Nullable String python,
        @Nullable Offer sharedMemory) {
    /** The worker offers this file as shared memory, and the host may map it. */
    public record Offer(String path, long bytes) {}

    /** Throws a ProtocolException unless the host can work with this worker. */
    public static Hello of(Json fields) {
        long version = fields.number("protocol");
        if (version != Frame.VERSION) {
            throw new ProtocolException("it speaks version " + version + ", and the host " + Frame.VERSION);
        }
        List<String> capabilities = fields.list("capabilities", String.class);
        if (capabilities.isEmpty()) {
            throw new ProtocolException("it declares no capabilities");
        }
        Json offer = fields.object("sharedMemory");
        return new Hello(
                Set.copyOf(capabilities),
                fields.has("python") ? fields.text("python") : null,
                fields.has("sharedMemory") ? new Offer(offer.text("path"), offer.number("bytes")) : null);
    }

    public boolean has(String capability) {
        return capabilities.contains(capability);
    }
}
