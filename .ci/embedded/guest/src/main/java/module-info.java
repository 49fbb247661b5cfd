module guest {
    requires dev.pyferry;
    requires org.apache.arrow.memory.unsafe;

    opens guest to
            dev.pyferry;
}
