package dev.pyferry.cli.tax;

import java.util.List;

/** What sets a rung apart, in the order in which the page teaches it. Nothing here claims a result. */
enum Technique {
    PICKLE_ROW(
            "Start with one trip for each row",
            "Java pickles one row, sends it through a socket, and waits for the answer before it sends the next."
                    + " Each process sleeps while the other works, and has to be woken for every row."),
    PICKLE_BATCH(
            "Send many rows in one trip",
            "One pickle now holds a batch of rows, so they share the cost of sending a message and waking a process."
                    + " Java can also encode the next batch while Python works on this one."),
    ARROW_ROW(
            "Change the format to Arrow",
            "The batch travels as an Arrow column. The function still takes one value at a time, so Python still has"
                    + " to make an object for each value and call the function for each row."),
    ARROW_VECTORISED(
            "Give the function a whole column",
            "The function takes a whole Arrow column, and is called once for each batch. Such a function is called"
                    + " vectorised. If it leaves the loop over the rows to compiled code, as in pandas or numpy, Python"
                    + " makes no object for a single value. pandas is Python's library for tables, and it calls a"
                    + " column a Series."),
    SHARED_MEMORY(
            "Share memory in place of copying",
            "Bytes that go through a socket are copied into the operating system and out again. Java now writes a"
                    + " large batch into memory that both processes can see, and the socket only says where it is."),
    PACKED(
            "A side branch: pack the column for a row function",
            "Not every function can be vectorised, so this rung goes back to the row function and to pickle. The"
                    + " whole column goes into the pickle as one run of bytes, through shared memory, and Python"
                    + " unpacks it in one step. This is what pyferry does for a row function unless told otherwise."),
    JAVA(
            "For comparison: stay in Java",
            "A Java loop computes the same results from the same column. No byte leaves the process."),
    DUCKDB(
            "For comparison: use a database's own function",
            "DuckDB runs inside the Java process, and computes the same results in SQL from a table of the same rows."),
    SPARK(
            "For comparison: run it on PySpark",
            "Real Spark runs the function on one core, with its default batch size. The time that Spark needs just to"
                    + " scan the rows is subtracted.");

    final String heading;
    final String change;

    Technique(String heading, String change) {
        this.heading = heading;
        this.change = change;
    }

    /** The rungs that this one may be compared with. The first of them that a job has is the nearest. */
    List<Technique> baselines() {
        return switch (this) {
            case PICKLE_ROW -> List.of();
            case PICKLE_BATCH -> List.of(PICKLE_ROW);
            case ARROW_ROW, PACKED -> List.of(PICKLE_BATCH);
            case ARROW_VECTORISED -> List.of(ARROW_ROW);
            case SHARED_MEMORY -> List.of(ARROW_VECTORISED, ARROW_ROW);
            case JAVA, DUCKDB -> List.of(SHARED_MEMORY);
            case SPARK -> List.of(PICKLE_BATCH, ARROW_VECTORISED);
        };
    }
}
