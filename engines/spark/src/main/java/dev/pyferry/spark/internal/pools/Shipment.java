package dev.pyferry.spark.internal.pools;

import java.io.Serializable;
import org.apache.spark.broadcast.Broadcast;

/**
 * All that a JVM needs to start a pool. It fetches the archive of {@link Code} only if it has no such pool yet.
 *
 * @param counts where tasks report what the code has counted
 */
public record Shipment(PoolSettings settings, String digest, Broadcast<byte[]> archive, Counts counts)
        implements Serializable {}
