/** The frames that pyferry and its workers exchange. It has no public API. */
@SuppressWarnings("module") // dev.pyferry is compiled after this module.
module dev.pyferry.protocol {
    requires com.fasterxml.jackson.core;
    requires static org.jspecify;

    exports dev.pyferry.internal.protocol to
            dev.pyferry;
}
