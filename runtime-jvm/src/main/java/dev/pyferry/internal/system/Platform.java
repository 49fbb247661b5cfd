package dev.pyferry.internal.system;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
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
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** The differences between Linux, other POSIX systems and Windows. The worker's are in its package {@code system}. */
public final class Platform {
    public static final boolean WINDOWS = System.getProperty("os.name").startsWith("Windows");

    /** Whether the ways that only Linux has are in use. The variable lets tests on Linux run those of macOS. */
    public static final boolean LINUX = System.getProperty("os.name").equals("Linux")
            && System.getenv().getOrDefault("PYFERRY_PORTABLE", "").isEmpty();

    /** The command that starts Python. */
    public static final String PYTHON = WINDOWS ? "python" : "python3";

    /** On Windows, Java has them, but Python does not. */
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
     * Prepares a command for {@link ProcessBuilder}, so that the program gets each argument as it is. Windows passes a
     * single line, in which Java puts quotes around an argument but does not escape those inside it.
     */
    public static List<String> escape(List<String> command) {
        return command.stream()
                .map(argument -> WINDOWS ? argument.replaceAll("(\\\\*)\"", "$1$1\\\\\"") : argument)
                .toList();
    }

    /** How a process ended, to follow its name in a sentence. */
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

    /** Whether the process ended as one does that the kernel kills for want of memory. */
    public static boolean suggestsLackOfMemory(int status) {
        return !WINDOWS && status == 128 + 9;
    }

    /**
     * What a worker needs in order to use a time zone from its start. Windows has no rules under a zone's name, so there
     * the worker also gets the zone's offset, in seconds, at an instant in each month of the coming year.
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
        // A list that is given at creation may be joined by the parent's, so it is set afterwards, on the empty
        // directory.
        AclFileAttributeView access = access(Files.createDirectory(path));
        access.setAcl(List.of(AclEntry.newBuilder()
                .setType(AclEntryType.ALLOW)
                .setPrincipal(access.getOwner())
                .setPermissions(AclEntryPermission.values())
                .setFlags(AclEntryFlag.FILE_INHERIT, AclEntryFlag.DIRECTORY_INHERIT)
                .build()));
        return path;
    }

    /** Lets the same people use one file as may use another. */
    public static void copyPermissions(Path from, Path to) throws IOException {
        if (WINDOWS) {
            access(to).setAcl(access(from).getAcl());
        } else {
            Files.setPosixFilePermissions(to, Files.getPosixFilePermissions(from));
        }
    }

    private static AclFileAttributeView access(Path path) {
        return Files.getFileAttributeView(path, AclFileAttributeView.class);
    }

    /** Gives a file a second name, for reading. */
    public static Path alias(Path name, Path file) throws IOException {
        if (!WINDOWS) {
            return Files.createSymbolicLink(name, file.toAbsolutePath());
        }
        // A symbolic link needs a privilege there, and a hard link cannot lead to another drive.
        try {
            return Files.createLink(name, file.toRealPath());
        } catch (FileSystemException e) {
            return Files.copy(file, name);
        }
    }
}
