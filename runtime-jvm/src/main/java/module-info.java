/**
 * Runs Python functions in a pool of worker processes. Start with {@link dev.pyferry.PythonPool}.
 *
 * <p>An application opens the packages of the records, classes and callbacks that it passes to this module.
 */
module dev.pyferry {
    requires transitive java.sql;
    requires transitive org.apache.arrow.memory.core;
    requires transitive org.apache.arrow.vector;
    requires transitive org.jspecify;
    requires com.fasterxml.jackson.databind;
    requires dev.pyferry.protocol;
    requires io.netty.buffer;
    requires io.netty.common;
    requires io.netty.transport;
    requires jdk.unsupported;
    requires org.apache.arrow.format;
    requires org.slf4j;
    requires static micrometer.commons;
    requires static micrometer.core;
    requires static micrometer.observation;

    exports dev.pyferry;
    exports dev.pyferry.micrometer;
}
