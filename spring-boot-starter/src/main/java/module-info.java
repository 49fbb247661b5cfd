/** A pool of Python workers as a Spring Boot bean. */
module dev.pyferry.spring {
    requires transitive dev.pyferry;
    // Spring needs this one, but its jars have no descriptors in which to say so.
    requires org.apache.commons.logging;
    requires spring.beans;
    requires spring.boot;
    requires spring.boot.autoconfigure;
    requires spring.context;
    requires spring.core;
    requires static micrometer.core;
    requires static micrometer.observation;
    requires static spring.boot.health;

    exports dev.pyferry.spring;

    // Spring creates the beans by reflection.
    opens dev.pyferry.spring;
}
