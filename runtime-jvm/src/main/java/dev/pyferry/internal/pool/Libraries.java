package dev.pyferry.internal.pool;

import dev.pyferry.PyFerryException;
import dev.pyferry.Transport;

/**
 * What the application's own versions of pyferry's dependencies allow. Each is judged by whether it has a class that came
 * with a certain version, since a repackaged jar no longer states a version.
 */
public final class Libraries {
    private Libraries() {}

    /** An older version would otherwise fail with a linkage error, in the middle of some later call. */
    public static void check() {
        require("arrow-vector 18.0", "org/apache/arrow/vector/complex/LargeListViewVector.class");
        require("jackson-core 2.16", "com/fasterxml/jackson/core/StreamWriteConstraints.class");
        require("netty-transport 4.1", "io/netty/channel/ChannelId.class");
    }

    /** The transport to use in place of the wanted one. */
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

    /** Loads no class, which would delay the start of the first worker. */
    private static boolean has(String classFile) {
        return Libraries.class.getClassLoader().getResource(classFile) != null;
    }
}
