package dev.pyferry.spring;

import dev.pyferry.PoolBuilder;

/** A bean that changes the pool's settings, after the properties have been applied. */
@FunctionalInterface
public interface PoolCustomizer {
    /** Runs once, before the pool is built. */
    void customize(PoolBuilder builder);
}
