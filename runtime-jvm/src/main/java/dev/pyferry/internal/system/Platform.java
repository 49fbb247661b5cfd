package dev.pyferry.internal.system;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.AclEntry;
import java.nio.file.attribute.AclEntryFlag;
import java.nio.file.attribute.AclEntryPermission;
import java.nio.file.attribute.AclEntryType;
import java.nio.file.attribute.AclFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;

/**
 * What the host does differently on Linux, on other POSIX systems and on Windows. The worker keeps its own differences
 * in the Python package {@code pyferry.worker.system}.
 */
public final class Platform {
    public static final boolean WINDOWS = System.getProperty("os.name").startsWith("Windows");

    /**
     * Whether the pool may use what only Linux has, such as /proc. Setting {@code PYFERRY_PORTABLE} turns this off, so
     * that tests on Linux can run the code that macOS uses.
     */
    public static final boolean LINUX = System.getProperty("os.name").equals("Linux")
            && System.getenv().getOrDefault("PYFERRY_PORTABLE", "").isEmpty();

    /** The command that starts Python. */
    public static final String PYTHON = WINDOWS ? "python" : "python3";

    /** Whether a worker can connect to a Unix socket. On Windows, Java supports these sockets but Python does not. */
    public static final boolean HAS_UNIX_SOCKETS = !WINDOWS;

    /** The signals that have the same number on every system. */
    private static final Map<Integer, String> SIGNALS = Map.of(
            1, "SIGHUP", 2, "SIGINT", 4, "SIGILL", 6, "SIGABRT", 8, "SIGFPE", 9, "SIGKILL", 11, "SIGSEGV", 15,
            "SIGTERM");

    private static final Map<Integer, String> EXCEPTIONS =
            Map.of(0xC0000005, "access violation", 0xC00000FD, "stack overflow", 0xC0000409, "abort or failed check");

    private Platform() {}

    /** Where a virtual environment, or one of conda's, may have its interpreter. */
    public static List<Path> interpreters(Path environment) {
        return WINDOWS
                ? List.of(environment.resolve("Scripts/python.exe"), environment.resolve("python.exe"))
                : List.of(environment.resolve("bin/python"));
    }

    /** The command that has the system's shell run a line. */
    public static List<String> shell(String line) {
        // With /s, cmd takes off the outer quotes and leaves all others as they are.
        return WINDOWS ? List.of("cmd", "/d", "/s", "/c", '"' + line + '"') : List.of("sh", "-c", line);
    }

    /**
     * Prepares a command for {@link ProcessBuilder}, so that Windows runs it as other systems do.
     *
     * <p>Windows looks for a bare name in the current directory before the PATH, and would run whatever someone has left
     * there. It also passes a single line, in which Java puts quotes around an argument but does not escape those inside.
     *
     * @throws IOException if the program has a bare name, and Windows's PATH does not have it
     */
    public static List<String> prepare(List<String> command) throws IOException {
        if (!WINDOWS) {
            return command;
        }
        List<String> prepared = new ArrayList<>(command);
        prepared.set(0, locate(command.get(0), Objects.requireNonNullElse(System.getenv("PATH"), "")));
        prepared.replaceAll(argument -> argument.replaceAll("(\\\\*)\"", "$1$1\\\\\""));
        return prepared;
    }

    /** Finds a program in the directories of a PATH of Windows, unless its name already says where it is. */
    static String locate(String program, String path) throws IOException {
        if (program.matches(".*[/\\\\:].*")) {
            return program;
        }
        // A file with no extension is no program to Windows. Some tools put a script for Git's shell there.
        List<String> names = program.contains(".") ? List.of(program + ".exe", program) : List.of(program + ".exe");
        for (String directory : path.replace("\"", "").split(";", -1)) {
            for (String name : names) {
                if (!directory.isBlank() && has(directory, name)) {
                    return Path.of(directory, name).toAbsolutePath().toString();
                }
            }
        }
        throw new IOException("it is not on the PATH");
    }

    private static boolean has(String directory, String name) {
        try {
            // The Microsoft Store installs python.exe as a kind of link that Java cannot follow.
            return Files.exists(Path.of(directory, name), LinkOption.NOFOLLOW_LINKS);
        } catch (InvalidPathException e) {
            return false;
        }
    }

    /** Says how a process ended, as a phrase that can follow the process's name in a sentence. */
    public static String describeExit(int status) {
        if (WINDOWS && status >>> 28 == 0xC) {
            return "died of exception 0x%08X".formatted(status) + named(EXCEPTIONS, status);
        } else if (!WINDOWS && status > 128 && status < 193) {
            return "died of signal " + (status - 128) + named(SIGNALS, status - 128);
        }
        return "exited with code " + status;
    }

    private static String named(Map<Integer, String> names, int number) {
        return names.containsKey(number) ? " (" + names.get(number) + ")" : "";
    }

    /** Whether the process died of SIGKILL, which is how the kernel ends a process when memory runs out. */
    public static boolean suggestsLackOfMemory(int status) {
        return !WINDOWS && status == 128 + 9;
    }

    /**
     * The environment variables that let a worker use a time zone from its start. Windows cannot look up a zone's rules
     * by its name, so there the worker also gets the zone's offset, in seconds, at one instant in each month of the
     * coming year.
     */
    public static Map<String, String> zoneEnvironment(String zone) {
        if (!WINDOWS) {
            return Map.of("PYFERRY_ZONE", zone);
        }
        StringJoiner offsets = new StringJoiner(" ");
        for (int month = 0; month < 12; month++) {
            Instant instant = Instant.now().plus(Duration.ofDays(30L * month));
            offsets.add(instant.getEpochSecond() + ":"
                    + ZoneId.of(zone).getRules().getOffset(instant).getTotalSeconds());
        }
        return Map.of("PYFERRY_ZONE", zone, "PYFERRY_OFFSETS", offsets.toString());
    }

    /** Makes a directory that only this user can enter. */
    public static Path createPrivateDirectory(Path path) throws IOException {
        if (!WINDOWS) {
            return Files.createDirectory(
                    path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        }
        // Windows may add the parent's entries to an access list that is given at creation, so the list is set later.
        AclFileAttributeView access =
                Files.getFileAttributeView(Files.createDirectory(path), AclFileAttributeView.class);
        access.setAcl(List.of(AclEntry.newBuilder()
                .setType(AclEntryType.ALLOW)
                .setPrincipal(access.getOwner())
                .setPermissions(AclEntryPermission.values())
                .setFlags(AclEntryFlag.FILE_INHERIT, AclEntryFlag.DIRECTORY_INHERIT)
                .build()));
        // Until now the parent's list applied, so another user may have put in a file that a worker would run.
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(path)) {
            if (entries.iterator().hasNext()) {
                throw new IOException("someone else wrote to " + path + " while it was being made");
            }
        }
        return path;
    }
}
