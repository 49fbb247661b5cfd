package dev.pyferry;

import java.time.Duration;

/**
 * The totals of one function since its pool was built, or those of a {@link Tally}. Times are summed over all workers, so together they can be more
 * than the time that has passed.
 *
 * @param rows the rows and single calls that were sent to Python
 * @param batches the round trips that carried them
 * @param errors the single calls, and the batches or rows of them, that failed, timed out or were refused
 * @param queue how long each batch's oldest row waited for a worker
 * @param javaEncode turning arguments into bytes
 * @param transfer the part of each round trip, there and back, that no other step accounts for
 * @param pythonDecode turning bytes into arguments
 * @param function the time in the function itself
 * @param pythonEncode checking results, and turning them into bytes
 * @param javaDecode turning bytes into result columns
 */
public record FunctionStatistics(
        long rows,
        long batches,
        long errors,
        long bytesSent,
        long bytesReceived,
        Duration queue,
        Duration javaEncode,
        Duration transfer,
        Duration pythonDecode,
        Duration function,
        Duration pythonEncode,
        Duration javaDecode) {}
