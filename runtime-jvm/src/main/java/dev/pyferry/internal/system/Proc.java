package dev.pyferry.internal.system;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What Linux tells of a process in /proc. Elsewhere, and for a process that is gone, it tells nothing. */
public final class Proc {
    private static final int STATE = 0;
    private static final int SESSION = 3;
    private static final int FLAGS = 6;
    private static final int FLAG_EXITING = 4;

    private Proc() {}

    /** Without the memory shared with the host. */
    public static long residentBytes(long pid) {
        return bytes(read(pid, "status"), "RssAnon:", "RssFile:");
    }

    /** Each page is divided among the processes that share it. A kernel that does not tell that gives the whole. */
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

    /** By a signal. A process that a debugger holds is in another state. */
    public static boolean isSuspended(long pid) {
        return stat(pid, STATE).equals("T");
    }

    /** Whether it has ended, or the kernel is taking it down, which for a large one takes seconds. */
    public static boolean isExiting(ProcessHandle process) {
        String flags = stat(process.pid(), FLAGS);
        return flags.isEmpty() ? !process.isAlive() : (Long.parseLong(flags) & FLAG_EXITING) != 0;
    }

    /** The processes that are left in the session of a leader that has ended. */
    public static List<ProcessHandle> orphans(long leader) {
        // An id is not given out again while its session has a member, so a new holder means that there is none.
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
