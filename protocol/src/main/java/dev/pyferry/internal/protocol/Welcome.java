package dev.pyferry.internal.protocol;

import java.util.List;

/**
 * The host's answer to a {@link Hello}.
 *
 * @param path the directories that hold modules
 */
public record Welcome(String zone, List<String> path, String logLevel) {
    /** Returns the fields of the frame. {@code sharedMemory} says whether the host takes the worker's offer. */
    public Json toJson(boolean sharedMemory) {
        return Json.EMPTY
                .with("zone", zone)
                .with("path", path)
                .with("logOrigins", true)
                .with("logLevel", logLevel)
                .with("protocol", Frame.VERSION)
                .with("sharedMemory", sharedMemory);
    }
}
