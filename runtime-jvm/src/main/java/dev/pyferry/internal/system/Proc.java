package dev.pyferry.internal.system;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Reads the state of a process from Linux's /proc. On other systems, and for a process that is gone, every file reads
 * as empty.
 */
public final class Proc {
    private static final int STATE = 0;
    private static final int SESSION = 3;
    private static final int FLAGS = 6;
    private static final int FLAG_EXITING = 4;

    private Proc() {}

    /** The process's resident memory, not counting the memory that it shares with the host. */
    public static long residentBytes(long pid) {
        return bytes(read(pid, "status"), "RssAnon:", "RssFile:");
    }

    /**
     * The process's memory, with each shared page divided among the processes that share it. If the kernel does not
     * report that figure, this returns {@link #residentBytes}.
     */
    public static long proportionalBytes(long pid) {
        long bytes = bytes(read(pid, "smaps_rollup"), "Pss:");
        return bytes > 0 ? bytes : residentBytes(pid);
    }

    private static long bytes(String table, String... rows) {
        return 1024
                * table.lines()
                        .filter(line -> Stream.of(rows).anyMatch(line::startsWith))
                        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                        .sum();
    }

    /** Whether a signal such as SIGSTOP has suspended the process. A process that a debugger holds does not count. */
    public static boolean isSuspended(long pid) {
        return stat(pid, STATE).equals("T");
    }

    /** Whether the process has ended or the kernel is taking it down, which can take seconds for a large process. */
    public static boolean isExiting(ProcessHandle process) {
        String flags = stat(process.pid(), FLAGS);
        return flags.isEmpty() ? !process.isAlive() : (Long.parseLong(flags) & FLAG_EXITING) != 0;
    }

    /** The processes that are left in the session of a leader that has ended. */
    public static List<ProcessHandle> orphans(long leader) {
        // The kernel does not reuse a process id while its session has a member. So if a new process has the leader's
        // id, the old session is empty.
        if (!Platform.LINUX || ProcessHandle.of(leader).isPresent()) {
            return List.of();
        }
        String session = Long.toString(leader);
        return ProcessHandle.allProcesses()
                .filter(process -> stat(process.pid(), SESSION).equals(session))
                .toList();
    }

    /** Fields are counted from after the command's name, which may hold spaces and brackets. */
    private static String stat(long pid, int field) {
        String stat = read(pid, "stat");
        return stat.isEmpty() ? "" : stat.substring(stat.lastIndexOf(')') + 2).split(" ", field + 2)[field];
    }

    private static String read(long pid, String file) {
        try {
            Path path = Path.of("/proc", Long.toString(pid), file);
            return Platform.LINUX ? Files.readString(path, StandardCharsets.ISO_8859_1) : "";
        } catch (IOException e) {
            return "";
        }
    }
}
