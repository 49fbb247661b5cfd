module example {
    requires dev.pyferry;

    opens example to
            dev.pyferry;
}
