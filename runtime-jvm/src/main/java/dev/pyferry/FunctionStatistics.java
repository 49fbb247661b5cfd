package dev.pyferry;

import java.time.Duration;

/**
 * The totals of one function since its pool was built, or the totals of a {@link Tally}. Times are summed over all
 * workers, so together they can be more than the time that has passed.
 *
 * @param rows how many rows and single calls were sent to Python
 * @param batches how many round trips carried them
 * @param errors how many single calls, batches or rows failed, timed out or were refused
 * @param queue how long the oldest row of each batch waited for a worker
 * @param javaEncode the time that Java spent turning arguments into bytes
 * @param transfer the part of each round trip, there and back, that no other step accounts for
 * @param pythonDecode the time that Python spent turning bytes into arguments
 * @param function the time in the function itself
 * @param pythonEncode the time that Python spent checking results and turning them into bytes
 * @param javaDecode the time that Java spent turning bytes into result columns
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
