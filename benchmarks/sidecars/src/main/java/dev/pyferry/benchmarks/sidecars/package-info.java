/** The Java clients of the gRPC and FastAPI sidecars that the service workloads are measured beside. */
@NullMarked
package dev.pyferry.benchmarks.sidecars;

import org.jspecify.annotations.NullMarked;
