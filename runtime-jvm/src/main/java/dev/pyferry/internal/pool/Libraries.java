package dev.pyferry.internal.pool;

import dev.pyferry.PyFerryException;
import dev.pyferry.Transport;

/**
 * Checks the versions of pyferry's dependencies, which the application may have pinned. A repackaged jar no longer
 * states its version, so each check looks for a class that first came with the required version.
 */
public final class Libraries {
    private Libraries() {}

    /** Throws if a library is too old, which would otherwise cause a linkage error in the middle of some later call. */
    public static void check() {
        require("arrow-vector 18.0", "org/apache/arrow/vector/complex/LargeListViewVector.class");
        require("jackson-core 2.16", "com/fasterxml/jackson/core/StreamWriteConstraints.class");
        require("netty-transport 4.1", "io/netty/channel/ChannelId.class");
    }

    /** Returns the wanted transport, or TCP if this version of Netty has no Unix sockets. */
    public static Transport transport(Transport wanted) {
        String unixSockets = "io/netty/channel/socket/nio/NioDomainSocketChannel.class";
        if (wanted == Transport.UNIX) {
            require("netty-transport 4.1.110 (for Transport.UNIX)", unixSockets);
        }
        return has(unixSockets) ? wanted : Transport.TCP;
    }

    private static void require(String library, String classFile) {
        if (!has(classFile)) {
            throw new PyFerryException("pyferry needs " + library + " or later, but the application's is"
                    + " older or missing. Raise the version that its build pins.");
        }
    }

    /** Looks for the class file as a resource, because loading the class would delay the start of the first worker. */
    private static boolean has(String classFile) {
        return Libraries.class.getClassLoader().getResource(classFile) != null;
    }
}
